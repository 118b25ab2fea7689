CREATE TABLE credentials (
    id            TEXT PRIMARY KEY,
    space         BIGINT NOT NULL,
    name          TEXT NOT NULL,
    type          TEXT NOT NULL,
    settings      TEXT NOT NULL,
    status        TEXT NOT NULL,
    problem       TEXT NOT NULL,
    connected_at  BIGINT,
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL,
    version       BIGINT NOT NULL,
    lease         BIGINT,
    -- secrets, token and consent are sealed. consent_state is the hash of an OAuth state.
    secrets       TEXT NOT NULL,
    token         TEXT NOT NULL,
    consent       TEXT NOT NULL DEFAULT '',
    consent_state TEXT UNIQUE,
    UNIQUE (space, name)
);
