-- name: GetSchedule :one
SELECT * FROM daily_summaries WHERE user_id = $1;

-- name: PutSchedule :exec
INSERT INTO daily_summaries (user_id, hour, timezone, due_at, sent_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (user_id) DO UPDATE SET hour = excluded.hour, timezone = excluded.timezone, due_at = excluded.due_at, sent_at = excluded.sent_at;

-- name: ListDue :many
SELECT user_id FROM daily_summaries WHERE due_at > 0 AND due_at <= @now ORDER BY due_at;
