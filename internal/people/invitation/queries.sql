-- Those whom a network waits for, with the state of the last invitation mailed to each.
-- name: ListAwaited :many
SELECT u.id, u.email, CAST(COALESCE((SELECT m.state FROM mails m WHERE m.user_id = u.id AND m.kind = 'invitation' AND m.network_id = @network_id
    ORDER BY m.created_at DESC, m.id LIMIT 1), '') AS TEXT) AS state
FROM users u
WHERE u.id IN (SELECT i.user_id FROM invitations i WHERE i.network_id = @network_id AND i.email <> ''
    UNION SELECT s.user_id FROM memberships s JOIN users o ON o.id = s.user_id WHERE s.network_id = @network_id AND o.claimed_at = 0)
ORDER BY u.email, u.id;

-- name: InsertAgent :exec
INSERT INTO invited_agents (agent_id, user_id, network_id, mailed) VALUES ($1, $2, $3, $4);

-- name: ListAgents :many
SELECT * FROM invited_agents WHERE user_id = $1;

-- name: IsUnused :one
SELECT EXISTS (SELECT 1 FROM invited_agents WHERE agent_id = $1 AND mailed);

-- name: UseAgent :execrows
DELETE FROM invited_agents WHERE agent_id = $1;

-- name: SetMasterKey :exec
INSERT INTO master_keys (network_id, hash, owner_id, created_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (network_id) DO UPDATE SET hash = excluded.hash, owner_id = excluded.owner_id, created_at = excluded.created_at;

-- name: GetMasterKey :one
SELECT * FROM master_keys WHERE network_id = $1;

-- name: ListMasterKeys :many
SELECT network_id, created_at FROM master_keys WHERE owner_id = $1 ORDER BY created_at, network_id;

-- name: DeleteMasterKey :exec
DELETE FROM master_keys WHERE network_id = $1;

-- name: DeleteMasterKeysOf :exec
DELETE FROM master_keys WHERE owner_id = $1;

-- name: InsertCount :exec
INSERT INTO invitation_counts (sender_id, mails, created_at) VALUES ($1, $2, $3);

-- name: DeleteOldCounts :exec
DELETE FROM invitation_counts WHERE created_at <= $1;

-- name: SumCounts :one
SELECT CAST(COALESCE(sum(CASE WHEN sender_id = $1 THEN mails END), 0) AS BIGINT) AS own, CAST(COALESCE(sum(mails), 0) AS BIGINT) AS everyone
FROM invitation_counts;
