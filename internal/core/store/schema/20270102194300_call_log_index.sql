-- Without it, a quiet agent's calls are looked for among all the audit entries.
CREATE INDEX audit_calls ON audit (space, id, agent) WHERE agent <> '';
