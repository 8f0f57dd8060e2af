-- +goose Up
CREATE INDEX opportunities_queued ON opportunities (network_id) WHERE queued_at > 0;

-- The networks whose owners release each match.
CREATE TABLE reviewed_networks (
    network_id TEXT PRIMARY KEY REFERENCES networks (id) ON DELETE CASCADE
);

-- Each person is an id or else an address, which is looked up only when planning.
CREATE TABLE never_pairs (
    id           TEXT PRIMARY KEY,
    network_id   TEXT REFERENCES networks (id) ON DELETE CASCADE, -- NULL on the first person's own list
    first_id     TEXT REFERENCES users (id) ON DELETE CASCADE,
    first_email  TEXT NOT NULL,
    second_id    TEXT REFERENCES users (id) ON DELETE CASCADE,
    second_email TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX never_pairs_network ON never_pairs (network_id);
CREATE INDEX never_pairs_first ON never_pairs (first_id);
CREATE INDEX never_pairs_second ON never_pairs (second_id);
CREATE INDEX never_pairs_first_email ON never_pairs (first_email);
CREATE INDEX never_pairs_second_email ON never_pairs (second_email);

-- A person's break from new introductions.
CREATE TABLE snoozes (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL, -- empty for all
    ends_at    BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX snoozes_due ON snoozes (ends_at);

-- Two people who are not put forward again yet. first_id < second_id.
CREATE TABLE pair_rests (
    first_id   TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    second_id  TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL, -- empty for all
    ends_at    BIGINT NOT NULL,
    PRIMARY KEY (first_id, second_id, network_id)
);
CREATE INDEX pair_rests_second ON pair_rests (second_id);
CREATE INDEX pair_rests_due ON pair_rests (ends_at);

-- What came of an accepted introduction, by one of its two people.
CREATE TABLE meetings (
    opportunity_id TEXT NOT NULL REFERENCES opportunities (id) ON DELETE CASCADE,
    user_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    ask_at         BIGINT NOT NULL, -- zero once they have been asked, or have answered
    answer         TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (opportunity_id, user_id)
);
CREATE INDEX meetings_user ON meetings (user_id);
CREATE INDEX meetings_due ON meetings (ask_at) WHERE ask_at > 0;
