-- name: InsertLink :exec
INSERT INTO mailed_links (hash, purpose, user_id, network_id, email, expires_at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: FindLink :one
SELECT * FROM mailed_links WHERE hash = @hash AND expires_at > @now;

-- name: UseLink :execrows
DELETE FROM mailed_links WHERE hash = $1;

-- name: DeleteExpired :exec
DELETE FROM mailed_links WHERE user_id = @user_id AND expires_at <= @now;

-- name: DeleteLinks :exec
DELETE FROM mailed_links WHERE user_id = $1;
