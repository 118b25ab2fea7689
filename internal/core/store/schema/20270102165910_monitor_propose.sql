-- What a monitor puts on a card after each check: a research.Mapping in JSON.
ALTER TABLE monitors ADD COLUMN propose TEXT NOT NULL DEFAULT 'null';
