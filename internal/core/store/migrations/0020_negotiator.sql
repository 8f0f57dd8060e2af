-- +goose Up

-- What a person's negotiator remembers. Only its owner reads it.
CREATE TABLE notebook_entries (
    id             TEXT PRIMARY KEY,
    user_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind           TEXT NOT NULL,
    source         TEXT NOT NULL,
    text           TEXT NOT NULL,
    question       TEXT NOT NULL, -- what the text answers, if anything
    withholds      BOOLEAN NOT NULL, -- a rule under which none of its owner's words are quoted
    confidence     DOUBLE PRECISION NOT NULL, -- as of touched_at
    counterpart_id TEXT REFERENCES users (id) ON DELETE CASCADE, -- of a dossier
    negotiation_id TEXT REFERENCES negotiations (id) ON DELETE CASCADE, -- that it was learnt from
    turns          TEXT NOT NULL, -- JSON: the turns that it cites
    created_at     BIGINT NOT NULL,
    touched_at     BIGINT NOT NULL
);
CREATE INDEX notebook_entries_user ON notebook_entries (user_id, kind);
CREATE INDEX notebook_entries_counterpart ON notebook_entries (counterpart_id);
CREATE INDEX notebook_entries_negotiation ON notebook_entries (negotiation_id);

-- A negotiation or a chat that a person's negotiator has yet to reflect on.
CREATE TABLE reflections_due (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    subject_id TEXT NOT NULL,
    occasion   TEXT NOT NULL,
    start_id   TEXT NOT NULL, -- a chat's first turn that is new
    due_at     BIGINT NOT NULL,
    PRIMARY KEY (user_id, subject_id)
);
CREATE INDEX reflections_due_at ON reflections_due (due_at);

-- What is private to one side of a turn that a model played. The local tier's turns have no row.
CREATE TABLE model_turns (
    negotiation_id TEXT NOT NULL REFERENCES negotiations (id) ON DELETE CASCADE,
    number         BIGINT NOT NULL, -- how many turns came before
    person_id      TEXT NOT NULL,
    reasoning      TEXT NOT NULL,
    own_role       TEXT NOT NULL,
    other_role     TEXT NOT NULL,
    PRIMARY KEY (negotiation_id, number)
);

-- An introduction whose card is the local tier's, because the model failed to write one.
CREATE TABLE cards_due (
    opportunity_id TEXT PRIMARY KEY REFERENCES opportunities (id) ON DELETE CASCADE,
    created_at     BIGINT NOT NULL,
    due_at         BIGINT NOT NULL
);
CREATE INDEX cards_due_at ON cards_due (due_at);
