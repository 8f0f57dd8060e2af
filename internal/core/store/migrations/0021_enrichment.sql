-- +goose Up
-- The exceptions. With no row, a premise is shared wherever its person shares without a prompt.
CREATE TABLE premise_shares (
    premise_id TEXT NOT NULL REFERENCES premises (id) ON DELETE CASCADE,
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    shared     BOOLEAN NOT NULL,
    decided_by TEXT NOT NULL, -- 'hand', 'local' or 'model'
    prompt     TEXT NOT NULL, -- the member's, that it was scored against
    score      DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (premise_id, network_id)
);
CREATE INDEX premise_shares_network ON premise_shares (network_id);

-- What was on a profile before premises could be kept back stays there.
INSERT INTO premise_shares (premise_id, network_id, shared, decided_by, prompt, score)
SELECT p.id, m.network_id, TRUE, 'hand', '', 1 FROM premises p JOIN memberships m ON m.user_id = p.user_id
WHERE NOT m.auto_assign OR m.prompt <> '';

-- Paragraphs that a model wrote. One is found by the premises that it was written from, so it is never stale.
CREATE TABLE contexts (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    basis   TEXT NOT NULL, -- a digest of those premises
    text    TEXT NOT NULL,
    PRIMARY KEY (user_id, basis)
);

CREATE TABLE privacy_consents (
    user_id TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    choices TEXT NOT NULL -- JSON
);

-- Networks' pictures. One that no network uses is erased once it is due.
CREATE TABLE emblems (
    path    TEXT PRIMARY KEY,
    user_id TEXT REFERENCES users (id) ON DELETE SET NULL,
    due_at  BIGINT NOT NULL
);
CREATE INDEX emblems_due ON emblems (due_at);
CREATE INDEX emblems_user ON emblems (user_id);
