-- +goose Up
CREATE TABLE intents (
    id          TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    ordinal     BIGINT NOT NULL, -- the order in which its person stated it
    text        TEXT NOT NULL,
    side        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    state       TEXT NOT NULL,
    incognito   BOOLEAN NOT NULL DEFAULT FALSE,
    pinned      BOOLEAN NOT NULL DEFAULT FALSE, -- its person chose its networks
    by_roster   BOOLEAN NOT NULL DEFAULT FALSE,
    room        BIGINT NOT NULL DEFAULT 0, -- how many people it is for; zero leaves that to the networks' caps
    archived_at BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    source_type TEXT NOT NULL DEFAULT '', -- where it was drawn from, if it was not typed
    source_title TEXT NOT NULL DEFAULT '',
    finding     TEXT NOT NULL DEFAULT '' -- JSON: what a model found in it
);
CREATE INDEX intents_user ON intents (user_id);

CREATE TABLE intent_networks (
    intent_id  TEXT NOT NULL REFERENCES intents (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    score      DOUBLE PRECISION NOT NULL DEFAULT 1, -- how well it fitted the prompts when it was shared
    shared_at  BIGINT NOT NULL DEFAULT 0,
    changed_at BIGINT NOT NULL DEFAULT 0, -- when it last became due for a search there
    reason     TEXT NOT NULL DEFAULT '', -- why a model put it there; empty if none did
    PRIMARY KEY (intent_id, network_id)
);
CREATE INDEX intent_networks_network ON intent_networks (network_id, shared_at, intent_id);

-- What waits for its person to confirm it or, if it is vague, to clarify it.
CREATE TABLE intent_proposals (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    text       TEXT NOT NULL,
    side       TEXT NOT NULL,
    network_id TEXT NOT NULL, -- empty to share it wherever it fits
    incognito  BOOLEAN NOT NULL,
    vague      BOOLEAN NOT NULL,
    intent_id  TEXT NOT NULL DEFAULT '', -- once confirmed
    expires_at BIGINT NOT NULL,
    source_type TEXT NOT NULL DEFAULT '',
    source_title TEXT NOT NULL DEFAULT '',
    finding    TEXT NOT NULL DEFAULT ''
);
CREATE INDEX intent_proposals_user ON intent_proposals (user_id);
CREATE INDEX intent_proposals_expiry ON intent_proposals (expires_at);

CREATE TABLE questions (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    source_id  TEXT NOT NULL,
    intent_id  TEXT NOT NULL, -- empty if it belongs to none, like network_id
    network_id TEXT NOT NULL,
    title      TEXT NOT NULL,
    prompt     TEXT NOT NULL,
    options    TEXT NOT NULL, -- JSON, like selected
    state      TEXT NOT NULL,
    selected   TEXT NOT NULL DEFAULT '[]',
    free_text  TEXT NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    settled_at BIGINT NOT NULL DEFAULT 0,
    fingerprint TEXT NOT NULL DEFAULT '' -- that of the intent when it was asked
);
CREATE INDEX questions_user ON questions (user_id, state);
CREATE INDEX questions_due ON questions (state, expires_at);

-- The seeker is the one whose intent started the search, even of two peers.
CREATE TABLE opportunities (
    id                 TEXT PRIMARY KEY,
    network_id         TEXT NOT NULL, -- an introduction outlives its network
    seeker_id          TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    seeker_intent_id   TEXT NOT NULL,
    provider_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    provider_intent_id TEXT NOT NULL, -- empty when a bio is the evidence
    relation           TEXT NOT NULL,
    score              DOUBLE PRECISION NOT NULL,
    draw               BIGINT NOT NULL, -- settles equal scores the same way on every run
    reason             TEXT NOT NULL DEFAULT '',
    status             TEXT NOT NULL,
    chain_id           TEXT NOT NULL,
    event_id           TEXT NOT NULL, -- the search that found it
    agreed_at          BIGINT NOT NULL DEFAULT 0, -- when it became pending; zero if nobody has seen it
    seeker_consent_at  BIGINT NOT NULL DEFAULT 0,
    provider_consent_at BIGINT NOT NULL DEFAULT 0,
    created_at         BIGINT NOT NULL,
    updated_at         BIGINT NOT NULL,
    tier               TEXT NOT NULL DEFAULT '', -- which judge found it; empty if made by hand
    introducer_id      TEXT NOT NULL DEFAULT '', -- an introduction outlives its introducer
    note               TEXT NOT NULL DEFAULT '', -- the introducer's, erased with their account
    approved_at        BIGINT NOT NULL DEFAULT 0, -- by the introducer
    queued_at          BIGINT NOT NULL DEFAULT 0, -- set while it is latent and keeps its places for a review
    released           BOOLEAN NOT NULL DEFAULT FALSE -- it needs no review, or no more
);
-- An introducer has rows of their own, so they neither learn of a search's finds nor end them.
CREATE UNIQUE INDEX opportunities_seeker ON opportunities (seeker_id, seeker_intent_id, provider_id, provider_intent_id, introducer_id);
CREATE INDEX opportunities_introducer ON opportunities (introducer_id) WHERE introducer_id <> '';
CREATE INDEX opportunities_provider ON opportunities (provider_id, agreed_at);

-- The permanent conversation of two people who both said yes. first_id < second_id.
CREATE TABLE direct_conversations (
    id         TEXT PRIMARY KEY REFERENCES conversations (id) ON DELETE CASCADE,
    first_id   TEXT REFERENCES users (id) ON DELETE SET NULL, -- NULL for a former member
    second_id  TEXT REFERENCES users (id) ON DELETE SET NULL,
    network_id TEXT NOT NULL, -- where they met; the conversation outlives it
    created_at BIGINT NOT NULL,
    UNIQUE (first_id, second_id)
);
CREATE INDEX direct_conversations_second ON direct_conversations (second_id);

-- Seekers whose latent opportunities are due another look.
CREATE TABLE waiting_seekers (
    user_id TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE
);

-- A negotiation's id is that of its conversation.
CREATE TABLE negotiations (
    id             TEXT PRIMARY KEY REFERENCES conversations (id) ON DELETE CASCADE,
    opportunity_id TEXT NOT NULL REFERENCES opportunities (id) ON DELETE CASCADE,
    outcome        TEXT NOT NULL DEFAULT '', -- empty while it lasts
    ended_by       TEXT NOT NULL DEFAULT '', -- the seat that made the last move
    reasoning      TEXT NOT NULL DEFAULT '', -- the built-in agent's, for that seat alone
    finished_at    BIGINT NOT NULL DEFAULT 0,
    created_at     BIGINT NOT NULL
);
CREATE INDEX negotiations_opportunity ON negotiations (opportunity_id);

-- A turn that was parked for a person's own agent. What is private to that side
-- lies here, apart from the conversation.
CREATE TABLE outside_turns (
    task_id        TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    negotiation_id TEXT NOT NULL REFERENCES negotiations (id) ON DELETE CASCADE,
    ordinal        BIGINT NOT NULL, -- a turn is parked again after a consultation
    number         BIGINT NOT NULL, -- how many turns came before
    person_id      TEXT NOT NULL,
    network_id     TEXT NOT NULL,
    state          TEXT NOT NULL,
    agent_id       TEXT NOT NULL DEFAULT '',
    generation     BIGINT NOT NULL DEFAULT 0,
    deadline       BIGINT NOT NULL,
    reasoning      TEXT NOT NULL DEFAULT '',
    own_role       TEXT NOT NULL DEFAULT '',
    other_role     TEXT NOT NULL DEFAULT '',
    question_id    TEXT NOT NULL DEFAULT '',
    created_at     BIGINT NOT NULL
);
CREATE INDEX outside_turns_negotiation ON outside_turns (negotiation_id);
CREATE INDEX outside_turns_state ON outside_turns (state, person_id);

-- A run of an unattended agent, and the one turn that it may answer.
CREATE TABLE negotiation_runs (
    agent_id        TEXT NOT NULL,
    run_id          TEXT NOT NULL,
    capability_hash TEXT NOT NULL,
    task_id         TEXT NOT NULL REFERENCES outside_turns (task_id) ON DELETE CASCADE,
    PRIMARY KEY (agent_id, run_id)
);
CREATE INDEX negotiation_runs_task ON negotiation_runs (task_id);

-- The closest person whom the evaluator turned away, to explain an intent with no match.
CREATE TABLE near_misses (
    network_id   TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    intent_id    TEXT NOT NULL REFERENCES intents (id) ON DELETE CASCADE,
    candidate_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    rule         TEXT NOT NULL,
    PRIMARY KEY (network_id, intent_id)
);

-- Which encoder each member's passages were made with.
CREATE TABLE indexed_members (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    model      TEXT NOT NULL,
    searched   BOOLEAN NOT NULL DEFAULT FALSE, -- a search for them has begun since
    reviewer   TEXT NOT NULL DEFAULT '', -- the language model of their last search, if it had one
    settled_at BIGINT NOT NULL DEFAULT 0, -- when their last finished search began
    PRIMARY KEY (user_id, network_id)
);
