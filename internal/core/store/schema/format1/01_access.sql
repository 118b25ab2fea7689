CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE workspaces (
    id         {{.Serial}},
    name       TEXT NOT NULL,
    prepared   BOOLEAN NOT NULL DEFAULT FALSE, -- it has its allowance and its sample set
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX workspaces_by_name ON workspaces (lower(name));

-- A removed member keeps a row, with no role and no email, for the sake of history.
CREATE TABLE members (
    id            {{.Serial}},
    workspace     BIGINT NOT NULL REFERENCES workspaces,
    email         TEXT UNIQUE,
    role          TEXT NOT NULL,
    password_hash TEXT NOT NULL DEFAULT '',
    created_at    BIGINT NOT NULL
);

-- An OAuth connection is a key with no hash: its tokens point at it.
CREATE TABLE keys (
    id              {{.Serial}},
    space           BIGINT NOT NULL,
    member          BIGINT NOT NULL REFERENCES members,
    maker           BIGINT, -- the key that made this one
    kind            TEXT NOT NULL,
    name            TEXT NOT NULL,
    hash            TEXT UNIQUE,
    hint            TEXT NOT NULL,
    role            TEXT NOT NULL,
    scopes          TEXT NOT NULL,
    desk_scopes     TEXT NOT NULL,
    agent           TEXT NOT NULL,
    cap_run         BIGINT,
    cap_day         BIGINT,
    cap_month       BIGINT,
    rate_per_minute BIGINT NOT NULL,
    created_at      BIGINT NOT NULL,
    expires_at      BIGINT,
    revoked_at      BIGINT
);
CREATE INDEX keys_by_space ON keys (space, id);
CREATE INDEX keys_by_maker ON keys (maker);

-- Short-lived credentials: sign-ins, invitations, OAuth codes and tokens. The id is the hash.
CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    purpose    TEXT NOT NULL,
    member     BIGINT NOT NULL REFERENCES members,
    key_id     BIGINT NOT NULL,
    data       TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT
);
CREATE INDEX tokens_by_member ON tokens (member);

-- Recent attempts at something that is throttled, counted across servers.
CREATE TABLE attempts (
    id         TEXT PRIMARY KEY,
    count      BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
