-- A call of read_page, while it holds a reserve or has parts left to give.
CREATE TABLE page_readings (
    id         TEXT PRIMARY KEY,
    space      BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX page_readings_by_expiry ON page_readings (expires_at);

CREATE TABLE page_parts (
    reading TEXT NOT NULL REFERENCES page_readings (id) ON DELETE CASCADE,
    part    BIGINT NOT NULL,
    reply   TEXT NOT NULL,
    PRIMARY KEY (reading, part)
);
