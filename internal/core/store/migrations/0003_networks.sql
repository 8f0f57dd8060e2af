-- +goose Up
CREATE TABLE networks (
    id               TEXT PRIMARY KEY,
    title            TEXT NOT NULL,
    prompt           TEXT NOT NULL DEFAULT '', -- what it is for
    image_url        TEXT NOT NULL DEFAULT '',
    join_policy      TEXT NOT NULL DEFAULT 'invite_only',
    link_code        TEXT UNIQUE, -- not hashed, as its owners read it again
    by_operator      BOOLEAN NOT NULL DEFAULT FALSE, -- made for a roster
    by_admin         BOOLEAN NOT NULL DEFAULT FALSE, -- made by an admin or the operator
    introduction_cap BIGINT NOT NULL,
    member_count     BIGINT NOT NULL DEFAULT 0, -- counted anew by each transaction that changes it
    created_at       BIGINT NOT NULL
);
CREATE INDEX networks_policy ON networks (join_policy, created_at);

CREATE TABLE memberships (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    role       TEXT NOT NULL DEFAULT 'member',
    prompt     TEXT NOT NULL DEFAULT '', -- what the member shares here
    auto_assign BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX memberships_network ON memberships (network_id, user_id);
CREATE INDEX memberships_role ON memberships (network_id, role, created_at, user_id);

-- Apart from memberships, so that no query can take an invitee for a member.
CREATE TABLE invitations (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    role       TEXT NOT NULL,
    email      TEXT NOT NULL, -- as the inviter gave it; empty if they gave an id
    invited_by TEXT REFERENCES users (id) ON DELETE SET NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX invitations_network ON invitations (network_id, created_at, user_id);

-- Whoever is here is neither a member nor invited, and cannot become either.
CREATE TABLE suspensions (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX suspensions_network ON suspensions (network_id, created_at, user_id);

-- Which networks' rosters have written to an account. It outlives the membership
-- and the network, because what they wrote does.
CREATE TABLE roster_entries (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    name       TEXT NOT NULL, -- as listed, by which a row with no address is known again
    PRIMARY KEY (user_id, network_id)
);
CREATE INDEX roster_entries_network ON roster_entries (network_id);

-- A sheet on its way into a network. The row is deleted after a day.
CREATE TABLE roster_uploads (
    id         TEXT PRIMARY KEY,
    network_id TEXT REFERENCES networks (id) ON DELETE SET NULL, -- its rows still count against its person
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    ordinal    BIGINT NOT NULL, -- among its network's
    stage      TEXT NOT NULL,
    people     BIGINT NOT NULL DEFAULT 0, -- zero until it is confirmed
    detail     TEXT NOT NULL, -- JSON: how it is read, or what came of it
    created_at BIGINT NOT NULL,
    content    BYTEA -- NULL once used; last, so that reading the rest does not load it
);
CREATE INDEX roster_uploads_network ON roster_uploads (network_id, ordinal);

CREATE TABLE premises (
    id          TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    ordinal     BIGINT NOT NULL, -- the order in which its person stated it
    text        TEXT NOT NULL,
    tier        TEXT NOT NULL,
    status      TEXT NOT NULL,
    source      TEXT NOT NULL,
    volatile    BOOLEAN NOT NULL,
    valid_from  BIGINT NOT NULL, -- zero for no bound, like valid_until
    valid_until BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    analysis    TEXT NOT NULL DEFAULT '{}', -- JSON
    private     BOOLEAN NOT NULL DEFAULT FALSE -- shared in no network, whatever premise_shares says
);
CREATE INDEX premises_user ON premises (user_id);
CREATE INDEX premises_status ON premises (status, valid_until);

CREATE TABLE enrichment_runs (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    status     TEXT NOT NULL,
    draft      TEXT NOT NULL, -- JSON; empty once cancelled
    created_at BIGINT NOT NULL,
    title      TEXT NOT NULL DEFAULT '',
    request    TEXT NOT NULL DEFAULT '', -- JSON, with any file's text; empty once the run has ended
    failure    TEXT NOT NULL DEFAULT '',
    scope      TEXT NOT NULL DEFAULT '', -- the network that its maker was limited to
    approved   BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX enrichment_runs_user ON enrichment_runs (user_id, created_at);
