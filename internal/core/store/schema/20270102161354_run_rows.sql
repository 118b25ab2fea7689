ALTER TABLE sightings RENAME TO run_rows;
ALTER TABLE run_rows RENAME COLUMN standing TO verdict;
