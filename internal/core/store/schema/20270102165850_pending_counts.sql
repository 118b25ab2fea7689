-- A search text that a single write has added or removed, until it is added to record_counts with many others.
CREATE TABLE record_pending_counts (
    space  BIGINT NOT NULL,
    object BIGINT NOT NULL,
    born   BIGINT NOT NULL,
    search {{.Text}} NOT NULL,
    added  BIGINT NOT NULL
);
CREATE INDEX record_pending_counts_by_space ON record_pending_counts (space, object);
