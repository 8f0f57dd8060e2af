-- +goose Up
-- What has been mined from the people found for an intent, and what its person answered.
CREATE TABLE pools (
    intent_id   TEXT PRIMARY KEY REFERENCES intents (id) ON DELETE CASCADE,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL, -- of the intent, as it was mined or last added to
    axes        TEXT NOT NULL, -- JSON
    question_id TEXT NOT NULL, -- the one that is open, if any
    fold_at     BIGINT NOT NULL -- when answers are due to be added to the intent; zero if none waits
);
CREATE INDEX pools_user ON pools (user_id);
CREATE INDEX pools_fold ON pools (fold_at);

CREATE TABLE pool_people (
    intent_id TEXT NOT NULL REFERENCES pools (intent_id) ON DELETE CASCADE,
    user_id   TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    mined     BOOLEAN NOT NULL, -- they were in the pool when it was last mined
    sides     TEXT NOT NULL, -- JSON: their side of each axis, by its id
    PRIMARY KEY (intent_id, user_id)
);
CREATE INDEX pool_people_user ON pool_people (user_id);

-- The pool questions that were worth a notification.
CREATE TABLE pool_pushes (
    question_id TEXT PRIMARY KEY REFERENCES questions (id) ON DELETE CASCADE,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    pushed_at   BIGINT NOT NULL
);
CREATE INDEX pool_pushes_user ON pool_pushes (user_id, pushed_at);

-- The upkeep of a person's radar.
CREATE TABLE radars (
    user_id     TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    seen_at     BIGINT NOT NULL, -- when they last signed in, changed an intent or read it
    searched_at BIGINT NOT NULL, -- when their intents were last searched for anew
    due_at      BIGINT NOT NULL, -- zero while they are away
    circle      TEXT NOT NULL DEFAULT '' -- a digest of what their contacts shared when suggestions were last sought
);
CREATE INDEX radars_due ON radars (due_at);

-- A search that somebody asked for.
CREATE TABLE discovery_runs (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL, -- empty for all of theirs
    intent_ids TEXT NOT NULL, -- JSON
    posted_ids TEXT NOT NULL, -- those of them that the run itself posted
    target_id  TEXT REFERENCES users (id) ON DELETE CASCADE, -- the one person to consider or, with no intents, to find people for
    repeats    BOOLEAN NOT NULL, -- it asked for searches that nothing else would have started
    state      TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX discovery_runs_user ON discovery_runs (user_id, created_at);
CREATE INDEX discovery_runs_target ON discovery_runs (target_id);

-- That an agent has told its person of an introduction.
CREATE TABLE deliveries_confirmed (
    opportunity_id TEXT NOT NULL REFERENCES opportunities (id) ON DELETE CASCADE,
    user_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    agreed_at      BIGINT NOT NULL, -- one that is found again is news again
    status         TEXT NOT NULL,
    occasion       TEXT NOT NULL,
    delivered_at   BIGINT NOT NULL,
    PRIMARY KEY (user_id, opportunity_id, agreed_at, status)
);
CREATE INDEX deliveries_confirmed_opportunity ON deliveries_confirmed (opportunity_id);
