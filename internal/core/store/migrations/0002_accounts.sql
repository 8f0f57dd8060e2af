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
