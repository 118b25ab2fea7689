-- A thread belongs to one key or, where key_id is 0, to one person.
CREATE TABLE desk_threads (
    id          TEXT PRIMARY KEY,
    space       BIGINT NOT NULL,
    member      BIGINT NOT NULL,
    key_id      BIGINT NOT NULL,
    title       TEXT NOT NULL,
    last_answer BIGINT NOT NULL, -- the seq of its newest answer, which orders the list
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL
);
CREATE INDEX desk_threads_by_owner ON desk_threads (space, member, key_id, last_answer);

CREATE TABLE desk_answers (
    seq      {{.Serial}},
    id       TEXT NOT NULL UNIQUE,
    space    BIGINT NOT NULL,
    thread   TEXT NOT NULL REFERENCES desk_threads ON DELETE CASCADE,
    answer   TEXT NOT NULL,
    work     TEXT, -- where its job resumes; NULL once it has ended
    revision BIGINT NOT NULL
);
CREATE INDEX desk_answers_by_thread ON desk_answers (thread, seq);
CREATE UNIQUE INDEX desk_answers_one_at_a_time ON desk_answers (thread) WHERE work IS NOT NULL;
