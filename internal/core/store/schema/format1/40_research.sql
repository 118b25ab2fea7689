CREATE TABLE runs (
    id          {{.Serial}},
    name        TEXT NOT NULL UNIQUE, -- the id that callers see
    space       BIGINT NOT NULL,
    status      TEXT NOT NULL,
    ceiling     BIGINT NOT NULL,
    parent      BIGINT NOT NULL,      -- the run that this one refreshes or re-aims, or 0
    series      TEXT NOT NULL,        -- shared by a run and all its refreshes
    plan        TEXT NOT NULL,
    progress    TEXT NOT NULL,
    worker      BIGINT NOT NULL,      -- counts the workers that took it up; only the last may write
    created_at  BIGINT NOT NULL,
    touched_at  BIGINT NOT NULL,
    finished_at BIGINT
);
CREATE INDEX runs_by_space ON runs (space, id);
CREATE INDEX runs_by_series ON runs (series, id);
CREATE INDEX runs_by_status ON runs (status, touched_at);

-- A record as one source gave it. The id is the run's in the high 32 bits and the order of arrival
-- in the low: one key that also clusters a run's rows, so that a large run writes one index fewer.
CREATE TABLE sightings (
    id          {{if .Postgres}}BIGINT{{else}}INTEGER{{end}} PRIMARY KEY,
    run         BIGINT NOT NULL,
    source      BIGINT NOT NULL,
    identity    TEXT NOT NULL,   -- the row's id within its source
    fingerprint BIGINT NOT NULL,
    cluster     BIGINT NOT NULL, -- the id of the first sighting of the same record
    standing    BIGINT NOT NULL, -- 0 qualified, 1 unchecked, 2 rejected, 3 merged into another
    rank        DOUBLE PRECISION NOT NULL,
    data        TEXT NOT NULL
);
CREATE INDEX sightings_ranked ON sightings (run, standing, rank{{if .Postgres}}, id{{end}});

-- The changes that a refresh found, whole, since the run that it compared with expires first.
CREATE TABLE changes (
    id   {{if .Postgres}}BIGINT{{else}}INTEGER{{end}} PRIMARY KEY, -- as a sighting's, in the order: added, changed, removed
    data TEXT NOT NULL
);

CREATE TABLE pages (
    id         {{.Serial}},
    run        BIGINT NOT NULL,
    aim        BIGINT NOT NULL,
    url        TEXT NOT NULL, -- as requested
    reply      TEXT NOT NULL,
    body       {{.Blob}} NOT NULL, -- deflated
    fetched_at BIGINT NOT NULL
);
CREATE INDEX pages_by_run ON pages (run, url);
CREATE INDEX pages_by_age ON pages (fetched_at);

CREATE TABLE recipes (
    id         {{.Serial}},
    space      BIGINT NOT NULL,
    url        TEXT NOT NULL,
    entity     TEXT NOT NULL,
    topic      TEXT NOT NULL, -- the entity, in a form that its spellings share
    guidance   TEXT NOT NULL,
    pinned     BOOLEAN NOT NULL,
    recipe     TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (space, url, topic, guidance)
);
CREATE INDEX recipes_by_topic ON recipes (space, topic, updated_at);

-- The price that was quoted for a re-aim, and the run that it became.
CREATE TABLE quotes (
    run        BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    text_hash  TEXT NOT NULL,
    amount     BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    started    TEXT NOT NULL,
    PRIMARY KEY (run, text_hash)
);

-- The conditions that a caller's narrows of a run have added up to.
CREATE TABLE narrows (
    run        BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    member     BIGINT NOT NULL,
    key_id     BIGINT NOT NULL,
    criteria   TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (run, member, key_id)
);

-- Runs that outlive their retention because something still builds on them.
CREATE TABLE run_holds (
    holder TEXT PRIMARY KEY,
    run    TEXT NOT NULL
);

-- When each crawled host is next free, in microseconds. Used where several servers can share the database.
CREATE TABLE host_turns (
    id      TEXT PRIMARY KEY,
    free_at BIGINT NOT NULL
);
