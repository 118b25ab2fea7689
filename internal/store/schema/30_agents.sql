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

-- Effects that must not be repeated. result is sealed, and NULL until the effect has ended.
CREATE TABLE effects (
    id         TEXT PRIMARY KEY,
    started_at BIGINT NOT NULL,
    result     TEXT
);
