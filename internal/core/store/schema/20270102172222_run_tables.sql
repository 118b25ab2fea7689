-- The first run that this one builds on, by any number of refreshes, refinements and other steps, or else its own name.
ALTER TABLE runs ADD COLUMN origin TEXT NOT NULL DEFAULT '';
UPDATE runs SET origin = series;
CREATE INDEX runs_by_origin ON runs (origin, id);

-- How people have named and hidden its columns. The runs of one origin share it.
ALTER TABLE runs ADD COLUMN layout TEXT NOT NULL DEFAULT '{}';

-- Whether the check's diff has any change.
ALTER TABLE monitor_checks ADD COLUMN changed BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE monitor_checks SET changed = TRUE WHERE diff LIKE '{%' AND diff NOT LIKE '{"added":0,"removed":0,"changed":0,%';
