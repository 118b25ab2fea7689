CREATE TABLE webhook_endpoints (
    id         TEXT PRIMARY KEY,
    space      BIGINT NOT NULL,
    attached   BOOLEAN NOT NULL, -- it belongs to one monitor, and gets no announcements
    url        TEXT NOT NULL,
    events     TEXT NOT NULL,
    secret     TEXT NOT NULL,
    enabled    BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhook_endpoints_by_space ON webhook_endpoints (space, attached);

CREATE TABLE webhook_deliveries (
    id         {{.Serial}},
    space      BIGINT NOT NULL,
    endpoint   TEXT NOT NULL,
    message    TEXT NOT NULL,
    event      TEXT NOT NULL,
    body       TEXT NOT NULL,
    status     TEXT NOT NULL,
    attempts   BIGINT NOT NULL,
    problem    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    next_at    BIGINT
);
CREATE INDEX webhook_deliveries_by_space ON webhook_deliveries (space, id);
CREATE INDEX webhook_deliveries_by_endpoint ON webhook_deliveries (endpoint, id);
