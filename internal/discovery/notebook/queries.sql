-- name: ListEntries :many
SELECT e.*, coalesce(u.name, '') AS counterpart_name
FROM notebook_entries e LEFT JOIN users u ON u.id = e.counterpart_id
WHERE e.user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
ORDER BY e.created_at DESC, e.id;

-- name: ListGuarded :many
SELECT DISTINCT user_id FROM notebook_entries
WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND withholds;

-- name: SaveEntry :exec
INSERT INTO notebook_entries (id, user_id, kind, source, text, question, withholds, confidence, counterpart_id, negotiation_id, turns, created_at, touched_at)
VALUES (@id, @user_id, @kind, @source, @text, @question, @withholds, @confidence, @counterpart_id, @negotiation_id, @turns, @now, @now)
ON CONFLICT (id) DO UPDATE SET source = excluded.source, text = excluded.text, withholds = excluded.withholds, confidence = excluded.confidence,
    negotiation_id = excluded.negotiation_id, turns = excluded.turns, touched_at = excluded.touched_at;

-- name: DeleteEntry :exec
DELETE FROM notebook_entries WHERE id = $1;

-- name: CountNegotiation :one
SELECT count(*) FROM negotiations WHERE id = $1;

-- Nobody who has never signed in gets a memory.
-- name: Postpone :exec
INSERT INTO reflections_due (user_id, subject_id, occasion, start_id, due_at)
SELECT u.id, CAST(@subject_id AS TEXT), CAST(@occasion AS TEXT), CAST(@start_id AS TEXT), CAST(@due_at AS BIGINT)
FROM users u WHERE u.id = @user_id AND u.claimed_at <> 0
ON CONFLICT (user_id, subject_id) DO UPDATE SET due_at = excluded.due_at;

-- name: AnyDue :many
SELECT due_at FROM reflections_due WHERE due_at <= $1 LIMIT 1;

-- name: TakeDue :many
DELETE FROM reflections_due WHERE due_at <= $1 RETURNING user_id, subject_id, occasion, start_id;
