-- +goose Up
-- Each delivery of a message is a task, whose artifact is the result.
CREATE TABLE bus_messages (
    id           TEXT PRIMARY KEY,
    place_id     TEXT NOT NULL, -- its room, or else its sender's person
    object       TEXT NOT NULL, -- of its room; empty if it has none
    sender_id    TEXT NOT NULL,
    author_id    TEXT NOT NULL, -- the person with whose account it is erased
    type         TEXT NOT NULL,
    text         TEXT NOT NULL,
    data         TEXT NOT NULL,
    salt         TEXT NOT NULL, -- empty once erased
    address      TEXT NOT NULL, -- role:NAME, skill:NAME or empty
    recipient_id TEXT NOT NULL,
    chooser      TEXT NOT NULL, -- empty unless it goes to all
    patience     BIGINT NOT NULL,
    hops         BIGINT NOT NULL,
    counted_in   TEXT NOT NULL, -- the chain in which its hops began, which an agent cannot leave by starting another
    cause_id     TEXT NOT NULL, -- the message that its sender was handling
    chain_id     TEXT NOT NULL,
    event_id     TEXT NOT NULL,
    state        TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '', -- in Parley's words
    result_id    TEXT NOT NULL DEFAULT '',
    judge_id     TEXT NOT NULL DEFAULT '', -- the message that asks an evaluator about this one
    has_offers   BOOLEAN NOT NULL DEFAULT FALSE, -- that end with it
    due_at       BIGINT NOT NULL, -- when collecting or voting ends
    created_at   BIGINT NOT NULL,
    settled_at   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX bus_messages_place ON bus_messages (place_id, created_at);
CREATE INDEX bus_messages_author ON bus_messages (author_id) WHERE author_id <> '';
CREATE INDEX bus_messages_due ON bus_messages (due_at) WHERE due_at > 0;

-- One row for each role and skill of an offer.
CREATE TABLE bus_offers (
    agent_id    TEXT NOT NULL, -- or a bureau's
    until_id    TEXT NOT NULL, -- the message with which it ends, if any
    address     TEXT NOT NULL,
    owner_id    TEXT NOT NULL,
    preset      TEXT NOT NULL,
    scopes      TEXT NOT NULL,
    deployer_id TEXT NOT NULL, -- the admin who deployed it, if one did
    hosted      BOOLEAN NOT NULL, -- Parley runs it
    PRIMARY KEY (agent_id, until_id, address)
);
CREATE INDEX bus_offers_address ON bus_offers (address);

-- What people made of results: a vote among a message's, or the acceptance or rejection of one.
CREATE TABLE bus_verdicts (
    message_id TEXT NOT NULL REFERENCES bus_messages (id) ON DELETE CASCADE,
    person_id  TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    result_id  TEXT NOT NULL,
    vote       BOOLEAN NOT NULL,
    agent_id   TEXT NOT NULL,
    good       BOOLEAN NOT NULL,
    PRIMARY KEY (message_id, person_id, result_id, vote)
);
CREATE INDEX bus_verdicts_agent ON bus_verdicts (agent_id);
CREATE INDEX bus_verdicts_person ON bus_verdicts (person_id);

-- The chains whose stop at the hop limit has been announced.
CREATE TABLE bus_stops (
    chain_id   TEXT PRIMARY KEY,
    message_id TEXT NOT NULL UNIQUE REFERENCES bus_messages (id) ON DELETE CASCADE -- the first that was stopped
);
