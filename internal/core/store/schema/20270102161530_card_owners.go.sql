-- agent made the card, and is the only agent that may read it. A repeated proposal is known by its fingerprint.
ALTER TABLE approvals ADD COLUMN agent TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
UPDATE approvals SET agent = COALESCE((SELECT k.agent FROM keys k WHERE k.id = approvals.key_id), '');
CREATE UNIQUE INDEX approvals_once ON approvals (space, fingerprint) WHERE status = 'pending' AND fingerprint <> '';
CREATE INDEX approvals_unfinished ON approvals (decided_at) WHERE status = 'approved' AND problem <> '';

ALTER TABLE audit ADD COLUMN message TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN dry_run BOOLEAN NOT NULL DEFAULT FALSE;

-- A call that Retell signs runs as another's key, confined to the agent, and must not reach that key's own threads.
ALTER TABLE desk_threads ADD COLUMN agent TEXT NOT NULL DEFAULT '';
UPDATE desk_threads SET agent = COALESCE((SELECT k.agent FROM keys k WHERE k.id = desk_threads.key_id), '');
