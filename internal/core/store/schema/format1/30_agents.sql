-- config is sealed whole, so a credential is encrypted wherever in a function it was written.
CREATE TABLE agents (
    position   {{.Serial}},
    id         TEXT NOT NULL UNIQUE,
    space      BIGINT NOT NULL,
    name       TEXT NOT NULL,
    version    BIGINT NOT NULL,
    tool_count BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    config     TEXT NOT NULL,
    UNIQUE (space, name)
);

-- The version of an agent that each key last saw, to which an edit that names no version is held.
CREATE TABLE agent_reads (
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    key_id   BIGINT NOT NULL,
    version  BIGINT NOT NULL,
    read_at  BIGINT NOT NULL,
    PRIMARY KEY (agent_id, key_id)
);

-- Effects that must not be repeated. result is sealed, and NULL until the effect has ended.
CREATE TABLE effects (
    id         TEXT PRIMARY KEY,
    started_at BIGINT NOT NULL,
    result     TEXT
);
