-- +goose Up
CREATE TABLE networks (
    id               TEXT PRIMARY KEY,
    title            TEXT NOT NULL,
    prompt           TEXT NOT NULL DEFAULT '', -- what it is for
    introduction_cap BIGINT NOT NULL,
    created_at       BIGINT NOT NULL
);

CREATE TABLE memberships (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    prompt     TEXT NOT NULL DEFAULT '', -- what the member shares here
    auto_assign BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX memberships_network ON memberships (network_id, user_id);
