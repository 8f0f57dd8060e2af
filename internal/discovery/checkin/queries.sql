-- name: InsertMeeting :exec
INSERT INTO meetings (opportunity_id, user_id, ask_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: ListDue :many
SELECT opportunity_id, user_id FROM meetings WHERE ask_at > 0 AND ask_at <= $1 LIMIT 200;

-- name: TakeDue :execrows
UPDATE meetings SET ask_at = 0 WHERE opportunity_id = @opportunity_id AND user_id = @user_id AND ask_at > 0 AND ask_at <= @now;

-- name: SetAnswer :exec
UPDATE meetings SET answer = @answer, ask_at = @ask_at WHERE opportunity_id = @opportunity_id AND user_id = @user_id;

-- name: ListMeetings :many
SELECT opportunity_id, answer FROM meetings WHERE user_id = $1 ORDER BY opportunity_id;

-- name: Reword :exec
UPDATE questions SET prompt = @prompt WHERE user_id = @user_id AND kind = @kind AND source_id = @source_id;

-- name: ListClaimed :many
SELECT id FROM users WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND claimed_at > 0;
