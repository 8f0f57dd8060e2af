-- +goose Up
CREATE TABLE declared_skills (
    room_id     TEXT NOT NULL, -- empty for the workspace
    name        TEXT NOT NULL,
    id          TEXT NOT NULL, -- new each time it is replaced
    description TEXT NOT NULL, -- erased with its author's account
    terms       TEXT NOT NULL, -- the rest of it, as JSON
    author_id   TEXT NOT NULL,
    created_at  BIGINT NOT NULL, -- when the name was first declared there
    updated_at  BIGINT NOT NULL,
    PRIMARY KEY (name, room_id)
);
CREATE INDEX declared_skills_room ON declared_skills (room_id);
CREATE INDEX declared_skills_author ON declared_skills (author_id);

-- The agents of the registry that Parley runs from a description.
CREATE TABLE constructed_agents (
    agent_id     TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    instructions TEXT NOT NULL
);
