-- +goose Up
-- The outbox. A row outlives its mail, to say that it was sent.
CREATE TABLE mails (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    subject_id TEXT NOT NULL,
    sender_id  TEXT REFERENCES users (id) ON DELETE SET NULL,
    once       TEXT UNIQUE,
    state      TEXT NOT NULL DEFAULT 'waiting',
    sealed     TEXT NOT NULL DEFAULT '', -- the mail as written, encrypted, from its first attempt to its last
    written_at BIGINT NOT NULL DEFAULT 0,
    attempts   BIGINT NOT NULL DEFAULT 0,
    problem    TEXT NOT NULL DEFAULT '',
    due_at     BIGINT NOT NULL DEFAULT 0, -- its next attempt, or the end of this one's lease; zero if a job has it, or it is over
    created_at BIGINT NOT NULL
);
CREATE INDEX mails_user ON mails (user_id, kind, created_at);
CREATE INDEX mails_sender ON mails (sender_id);
CREATE INDEX mails_due ON mails (due_at);

-- How many invitations those who are no admins have lately had mailed. Erasing either account does not lower the total.
CREATE TABLE invitation_counts (
    sender_id  TEXT REFERENCES users (id) ON DELETE SET NULL,
    mails      BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Who wants no invitations by mail. The other two preferences are in users.
CREATE TABLE invitation_refusals (
    user_id TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE
);

-- Links that only ever leave by mail, so that whoever holds one reads that mailbox.
CREATE TABLE mailed_links (
    hash       TEXT PRIMARY KEY,
    purpose    TEXT NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    email      TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX mailed_links_user ON mailed_links (user_id);

-- Agents made for an account that nobody had claimed. A mailed one's row goes when its key is first used.
CREATE TABLE invited_agents (
    agent_id   TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    mailed     BOOLEAN NOT NULL, -- otherwise the holder of the master key was handed its key
    UNIQUE (user_id, network_id, mailed)
);

CREATE TABLE master_keys (
    network_id TEXT PRIMARY KEY REFERENCES networks (id) ON DELETE CASCADE,
    hash       TEXT NOT NULL,
    owner_id   TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL
);

-- The networks whose organiser has said that introductions may be mailed.
CREATE TABLE mailing_networks (
    network_id TEXT PRIMARY KEY REFERENCES networks (id) ON DELETE CASCADE,
    digest_at  BIGINT NOT NULL
);
