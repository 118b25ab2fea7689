-- One field's values in a range of record ids, for the searches that look at every record. All of it is computed from records.
CREATE TABLE record_blocks (
    space      BIGINT NOT NULL,
    object     BIGINT NOT NULL,
    field      {{.Text}} NOT NULL,
    block      BIGINT NOT NULL,
    text_bytes BIGINT NOT NULL,
    cells      {{.Blob}},
    texts      {{.Blob}},
    PRIMARY KEY (space, object, field, block)
);
{{if .Postgres}}
-- Decompressing a block would take longer than the search that reads it.
ALTER TABLE record_blocks ALTER cells SET STORAGE EXTERNAL, ALTER texts SET STORAGE EXTERNAL;
{{end}}

-- The space's blocks hold every change in its history up to this id.
ALTER TABLE record_spaces ADD COLUMN packed_event BIGINT NOT NULL DEFAULT 0;
