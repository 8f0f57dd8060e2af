-- +goose Up
-- The present revision of each section. Its seq is its rowid in document_words.
CREATE TABLE document_index (
    seq         INTEGER PRIMARY KEY,
    document_id TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    section_id  TEXT NOT NULL,
    version     BIGINT NOT NULL,
    UNIQUE (document_id, section_id)
);

-- Parley makes the terms itself, so that both databases have the same. The tokenizer only splits at spaces.
CREATE VIRTUAL TABLE document_words USING fts5 (heading, body, tokenize = "ascii tokenchars '+#'");

-- +goose StatementBegin
CREATE TRIGGER document_index_deleted AFTER DELETE ON document_index BEGIN
    DELETE FROM document_words WHERE rowid = old.seq;
END;
-- +goose StatementEnd
