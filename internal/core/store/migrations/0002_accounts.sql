-- +goose Up
CREATE TABLE users (
    id                   TEXT PRIMARY KEY,
    email                TEXT UNIQUE, -- a roster may have none
    name                 TEXT NOT NULL,
    bio                  TEXT NOT NULL,
    location             TEXT NOT NULL,
    organisation         TEXT NOT NULL,
    timezone             TEXT NOT NULL DEFAULT 'UTC',
    avatar               TEXT NOT NULL DEFAULT '',
    socials              TEXT NOT NULL DEFAULT '[]',
    connection_updates   BOOLEAN NOT NULL DEFAULT TRUE,
    weekly_newsletter    BOOLEAN NOT NULL DEFAULT TRUE,
    password_hash        TEXT NOT NULL DEFAULT '',
    claimed_at           BIGINT NOT NULL DEFAULT 0, -- zero while others have only listed or invited them
    vouched              BOOLEAN NOT NULL DEFAULT FALSE, -- the operator or an admin says that the address is its holder's
    profile_confirmed_at BIGINT NOT NULL DEFAULT 0,
    onboarded_at         BIGINT NOT NULL DEFAULT 0,
    created_at           BIGINT NOT NULL,
    updated_at           BIGINT NOT NULL
);

-- Uploaded pictures. A row outlives its user until its file is erased.
CREATE TABLE avatars (
    path     TEXT PRIMARY KEY,
    user_id  TEXT REFERENCES users (id) ON DELETE SET NULL,
    erase_at BIGINT NOT NULL -- zero while it is in use
);
CREATE INDEX avatars_user ON avatars (user_id);
CREATE INDEX avatars_due ON avatars (erase_at);

-- One for each network, so that no organiser can void another's.
CREATE TABLE sign_in_links (
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    issuer_id  TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, network_id)
);

CREATE TABLE agents (
    id               TEXT PRIMARY KEY,
    owner_id         TEXT REFERENCES users (id) ON DELETE CASCADE, -- NULL for a system agent
    name             TEXT NOT NULL,
    description      TEXT NOT NULL,
    active           BOOLEAN NOT NULL DEFAULT TRUE,
    autonomy         BIGINT NOT NULL DEFAULT 4, -- an access.Autonomy
    relays           BOOLEAN NOT NULL DEFAULT FALSE,
    installation_id  TEXT NOT NULL DEFAULT '', -- set for a runtime's executor
    setup_attempt_id TEXT NOT NULL DEFAULT '',
    last_pickup_at   BIGINT NOT NULL DEFAULT 0,
    last_used_at     BIGINT NOT NULL DEFAULT 0, -- to the minute
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL
);
CREATE INDEX agents_owner ON agents (owner_id);
CREATE UNIQUE INDEX agents_relaying ON agents (owner_id) WHERE relays;

INSERT INTO agents (id, name, description, created_at, updated_at) VALUES
    ('00000000-0000-0000-0000-000000000001', 'Parley Matchmaker', 'Searches your networks for the people who complete your intents.', 0, 0),
    ('00000000-0000-0000-0000-000000000002', 'Parley Negotiator', 'Takes your turns in negotiations when no agent of your own does.', 0, 0);

-- scope_id is no foreign key: an agent stays bound to a network that is gone.
CREATE TABLE agent_permissions (
    id         TEXT PRIMARY KEY,
    agent_id   TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    scope      TEXT NOT NULL,
    scope_id   TEXT NOT NULL,
    actions    BIGINT NOT NULL, -- an access.Actions
    created_at BIGINT NOT NULL,
    UNIQUE (agent_id, scope, scope_id)
);

CREATE TABLE agent_transports (
    id         TEXT PRIMARY KEY,
    agent_id   TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    channel    TEXT NOT NULL,
    priority   BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (agent_id, channel)
);

-- Who alone takes a person's turns. With no row, any of their agents may.
CREATE TABLE runtime_bindings (
    user_id  TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    agent_id TEXT REFERENCES agents (id) ON DELETE CASCADE -- NULL for the built-in one
);

-- Sessions and keys. Revoking one deletes it.
CREATE TABLE credentials (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    agent_id   TEXT REFERENCES agents (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX credentials_user ON credentials (user_id);
CREATE INDEX credentials_agent ON credentials (agent_id);
CREATE INDEX credentials_expiry ON credentials (expires_at);
