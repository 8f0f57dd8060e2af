-- +goose Up
CREATE TABLE blocks (
    blocker_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    blocked_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (blocker_id, blocked_id)
);
CREATE INDEX blocks_blocked ON blocks (blocked_id);

CREATE TABLE reports (
    id          TEXT PRIMARY KEY,
    network_id  TEXT REFERENCES networks (id) ON DELETE SET NULL, -- NULL if the two shared none
    reporter_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    reported_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    about_owner BOOLEAN NOT NULL, -- the reported person owned the network at the time
    text        TEXT NOT NULL,
    resolved_at BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL
);
CREATE INDEX reports_network ON reports (network_id);
CREATE INDEX reports_reporter ON reports (reporter_id);
CREATE INDEX reports_reported ON reports (reported_id);

-- Who reads a report follows the network's owners as they change.
CREATE VIEW routed_reports AS
SELECT r.id, r.reporter_id, r.reported_id, r.text, r.resolved_at, r.created_at,
    CAST(COALESCE(r.network_id, '') AS TEXT) AS network_id, CAST(COALESCE(n.title, '') AS TEXT) AS network_title,
    a.name AS reporter_name, b.name AS reported_name,
    CAST(r.about_owner OR EXISTS (
        SELECT 1 FROM memberships m WHERE m.network_id = r.network_id AND m.user_id = r.reported_id AND m.role = 'owner'
    ) AS BOOLEAN) AS above_owners,
    NOT EXISTS (SELECT 1 FROM memberships m WHERE m.network_id = r.network_id AND m.role = 'owner') AS ownerless
FROM reports r
JOIN users a ON a.id = r.reporter_id
JOIN users b ON b.id = r.reported_id
LEFT JOIN networks n ON n.id = r.network_id;
