-- name: InsertUser :exec
INSERT INTO users (id, email, name, bio, location, organisation, created_at, updated_at)
VALUES (@id, @email, @name, @bio, @location, @organisation, @now, @now);

-- name: UpdateProfile :execrows
UPDATE users SET name = @name, bio = @bio, location = @location, organisation = @organisation, updated_at = @now
WHERE id = @id AND (name <> @name OR bio <> @bio OR location <> @location OR organisation <> @organisation);

-- name: ListUsers :many
SELECT id, email, name, bio, location, organisation FROM users
WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: UserByEmail :one
SELECT id FROM users WHERE email = $1;
