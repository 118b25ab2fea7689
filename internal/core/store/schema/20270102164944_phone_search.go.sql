ALTER TABLE records ADD COLUMN opportunity_id BIGINT;
CREATE INDEX records_by_opportunity ON records (opportunity_id) WHERE opportunity_id IS NOT NULL;

-- A record that was merged into another keeps its row, with its object negated, so that its id and keys lead to the other.
ALTER TABLE records ADD COLUMN merged_into BIGINT;
CREATE INDEX records_by_survivor ON records (merged_into) WHERE merged_into IS NOT NULL;

-- The id and the time of creation that a record had in the installation whose export it came from.
ALTER TABLE records ADD COLUMN origin_id BIGINT;
ALTER TABLE records ADD COLUMN origin_at BIGINT;
CREATE INDEX records_by_origin ON records (origin_id) WHERE origin_id IS NOT NULL;

-- Counts the transactions that have edited a space's records.
ALTER TABLE record_spaces ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;

ALTER TABLE record_history ADD COLUMN approval_id BIGINT;
UPDATE record_history SET approval_id = CAST({{if .Postgres}}CAST(event AS JSON){{else}}event{{end}} ->> 'approval_id' AS BIGINT)
WHERE event LIKE '%"approval_id"%';
CREATE INDEX record_history_by_card ON record_history (approval_id) WHERE approval_id IS NOT NULL;

-- An import's changes are those born in its generation, between two ids of the history.
CREATE TABLE record_imports (
    id          {{.Serial}},
    space       BIGINT NOT NULL,
    born        BIGINT NOT NULL,
    after_event BIGINT NOT NULL,
    last_event  BIGINT NOT NULL,
    headers     TEXT NOT NULL, -- a digest of the object and the file's headers
    mapping     TEXT NOT NULL,
    summary     TEXT NOT NULL,
    undone_at   BIGINT
);
CREATE INDEX record_imports_by_headers ON record_imports (space, headers, id);

ALTER TABLE approvals ADD COLUMN by_desk BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE approvals ADD COLUMN undone_at BIGINT;
ALTER TABLE approvals ADD COLUMN undone_by TEXT NOT NULL DEFAULT '';
