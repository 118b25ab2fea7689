-- Without it, a quiet agent's calls are looked for among all the audit entries. With a third column, SQLite would not choose it.
CREATE INDEX audit_calls ON audit (space, id) WHERE agent <> '';
