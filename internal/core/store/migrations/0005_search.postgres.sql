-- +goose Up
CREATE EXTENSION IF NOT EXISTS vector;

-- Each size of vector gets its own HNSW index when it is first used.
CREATE TABLE passages (
    seq        BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    corpus     TEXT NOT NULL,
    model      TEXT NOT NULL,
    terms      TEXT[] NOT NULL,
    vector     vector
);
CREATE INDEX passages_user ON passages (user_id);
CREATE INDEX passages_shelf ON passages (network_id, corpus, model);
CREATE INDEX passages_terms ON passages USING gin (terms);

-- SQLite's way to read a list, so that one query serves both databases.
CREATE FUNCTION json_each(list TEXT) RETURNS TABLE (value TEXT)
    LANGUAGE sql IMMUTABLE AS 'SELECT json_array_elements_text(CAST(list AS json))';
