-- config without its credentials, and not sealed: what is left of an agent if the secret key is lost.
ALTER TABLE agents ADD COLUMN bare_config TEXT NOT NULL DEFAULT '';

-- config is sealed as in agents. changes, from the version before, is sealed too.
CREATE TABLE agent_versions (
    agent_id   TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    version    BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    changes    TEXT NOT NULL,
    config     TEXT NOT NULL,
    PRIMARY KEY (agent_id, version)
);
INSERT INTO agent_versions SELECT id, version, updated_at, '', '', config FROM agents;

UPDATE keys SET revoked_at = created_at WHERE revoked_at IS NULL AND agent <> '' AND agent NOT IN (SELECT id FROM agents);
