-- name: Put :exec
INSERT INTO google_grants (user_id, purpose, sealed, created_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (user_id, purpose) DO UPDATE SET sealed = excluded.sealed, created_at = excluded.created_at;

-- name: Get :one
SELECT * FROM google_grants WHERE user_id = $1 AND purpose = $2;

-- name: List :many
SELECT * FROM google_grants WHERE user_id = $1 ORDER BY purpose;

-- name: DeleteDead :exec
DELETE FROM google_grants WHERE user_id = $1 AND sealed = $2;

-- name: DeleteAll :many
DELETE FROM google_grants WHERE user_id = $1 RETURNING *;
