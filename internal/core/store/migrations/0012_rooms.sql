-- +goose Up
-- Projects, rooms and bureaus. Each shares its id with the conversation that is its chat.
CREATE TABLE rooms (
    id              TEXT PRIMARY KEY,
    kind            TEXT NOT NULL,
    parent_id       TEXT NOT NULL, -- empty directly under the workspace
    root_id         TEXT NOT NULL, -- the top of its tree, which may be itself
    sandbox         TEXT NOT NULL, -- the object of the sandbox that it is or lies in, if any
    private         BOOLEAN NOT NULL,
    title           TEXT NOT NULL, -- empty for one that goes by its people's names
    purpose         TEXT NOT NULL,
    author_id       TEXT NOT NULL, -- of the title
    purpose_by      TEXT NOT NULL,
    introduction_id TEXT NOT NULL,
    chain_id        TEXT NOT NULL, -- in which it opened
    link_hash       TEXT NOT NULL DEFAULT '',
    link_issuer_id  TEXT NOT NULL DEFAULT '',
    link_expires_at BIGINT NOT NULL DEFAULT 0,
    hops            BIGINT NOT NULL DEFAULT 0, -- times that agents have called on agents since a person spoke
    last_ordinal    BIGINT NOT NULL DEFAULT 0,
    created_at      BIGINT NOT NULL,
    active_at       BIGINT NOT NULL
);
CREATE INDEX rooms_root ON rooms (root_id);
CREATE INDEX rooms_author ON rooms (author_id);
CREATE INDEX rooms_purpose_by ON rooms (purpose_by);
CREATE INDEX rooms_introduction ON rooms (introduction_id);
CREATE INDEX rooms_link ON rooms (link_hash);

CREATE TABLE room_members (
    room_id           TEXT NOT NULL REFERENCES rooms (id) ON DELETE CASCADE,
    member_id         TEXT NOT NULL, -- a person, an agent or a bureau
    kind              TEXT NOT NULL,
    added_by          TEXT NOT NULL, -- a person: for an agent, its owner
    joined            BOOLEAN NOT NULL, -- false while only invited
    read_ordinal      BIGINT NOT NULL DEFAULT 0,
    mentioned_ordinal BIGINT NOT NULL DEFAULT 0,
    created_at        BIGINT NOT NULL,
    PRIMARY KEY (room_id, member_id)
);
CREATE INDEX room_members_member ON room_members (member_id);
