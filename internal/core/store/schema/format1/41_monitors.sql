CREATE TABLE monitors (
    id            {{.Serial}},
    name          TEXT NOT NULL UNIQUE, -- the id that callers see
    space         BIGINT NOT NULL,
    payer         TEXT NOT NULL,
    title         TEXT NOT NULL,
    baseline      TEXT NOT NULL,        -- the run that the next check compares with
    schedule      TEXT NOT NULL,
    run_ceiling   BIGINT NOT NULL,
    month_ceiling BIGINT NOT NULL,
    webhook       TEXT NOT NULL,
    webhook_url   TEXT NOT NULL,
    reason        TEXT NOT NULL,        -- why it paused itself
    next_at       BIGINT,               -- NULL while paused
    created_at    BIGINT NOT NULL
);
CREATE INDEX monitors_due ON monitors (next_at);

CREATE TABLE monitor_checks (
    id      {{.Serial}},
    monitor BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    at      BIGINT NOT NULL,
    run     TEXT NOT NULL,
    status  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    spent   BIGINT NOT NULL,
    diff    TEXT
);
CREATE INDEX monitor_checks_by_monitor ON monitor_checks (monitor, at);
CREATE INDEX monitor_checks_by_run ON monitor_checks (run);
