-- Every call writes here, so a successful one touches one index only.
CREATE TABLE audit (
    id         {{.Serial}},
    space      BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    request_id TEXT NOT NULL,
    operation  TEXT NOT NULL,
    via        TEXT NOT NULL,
    member     BIGINT NOT NULL,
    key_id     BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    subject    TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    writes     BOOLEAN NOT NULL, -- an operation that may change something was run
    took_us    BIGINT NOT NULL
);
CREATE INDEX audit_by_space ON audit (space, id);
CREATE INDEX audit_failures ON audit (space, id) WHERE outcome <> 'ok';
