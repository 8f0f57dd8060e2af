-- +goose Up
-- A person's private address book. No row says whether an address has an account: that is looked up on reading.
CREATE TABLE contacts (
    id           TEXT PRIMARY KEY,
    owner_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    met_id       TEXT REFERENCES users (id) ON DELETE CASCADE, -- set, with nothing else, by an accepted introduction
    emails       TEXT NOT NULL DEFAULT '', -- parted by spaces
    link         TEXT NOT NULL DEFAULT '', -- a LinkedIn profile
    name         TEXT NOT NULL DEFAULT '',
    organisation TEXT NOT NULL DEFAULT '',
    title        TEXT NOT NULL DEFAULT '',
    created_at   BIGINT NOT NULL,
    UNIQUE (owner_id, met_id)
);
CREATE INDEX contacts_met ON contacts (met_id);

-- What a person lets Parley read of their Google account.
CREATE TABLE google_grants (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    purpose    TEXT NOT NULL,
    sealed     TEXT NOT NULL, -- the refresh token and its scopes
    created_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, purpose)
);
