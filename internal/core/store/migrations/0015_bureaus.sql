-- +goose Up
-- A bus message that a bureau has taken. Its text stays with the message.
CREATE TABLE bureau_tasks (
    id             TEXT PRIMARY KEY,
    bureau_id      TEXT NOT NULL REFERENCES rooms (id) ON DELETE CASCADE,
    number         BIGINT NOT NULL, -- within the bureau
    message_id     TEXT NOT NULL,
    delivery_id    TEXT NOT NULL, -- the task of the bus that the bureau holds
    generation     BIGINT NOT NULL,
    memory         TEXT NOT NULL, -- JSON: the ids of the sections found
    chain_id       TEXT NOT NULL,
    event_id       TEXT NOT NULL, -- of its landing
    created_at     BIGINT NOT NULL,
    state          TEXT NOT NULL,
    split          BIGINT NOT NULL DEFAULT 0, -- counts the splits proposed
    split_event_id TEXT NOT NULL DEFAULT '',
    proposer_id    TEXT NOT NULL DEFAULT '',
    answerer_id    TEXT NOT NULL DEFAULT '', -- the person, if it was answered directly
    plan_id        TEXT NOT NULL DEFAULT '', -- a document, as the next is
    result_id      TEXT NOT NULL DEFAULT '',
    UNIQUE (bureau_id, number)
);
CREATE INDEX bureau_tasks_message ON bureau_tasks (message_id);

-- The parts of a task's latest split.
CREATE TABLE bureau_subtasks (
    task_id     TEXT NOT NULL REFERENCES bureau_tasks (id) ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    text        TEXT NOT NULL, -- empty once erased
    person_id   TEXT NOT NULL, -- whose words they are
    assignee_id TEXT NOT NULL,
    role        TEXT NOT NULL,
    message_id  TEXT NOT NULL, -- empty until it is sent, or if it could not be
    dropped     BOOLEAN NOT NULL,
    PRIMARY KEY (task_id, number)
);
CREATE INDEX bureau_subtasks_message ON bureau_subtasks (message_id);
CREATE INDEX bureau_subtasks_person ON bureau_subtasks (person_id);

CREATE TABLE bureau_agreements (
    task_id   TEXT NOT NULL REFERENCES bureau_tasks (id) ON DELETE CASCADE,
    person_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    PRIMARY KEY (task_id, person_id)
);
CREATE INDEX bureau_agreements_person ON bureau_agreements (person_id);

-- A bureau repeats people's words under its own name. These rows say where, and outlast the bureau.
CREATE TABLE bureau_copies (
    person_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    copy_id   TEXT NOT NULL, -- a chat message, a bus message, or the task that holds a result
    PRIMARY KEY (person_id, copy_id)
);
CREATE INDEX bureau_copies_copy ON bureau_copies (copy_id);
