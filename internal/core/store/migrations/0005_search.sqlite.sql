-- +goose Up
CREATE TABLE passages (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    corpus     TEXT NOT NULL,
    model      TEXT NOT NULL,
    terms      TEXT NOT NULL, -- separated by spaces
    vector     BLOB           -- little-endian float32
);
CREATE INDEX passages_user ON passages (user_id);
