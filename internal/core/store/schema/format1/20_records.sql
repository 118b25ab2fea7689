-- An import writes the next generation of a space's records, which nobody sees
-- until one update here makes it the current one.
CREATE TABLE record_spaces (
    space      BIGINT PRIMARY KEY,
    generation BIGINT NOT NULL DEFAULT 0,
    importer   TEXT NOT NULL DEFAULT '' -- the import that runs, or that left rows to sweep
);

-- Ids are handed out before rows are written, so that one batch can link to itself.
CREATE TABLE record_ids (last BIGINT NOT NULL);
INSERT INTO record_ids VALUES (0);

-- A version of a record, seen in the generations from born to until. A record
-- has two slots, 2 × id and the next: its version, and an import's successor.
CREATE TABLE records (
    slot       {{if .Postgres}}BIGINT{{else}}INTEGER{{end}} PRIMARY KEY,
    space      BIGINT NOT NULL,
    object     BIGINT NOT NULL,
    born       BIGINT NOT NULL,
    until      BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- These, and comparable, are computed from fields.
    company_id BIGINT,
    contact_id BIGINT,
    search     {{.Text}} NOT NULL,
    stem       {{.Text}} NOT NULL,
    identity   {{.Text}},
    source     {{.Text}},
    system     {{.Text}},
    comparable JSONB NOT NULL,
    fields     TEXT NOT NULL
);
CREATE INDEX records_by_stem ON records (stem);
CREATE INDEX records_by_identity ON records (identity) WHERE identity IS NOT NULL;
CREATE INDEX records_by_source ON records (source) WHERE source IS NOT NULL;
CREATE INDEX records_by_company ON records (company_id) WHERE company_id IS NOT NULL;
CREATE INDEX records_by_contact ON records (contact_id) WHERE contact_id IS NOT NULL;

-- The fields that sort records into groups. PostgreSQL cannot index a long text whole.
{{define "group"}}
CREATE INDEX records_by_{{.}} ON records (space, object, substr(comparable ->> '{{.}}', 1, 100), slot, born, until)
WHERE comparable ->> '{{.}}' IS NOT NULL;
{{- end}}
{{template "group" "industry"}}
{{template "group" "country"}}
{{template "group" "state"}}
{{template "group" "city"}}
{{template "group" "owner"}}
{{template "group" "prospecting_stage"}}
{{template "group" "lifecycle_stage"}}
{{template "group" "stage"}}
{{template "group" "status"}}

{{if .Postgres}}
CREATE INDEX records_in_order ON records (space, object, slot) INCLUDE (born, until);

-- Unlike pg_trgm this needs no extension, and indexes every script in every locale.
CREATE FUNCTION record_trigrams(search TEXT) RETURNS INTEGER[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT ARRAY(SELECT hashtext(substr(search, i, 3)) FROM generate_series(1, length(search) - 2) i)';
CREATE INDEX records_by_trigram ON records USING gin (record_trigrams(search));
{{else}}
-- With search in it, this index also answers fragments too short for a trigram.
CREATE INDEX records_in_order ON records (space, object, slot, born, until, search);

CREATE VIRTUAL TABLE record_trigrams USING fts5 (
    search, content = records, content_rowid = slot, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
CREATE TRIGGER record_inserted AFTER INSERT ON records BEGIN
    INSERT INTO record_trigrams (rowid, search) VALUES (new.slot, new.search);
END;
CREATE TRIGGER record_deleted AFTER DELETE ON records BEGIN
    INSERT INTO record_trigrams (record_trigrams, rowid, search) VALUES ('delete', old.slot, old.search);
END;
CREATE TRIGGER record_renamed AFTER UPDATE OF search ON records WHEN new.search <> old.search BEGIN
    INSERT INTO record_trigrams (record_trigrams, rowid, search) VALUES ('delete', old.slot, old.search);
    INSERT INTO record_trigrams (rowid, search) VALUES (new.slot, new.search);
END;
{{end}}

-- How many records with a fragment of up to two characters each generation added, less those that it
-- removed. Their sum is the total of a search for that or, for the empty fragment, of a plain list.
CREATE TABLE record_counts (
    space    BIGINT NOT NULL,
    object   BIGINT NOT NULL,
    fragment {{.Text}} NOT NULL,
    born     BIGINT NOT NULL,
    added    BIGINT NOT NULL,
    PRIMARY KEY (space, object, fragment, born)
){{if not .Postgres}} WITHOUT ROWID{{end}};

-- A deleted field keeps its row, so that its number is never given to another.
CREATE TABLE record_fields (
    space   BIGINT NOT NULL,
    object  BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    born    BIGINT NOT NULL,
    name    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    choices TEXT NOT NULL,
    deleted BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (space, object, number)
);

CREATE TABLE record_history (
    id        {{.Serial}},
    space     BIGINT NOT NULL,
    object    BIGINT NOT NULL,
    record_id BIGINT NOT NULL,
    born      BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    event     TEXT NOT NULL
);
CREATE INDEX record_history_by_record ON record_history (record_id);

CREATE TABLE segments (
    id         {{.Serial}},
    space      BIGINT NOT NULL,
    slug       TEXT NOT NULL,
    definition TEXT NOT NULL,
    UNIQUE (space, slug)
);
