-- name: InsertQuestion :exec
INSERT INTO questions (id, user_id, mode, source_id, network_id, title, prompt, options, state, created_at, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'pending', $9, $10);

-- name: GetQuestion :one
SELECT * FROM questions WHERE id = $1;

-- name: ListOf :many
SELECT * FROM questions WHERE user_id = @user_id AND (state = @state OR @state = '') ORDER BY created_at, id;

-- name: ListDue :many
SELECT id FROM questions WHERE state = 'pending' AND expires_at <= $1 LIMIT 500;

-- name: Settle :execrows
UPDATE questions SET state = @state, selected = @selected, free_text = @free_text, settled_at = @now
WHERE id = @id AND state = 'pending';
