-- json, slack or email. For slack, the column secret holds the whole URL, and url only its origin.
ALTER TABLE webhook_endpoints ADD COLUMN format TEXT NOT NULL DEFAULT 'json';

ALTER TABLE members ADD COLUMN used_sso BOOLEAN NOT NULL DEFAULT FALSE;
