-- +goose Up
-- The counterparts that a model imagined for an intent. They are only searched with.
CREATE TABLE sketches (
    intent_id TEXT PRIMARY KEY REFERENCES intents (id) ON DELETE CASCADE,
    digest    TEXT NOT NULL, -- of the model, its prompts and the intent's fingerprint
    documents TEXT NOT NULL  -- JSON
);

-- A model's last verdict on a candidate for an intent.
CREATE TABLE verdicts (
    intent_id           TEXT NOT NULL REFERENCES intents (id) ON DELETE CASCADE,
    network_id          TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    candidate_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    digest              TEXT NOT NULL, -- of the model, its prompt and what it saw of the two
    score               DOUBLE PRECISION NOT NULL,
    relation            TEXT NOT NULL,
    candidate_intent_id TEXT NOT NULL,
    rule                TEXT NOT NULL,
    PRIMARY KEY (intent_id, network_id, candidate_id)
);
CREATE INDEX verdicts_candidate ON verdicts (candidate_id);

-- What an embeddings server made of a person's texts, so that none is sent twice.
CREATE TABLE embeddings (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    holder  TEXT NOT NULL, -- the network of a passage, or the intent of a sketch
    digest  TEXT NOT NULL, -- of the model and the text
    vector  BYTEA NOT NULL,
    PRIMARY KEY (user_id, holder, digest)
);

-- Work that was done without a server that it needed, and is to be done again.
CREATE TABLE owed_work (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    step       TEXT NOT NULL, -- index or search
    pause      BIGINT NOT NULL, -- between the next try and the one after
    due_at     BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id, step)
);
CREATE INDEX owed_work_due ON owed_work (due_at);
