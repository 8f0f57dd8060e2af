-- +goose Up
-- Who owns a document, and who sees it, is in access_rules alone.
CREATE TABLE documents (
    id         TEXT PRIMARY KEY,
    room_id    TEXT NOT NULL, -- empty for one in no room
    binding    TEXT NOT NULL,
    format     TEXT NOT NULL, -- in which it arrived
    title      TEXT NOT NULL, -- a copy of the latest
    maker_id   TEXT NOT NULL,
    charged_to TEXT NOT NULL, -- the person or room whose limit it counts against
    touched    BOOLEAN NOT NULL, -- a person has written or approved some of it
    version    BIGINT NOT NULL,
    chain_id   TEXT NOT NULL, -- in which it was made
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX documents_room ON documents (room_id);
CREATE INDEX documents_charged ON documents (charged_to);

CREATE TABLE document_versions (
    document_id TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    version     BIGINT NOT NULL,
    action      TEXT NOT NULL,
    author_id   TEXT NOT NULL,
    approver_id TEXT NOT NULL,
    proposal_id TEXT NOT NULL,
    chain_id    TEXT NOT NULL,
    event_id    TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    spacing     TEXT NOT NULL, -- how the Markdown as typed differs from its tidy form; it holds no words
    layout      TEXT NOT NULL, -- the sections' order and depths; empty where they did not change
    PRIMARY KEY (document_id, version)
);

-- A row for each version in which a section's text changed. The title is a section too.
CREATE TABLE document_revisions (
    document_id TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    section_id  TEXT NOT NULL,
    version     BIGINT NOT NULL,
    erased      BOOLEAN NOT NULL,
    author_id   TEXT NOT NULL,
    person_id   TEXT REFERENCES users (id), -- with whose account it is erased
    event_id    TEXT NOT NULL,
    salt        TEXT NOT NULL,
    heading     TEXT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (document_id, section_id, version)
);
CREATE INDEX document_revisions_person ON document_revisions (person_id);

CREATE TABLE document_proposals (
    id           TEXT PRIMARY KEY,
    document_id  TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    state        TEXT NOT NULL,
    author_id    TEXT NOT NULL,
    person_id    TEXT REFERENCES users (id),
    chain_id     TEXT NOT NULL,
    event_id     TEXT NOT NULL,
    decider_id   TEXT NOT NULL DEFAULT '',
    decided_at   BIGINT NOT NULL DEFAULT 0,
    created_at   BIGINT NOT NULL,
    salt         TEXT NOT NULL,
    change       TEXT NOT NULL -- JSON; empty once erased
);
CREATE INDEX document_proposals_document ON document_proposals (document_id, state);
CREATE INDEX document_proposals_person ON document_proposals (person_id);
