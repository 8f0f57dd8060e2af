-- name: GetRadar :one
SELECT * FROM radars WHERE user_id = $1;

-- name: Touch :exec
INSERT INTO radars (user_id, seen_at, searched_at, due_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (user_id) DO UPDATE SET seen_at = excluded.seen_at,
    searched_at = CASE WHEN excluded.searched_at > 0 THEN excluded.searched_at ELSE radars.searched_at END,
    due_at = CASE WHEN radars.due_at > 0 AND radars.due_at < excluded.due_at THEN radars.due_at ELSE excluded.due_at END;

-- name: ListDue :many
SELECT user_id, seen_at, due_at FROM radars WHERE due_at > 0 AND due_at <= @now ORDER BY due_at LIMIT CAST(@most AS BIGINT);

-- name: Postpone :execrows
UPDATE radars SET due_at = @next WHERE user_id = @user_id AND due_at = @due_at;

-- name: MarkSearched :execrows
UPDATE radars SET searched_at = @now, due_at = @next WHERE user_id = @user_id AND searched_at <= @before;

-- name: SetCircle :exec
UPDATE radars SET circle = $2 WHERE user_id = $1;

-- name: ListWanting :many
-- Who of some people openly wants something in some networks, the freshest first.
SELECT i.user_id, n.network_id FROM intents i JOIN intent_networks n ON n.intent_id = i.id
WHERE i.user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
  AND n.network_id || '' IN (SELECT value FROM json_each(CAST(@network_ids AS TEXT))) -- || '' keeps to the people's index
  AND i.state = 'active' AND NOT i.incognito AND i.side IN ('seeks', 'peer')
GROUP BY i.user_id, n.network_id ORDER BY MAX(i.updated_at) DESC, i.user_id, n.network_id LIMIT 50;

-- name: CountSuggested :one
SELECT COUNT(*) FROM opportunities WHERE seeker_id = $1 AND introducer_id = $2 AND status = 'latent' AND approved_at = 0;

-- name: InsertRun :exec
INSERT INTO discovery_runs (id, user_id, network_id, intent_ids, posted_ids, target_id, repeats, state, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: DeleteOldRuns :exec
DELETE FROM discovery_runs WHERE user_id = $1 AND created_at < $2;

-- name: GetRun :one
SELECT * FROM discovery_runs WHERE id = $1;

-- name: ListRuns :many
SELECT * FROM discovery_runs WHERE user_id = $1 ORDER BY created_at;

-- name: MoveRun :execrows
UPDATE discovery_runs SET state = @next WHERE id = @id AND state = @state;

-- name: AnyUnsearched :one
SELECT EXISTS (SELECT 1 FROM intent_networks n JOIN indexed_members m ON m.network_id = n.network_id
    WHERE n.intent_id IN (SELECT value FROM json_each(CAST(@intent_ids AS TEXT))) AND m.user_id = @user_id AND m.settled_at < @since);

-- name: InsertDelivery :execrows
INSERT INTO deliveries_confirmed (opportunity_id, user_id, agreed_at, status, occasion, delivered_at)
SELECT o.id, CAST(@user_id AS TEXT), o.agreed_at, o.status, CAST(@occasion AS TEXT), CAST(@now AS BIGINT) FROM opportunities o WHERE o.id = @id
ON CONFLICT DO NOTHING;

-- name: ListDelivered :many
SELECT d.opportunity_id FROM deliveries_confirmed d JOIN opportunities o ON o.id = d.opportunity_id
WHERE d.user_id = $1 AND d.agreed_at = o.agreed_at AND d.status = o.status;

-- name: ListDeliveries :many
SELECT opportunity_id, occasion, delivered_at FROM deliveries_confirmed WHERE user_id = $1 ORDER BY delivered_at;
