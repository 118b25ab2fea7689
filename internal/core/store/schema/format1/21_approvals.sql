CREATE TABLE approvals (
    id         {{.Serial}},
    space      BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    status     TEXT NOT NULL,
    scopes     TEXT NOT NULL, -- what a caller needs to read the card
    summary    TEXT NOT NULL,
    reason     TEXT NOT NULL,
    proposer   TEXT NOT NULL,
    member     BIGINT NOT NULL,
    key_id     BIGINT NOT NULL,
    total      BIGINT NOT NULL,
    warnings   BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    decided_at BIGINT,
    decided_by TEXT NOT NULL DEFAULT '',
    note       TEXT NOT NULL DEFAULT '',
    problem    TEXT NOT NULL DEFAULT '',
    result     TEXT,
    items      TEXT NOT NULL,
    payload    TEXT NOT NULL
);
CREATE INDEX approvals_by_space ON approvals (space, id);
CREATE INDEX approvals_waiting ON approvals (space, expires_at) WHERE status = 'pending';
