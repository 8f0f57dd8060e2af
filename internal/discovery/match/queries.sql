-- name: MarkIndexed :exec
-- The person or the network may have been deleted since the job was queued.
INSERT INTO indexed_members (user_id, network_id, model)
SELECT u.id, n.id, CAST(@model AS TEXT) FROM users u, networks n WHERE u.id = @user_id AND n.id = @network_id
ON CONFLICT (user_id, network_id) DO UPDATE SET model = excluded.model, searched = FALSE;

-- name: MarkSearched :exec
UPDATE indexed_members SET searched = TRUE
WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND network_id = @network_id;

-- name: AnySearched :one
SELECT EXISTS (SELECT 1 FROM indexed_members WHERE network_id = $1 AND searched);

-- name: ListSearchedAmong :many
SELECT user_id FROM indexed_members
WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND network_id = @network_id AND searched;

-- name: ListOtherModel :many
SELECT i.user_id, i.network_id FROM indexed_members i
JOIN memberships m ON m.user_id = i.user_id AND m.network_id = i.network_id
WHERE i.model <> $1;

-- name: ClearNearMiss :exec
DELETE FROM near_misses WHERE network_id = $1 AND intent_id = $2;

-- name: InsertNearMiss :exec
INSERT INTO near_misses (network_id, intent_id, candidate_id, rule) VALUES ($1, $2, $3, $4);

-- name: ListNearMisses :many
SELECT intent_id, candidate_id, rule FROM near_misses WHERE network_id = $1;

-- name: MarkSettled :exec
UPDATE indexed_members SET settled_at = @began
WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND network_id = @network_id AND settled_at < @began;

-- name: ListUnsettled :many
SELECT n.intent_id FROM intents i JOIN intent_networks n ON n.intent_id = i.id
LEFT JOIN indexed_members m ON m.user_id = i.user_id AND m.network_id = n.network_id
WHERE i.user_id = $1 AND n.changed_at > COALESCE(m.settled_at, 0);
