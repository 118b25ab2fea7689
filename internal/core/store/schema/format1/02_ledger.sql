-- Amounts are micro-dollars. The ledger is the record; the other tables hold its running sums.
CREATE TABLE ledger (
    id     {{.Serial}},
    space  BIGINT NOT NULL,
    at     BIGINT NOT NULL,
    kind   TEXT NOT NULL,
    amount BIGINT NOT NULL,
    key_id BIGINT NOT NULL,
    ref    TEXT NOT NULL,
    step   TEXT NOT NULL,
    note   TEXT NOT NULL
);
CREATE INDEX ledger_by_space ON ledger (space, id);
CREATE UNIQUE INDEX ledger_once ON ledger (ref, kind, step);

CREATE TABLE accounts (
    space   BIGINT PRIMARY KEY,
    balance BIGINT NOT NULL CHECK (balance >= 0)
);

-- Only open reserves have a row.
CREATE TABLE reserves (
    ref       TEXT PRIMARY KEY,
    space     BIGINT NOT NULL,
    key_id    BIGINT NOT NULL,
    remaining BIGINT NOT NULL CHECK (remaining >= 0)
);
CREATE INDEX reserves_by_space ON reserves (space);

CREATE TABLE daily_spend (
    space  BIGINT NOT NULL,
    key_id BIGINT NOT NULL,
    day    {{.Text}} NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (space, key_id, day)
);
