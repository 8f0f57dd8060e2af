-- +goose Up
CREATE TABLE users (
    id           TEXT PRIMARY KEY,
    email        TEXT UNIQUE, -- a roster may have none
    name         TEXT NOT NULL,
    bio          TEXT NOT NULL,
    location     TEXT NOT NULL,
    organisation TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL
);

CREATE TABLE networks (
    id               TEXT PRIMARY KEY,
    title            TEXT NOT NULL,
    introduction_cap BIGINT NOT NULL,
    created_at       BIGINT NOT NULL
);

CREATE TABLE memberships (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX memberships_network ON memberships (network_id, user_id);
