-- name: InsertEmblem :exec
INSERT INTO emblems (path, user_id, due_at) VALUES ($1, $2, $3);

-- name: ListEmblemsOf :many
SELECT path FROM emblems WHERE user_id = $1 ORDER BY path;

-- name: IsKept :one
SELECT EXISTS (SELECT 1 FROM emblems WHERE path = $1);

-- name: ListDue :many
SELECT path FROM emblems WHERE due_at <= $1 LIMIT 500;

-- name: InUse :one
SELECT EXISTS (SELECT 1 FROM networks WHERE image_url LIKE '%' || CAST(@path AS TEXT));

-- name: Postpone :exec
UPDATE emblems SET due_at = $2 WHERE path = $1;

-- name: MakeDue :exec
UPDATE emblems SET due_at = 0 WHERE user_id = $1;

-- name: DeleteEmblem :exec
DELETE FROM emblems WHERE path = $1;
