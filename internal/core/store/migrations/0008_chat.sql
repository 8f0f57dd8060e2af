-- +goose Up
-- A person's conversation with their agent. What was said is in messages.
CREATE TABLE chat_threads (
    id         TEXT PRIMARY KEY REFERENCES conversations (id) ON DELETE CASCADE,
    person_id  TEXT NOT NULL REFERENCES users (id),
    agent_id   TEXT NOT NULL, -- the agent whose key opened it; empty for the person
    place      TEXT NOT NULL, -- a channel's name for where it is held
    shared     BOOLEAN NOT NULL, -- others read the answers
    title      TEXT NOT NULL,
    version    BIGINT NOT NULL DEFAULT 0, -- counts changes
    since_id   TEXT NOT NULL DEFAULT '', -- the first message that the summary does not stand for
    summary    TEXT NOT NULL DEFAULT '',
    swayed     BOOLEAN NOT NULL DEFAULT FALSE, -- the summary was made from others' text too
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX chat_threads_person ON chat_threads (person_id, place);

-- A message, or the outcome of an approval, and the run that answers it.
CREATE TABLE chat_turns (
    id        TEXT PRIMARY KEY,
    thread_id TEXT NOT NULL REFERENCES chat_threads (id) ON DELETE CASCADE,
    position  BIGINT NOT NULL,
    in_place  BOOLEAN NOT NULL, -- its answer goes to the thread's place
    finished  BOOLEAN NOT NULL,
    chain_id  TEXT NOT NULL,
    event_id  TEXT NOT NULL
);
CREATE INDEX chat_turns_thread ON chat_turns (thread_id, finished, position);

-- An approval that a turn asked for.
CREATE TABLE chat_approvals (
    approval_id TEXT NOT NULL,
    thread_id   TEXT NOT NULL REFERENCES chat_threads (id) ON DELETE CASCADE,
    in_place    BOOLEAN NOT NULL,
    skill       TEXT NOT NULL,
    arguments   TEXT NOT NULL,
    outcome_id  TEXT NOT NULL DEFAULT '', -- the turn that tells how it was settled
    PRIMARY KEY (approval_id, thread_id)
);
CREATE INDEX chat_approvals_thread ON chat_approvals (thread_id);
