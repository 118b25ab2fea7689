-- The call log is the audit entries of agents' tools, so that logging a call costs no second row.
ALTER TABLE audit ADD COLUMN agent TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN status_code BIGINT NOT NULL DEFAULT 0;
ALTER TABLE audit ADD COLUMN detail TEXT;
CREATE INDEX audit_details ON audit (at) WHERE detail IS NOT NULL;

-- The difference last found between an MCP server's tools and those pinned, so that it is announced once.
CREATE TABLE server_differences (
    agent_id    TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    server      TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    changes     TEXT NOT NULL,
    PRIMARY KEY (agent_id, server)
);
