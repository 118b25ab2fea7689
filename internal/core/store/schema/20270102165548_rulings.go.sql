-- What callers have ruled of single rows. A run shares its series, and so its rulings, with its refreshes.
CREATE TABLE rulings (
    series    TEXT NOT NULL,
    row_id    TEXT NOT NULL,
    title     TEXT NOT NULL,
    linked    BOOLEAN NOT NULL,
    qualified BOOLEAN NOT NULL,
    criteria  TEXT NOT NULL, -- the keys of those that it settles
    ruled_by  TEXT NOT NULL,
    PRIMARY KEY (series, row_id)
);

-- A narrow now holds until it is dropped.
DELETE FROM narrows WHERE expires_at < {{if .Postgres}}EXTRACT(EPOCH FROM now()){{else}}unixepoch(){{end}} * 1000;
ALTER TABLE narrows DROP COLUMN expires_at;

-- The Go part rejects the stored rows that are past their question's limit.
