-- +goose Up
-- The present revision of each section. Parley makes the terms itself, so that both databases have the same.
CREATE TABLE document_index (
    document_id TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    section_id  TEXT NOT NULL,
    version     BIGINT NOT NULL,
    words       tsvector NOT NULL,
    PRIMARY KEY (document_id, section_id)
);
CREATE INDEX document_index_words ON document_index USING gin (words) WITH (gin_pending_list_limit = 256);
