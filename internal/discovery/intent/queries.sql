-- name: InsertIntent :exec
INSERT INTO intents (id, user_id, ordinal, text, side, fingerprint, state, created_at, updated_at)
VALUES (@id, @user_id, @ordinal, @text, @side, @fingerprint, 'active', @now, @now);

-- name: Assign :execrows
INSERT INTO intent_networks (intent_id, network_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: Unassign :execrows
DELETE FROM intent_networks WHERE intent_id = $1 AND network_id = $2;

-- name: ExpireIfUnassigned :exec
UPDATE intents SET state = 'expired', updated_at = @now
WHERE id = @id AND NOT EXISTS (SELECT 1 FROM intent_networks WHERE intent_id = @id);

-- name: ListActive :many
SELECT id, ordinal, fingerprint FROM intents WHERE user_id = $1 AND state = 'active';

-- name: ListShared :many
SELECT i.id, i.user_id, i.text, i.side, i.incognito, i.state FROM intents i
WHERE i.user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND i.state IN ('active', 'paused')
  AND EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = i.id AND n.network_id = @network_id)
ORDER BY i.user_id, i.ordinal;

-- name: ListMembersAmong :many
SELECT m.user_id FROM memberships m
WHERE m.user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND m.network_id = @network_id;
