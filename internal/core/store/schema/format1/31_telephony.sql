CREATE TABLE telephony_settings (
    space       BIGINT PRIMARY KEY,
    account_sid TEXT NOT NULL,
    settings    TEXT NOT NULL -- sealed
);

-- A row for each number that was texted or has opted out; sending locks it. Space 0 is the server's own Twilio account.
CREATE TABLE sms_recipients (
    position     {{.Serial}},
    space        BIGINT NOT NULL,
    number       TEXT NOT NULL,
    opted_out_at BIGINT,
    opted_out_by TEXT NOT NULL DEFAULT '',
    UNIQUE (space, number)
);

-- The record of consent, and what the rate cap counts. The words of a text are not kept.
CREATE TABLE texts (
    position    {{.Serial}},
    ref         TEXT NOT NULL UNIQUE,
    space       BIGINT NOT NULL,
    number      TEXT NOT NULL,
    call_id     TEXT NOT NULL,
    consent     TEXT NOT NULL,
    status      TEXT NOT NULL,
    message_sid TEXT NOT NULL DEFAULT '',
    cost        BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL
);
CREATE INDEX texts_by_number ON texts (space, number, created_at);
CREATE INDEX texts_sending ON texts (created_at) WHERE status = 'sending';
