-- The agent whose key or route started the run, or ''. That agent's keys see no other runs.
ALTER TABLE runs ADD COLUMN agent TEXT NOT NULL DEFAULT '';
UPDATE runs SET agent = started.agent
FROM (SELECT l.ref, MAX(k.agent) AS agent FROM ledger l JOIN keys k ON k.id = l.key_id WHERE k.agent <> '' GROUP BY l.ref) AS started
WHERE started.ref = runs.name;

-- The credentials that were in the run's addresses, sealed, or ''. The Go part moves them here.
ALTER TABLE runs ADD COLUMN credentials TEXT NOT NULL DEFAULT '';
