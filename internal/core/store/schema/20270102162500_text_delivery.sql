-- What Twilio reports after it has accepted a text: delivered, undelivered or failed, with its error code.
ALTER TABLE texts ADD COLUMN delivery TEXT NOT NULL DEFAULT '';
ALTER TABLE texts ADD COLUMN error_code BIGINT NOT NULL DEFAULT 0;
