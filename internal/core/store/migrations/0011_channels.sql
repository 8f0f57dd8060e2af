-- +goose Up
CREATE TABLE channel_links (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    channel    TEXT NOT NULL,
    address    TEXT NOT NULL,
    name       TEXT NOT NULL,
    place      TEXT NOT NULL, -- that of their last direct message
    notices    BOOLEAN NOT NULL DEFAULT TRUE,
    created_at BIGINT NOT NULL,
    UNIQUE (channel, address)
);
CREATE INDEX channel_links_user ON channel_links (user_id);

CREATE TABLE channel_codes (
    user_id    TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    hash       TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL
);

-- What has been received, so that a repeat is known.
CREATE TABLE channel_seen (
    digest     TEXT PRIMARY KEY,
    user_id    TEXT REFERENCES users (id) ON DELETE CASCADE, -- NULL for a stranger
    created_at BIGINT NOT NULL
);
CREATE INDEX channel_seen_user ON channel_seen (user_id);
CREATE INDEX channel_seen_age ON channel_seen (created_at);

-- What waits to be worked on or sent. Only the first of a line is ever tried, and a row goes once it is done.
CREATE TABLE channel_queue (
    id         TEXT PRIMARY KEY,
    line       TEXT NOT NULL,
    turn       BIGINT NOT NULL,
    channel    TEXT NOT NULL,
    link_id    TEXT REFERENCES channel_links (id) ON DELETE CASCADE, -- NULL for a stranger
    body       TEXT NOT NULL,
    attempts   BIGINT NOT NULL DEFAULT 0,
    due_at     BIGINT NOT NULL DEFAULT 0, -- the end of a lease or of a pause
    created_at BIGINT NOT NULL
);
CREATE INDEX channel_queue_line ON channel_queue (line, turn, id);
CREATE INDEX channel_queue_link ON channel_queue (link_id);

-- A notice that was sent, which a button or a short reply names.
CREATE TABLE channel_notices (
    id         TEXT PRIMARY KEY,
    link_id    TEXT NOT NULL REFERENCES channel_links (id) ON DELETE CASCADE,
    number     TEXT NOT NULL,
    topic      TEXT NOT NULL,
    subject_id TEXT NOT NULL,
    answered   BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    UNIQUE (link_id, number),
    UNIQUE (link_id, topic, subject_id)
);
CREATE INDEX channel_notices_age ON channel_notices (created_at);

CREATE TABLE channel_states (
    channel      TEXT PRIMARY KEY,
    poll_cursor  TEXT NOT NULL DEFAULT '',
    paused_until BIGINT NOT NULL DEFAULT 0
);
