-- Times are Unix milliseconds, ids are made in Go, and JSON is TEXT.

-- +goose Up
CREATE TABLE events (
    seq        BIGINT PRIMARY KEY,
    id         TEXT NOT NULL,
    chain_id   TEXT NOT NULL,
    parent_id  TEXT NOT NULL, -- empty at the start of a chain
    type       TEXT NOT NULL,
    actor_id   TEXT NOT NULL,
    subject_id TEXT NOT NULL,
    detail     TEXT NOT NULL, -- ids, states and digests; never people's text
    created_at BIGINT NOT NULL,
    previous   TEXT NOT NULL, -- the hash of the event before it in its chain; empty for the first
    hash       TEXT NOT NULL  -- of every other column
);
CREATE INDEX events_chain ON events (chain_id, seq);

-- One row for both counts, so that two transactions cannot lock them in opposite orders.
CREATE TABLE event_counter (
    last_seq       BIGINT NOT NULL,
    access_version BIGINT NOT NULL DEFAULT 0 -- rises with each change to who may do what
);
INSERT INTO event_counter (last_seq) VALUES (0);

-- A task in a queue is for whoever serves that queue. Until it is claimed, its lease_until is when it is given up.
CREATE TABLE tasks (
    id            TEXT PRIMARY KEY,
    kind          TEXT NOT NULL,
    subject_id    TEXT NOT NULL,
    person_id     TEXT NOT NULL, -- whose work it is
    state         TEXT NOT NULL,
    claimant_id   TEXT NOT NULL DEFAULT '',
    generation    BIGINT NOT NULL DEFAULT 0,
    lease_until   BIGINT NOT NULL DEFAULT 0,
    artifact      TEXT NOT NULL DEFAULT '',
    receipt_id    TEXT NOT NULL DEFAULT '',
    chain_id      TEXT NOT NULL,
    event_id      TEXT NOT NULL, -- the event that opened it
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL,
    queue         TEXT NOT NULL DEFAULT '',
    ready_at      BIGINT NOT NULL DEFAULT 0,
    attempts_left BIGINT NOT NULL DEFAULT 0,
    barred        TEXT NOT NULL DEFAULT '' -- ids that may not claim it, each between commas
);
CREATE INDEX tasks_subject ON tasks (subject_id);
CREATE INDEX tasks_waiting ON tasks (queue, ready_at) WHERE queue <> '' AND state = 'submitted';
CREATE INDEX tasks_due ON tasks (lease_until) WHERE queue <> '' AND lease_until > 0;
CREATE INDEX tasks_claimant ON tasks (claimant_id, state, updated_at) WHERE queue <> '' AND claimant_id <> '';

-- An agent's call that waits for its owner. Its id is that of the owner's task.
CREATE TABLE approvals (
    id               TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    person_id        TEXT NOT NULL,
    agent_id         TEXT NOT NULL,
    skill            TEXT NOT NULL,
    arguments        TEXT NOT NULL,
    suggestion       BOOLEAN NOT NULL, -- it runs as the owner, not as the agent
    state            TEXT NOT NULL,
    proof_hash       TEXT NOT NULL DEFAULT '',
    proof_expires_at BIGINT NOT NULL DEFAULT 0,
    expires_at       BIGINT NOT NULL,
    created_at       BIGINT NOT NULL
);
CREATE INDEX approvals_person ON approvals (person_id, state);

-- An object with no row here lies directly under the workspace.
CREATE TABLE access_parents (
    object TEXT PRIMARY KEY,
    parent TEXT NOT NULL,
    closed BOOLEAN NOT NULL DEFAULT FALSE -- it inherits no rights
);
CREATE INDEX access_parents_parent ON access_parents (parent, closed, object);

-- A rule for a group holds for its members.
CREATE TABLE access_groups (
    member_id TEXT NOT NULL,
    group_id  TEXT NOT NULL,
    source    TEXT NOT NULL, -- what put them in it
    PRIMARY KEY (member_id, group_id, source)
);
CREATE INDEX access_groups_group ON access_groups (group_id);

CREATE TABLE access_rules (
    subject_id TEXT NOT NULL,
    object     TEXT NOT NULL,
    operation  TEXT NOT NULL,
    allow      BOOLEAN NOT NULL,
    PRIMARY KEY (subject_id, object, operation)
);
CREATE INDEX access_rules_object ON access_rules (object, subject_id, operation, allow);
CREATE INDEX access_rules_denials ON access_rules (subject_id) WHERE NOT allow;

CREATE TABLE conversations (
    id            TEXT PRIMARY KEY,
    kind          TEXT NOT NULL,
    message_count BIGINT NOT NULL DEFAULT 0,
    created_at    BIGINT NOT NULL
);

CREATE TABLE conversation_members (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    actor_id        TEXT NOT NULL,
    read_ordinal    BIGINT NOT NULL DEFAULT 0, -- of the last message that they have read
    PRIMARY KEY (conversation_id, actor_id)
);

CREATE TABLE messages (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    ordinal         BIGINT NOT NULL,
    id              TEXT NOT NULL,
    sender_id       TEXT NOT NULL,
    author_id       TEXT NOT NULL, -- the person with whose account it is erased, where the conversation outlives them
    parts           TEXT NOT NULL,
    salt            TEXT NOT NULL, -- of its event's digest; empty once erased
    created_at      BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, ordinal)
);
CREATE INDEX messages_author ON messages (author_id) WHERE author_id <> '';
