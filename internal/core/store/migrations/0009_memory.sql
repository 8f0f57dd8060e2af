-- +goose Up
CREATE TABLE memories (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    position   BIGINT NOT NULL, -- counts up, since one import's entries share their time
    text       TEXT NOT NULL,
    model      TEXT NOT NULL, -- the encoder of the vector; empty if there is none
    vector     BYTEA,         -- a signed byte for each dimension
    updated_at BIGINT NOT NULL,
    UNIQUE (user_id, position)
);
CREATE INDEX memories_model ON memories (model);

CREATE TABLE daily_summaries (
    user_id  TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    hour     BIGINT NOT NULL,
    timezone TEXT NOT NULL,   -- the one that due_at was worked out in
    due_at   BIGINT NOT NULL, -- zero while it is off
    sent_at  BIGINT NOT NULL
);
CREATE INDEX daily_summaries_due ON daily_summaries (due_at);
