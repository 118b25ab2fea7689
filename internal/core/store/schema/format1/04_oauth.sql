-- Clients that registered themselves. The id is a hash of the rest, so registering again adds nothing.
CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    expires_at    BIGINT -- NULL once a person has consented to it
);
