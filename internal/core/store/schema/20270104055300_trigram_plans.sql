{{if .Postgres}}
-- The same results, so the index stays valid. A function in plain SQL is planned anew for every statement, and this one only once.
CREATE OR REPLACE FUNCTION record_trigrams(search TEXT) RETURNS INTEGER[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS 'BEGIN RETURN ARRAY(SELECT hashtext(substr(search, i, 3)) FROM generate_series(1, length(search) - 2) i); END'
SET plan_cache_mode = force_generic_plan;
{{end}}
