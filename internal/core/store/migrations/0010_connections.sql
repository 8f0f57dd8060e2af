-- +goose Up
CREATE TABLE connections (
    id               TEXT PRIMARY KEY,
    person_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    name             TEXT NOT NULL,
    prefix           TEXT NOT NULL, -- of its skills' names
    url              TEXT NOT NULL,
    method           TEXT NOT NULL, -- none, token or oauth
    state            TEXT NOT NULL, -- waiting, ready or broken
    sealed           TEXT NOT NULL DEFAULT '', -- the credential
    generation       BIGINT NOT NULL DEFAULT 0, -- counts the changes of the credential and the state
    refreshing_until BIGINT NOT NULL DEFAULT 0, -- the lease of the one caller who may refresh it
    left_out         BIGINT NOT NULL DEFAULT 0, -- tools past a limit
    checked_at       BIGINT NOT NULL DEFAULT 0,
    created_at       BIGINT NOT NULL,
    UNIQUE (person_id, prefix)
);

CREATE TABLE connection_tools (
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    skill         TEXT NOT NULL,
    name          TEXT NOT NULL, -- at the server
    description   TEXT NOT NULL,
    input_schema  TEXT NOT NULL,
    read_only     BOOLEAN NOT NULL,
    digest        TEXT NOT NULL, -- of the whole definition
    mode          TEXT NOT NULL, -- allow, ask or off
    changed       BOOLEAN NOT NULL, -- since the person last chose
    PRIMARY KEY (connection_id, skill)
);

-- An OAuth sign-in that has begun.
CREATE TABLE connection_sign_ins (
    connection_id TEXT PRIMARY KEY REFERENCES connections (id) ON DELETE CASCADE,
    person_id     TEXT NOT NULL,
    state_hash    TEXT NOT NULL UNIQUE,
    sealed        TEXT NOT NULL,
    expires_at    BIGINT NOT NULL
);
