-- name: Insert :exec
INSERT INTO connections (id, person_id, name, prefix, url, method, state, created_at) VALUES ($1, $2, $3, $4, $5, 'oauth', 'waiting', $6);

-- name: Get :one
SELECT * FROM connections WHERE id = $1 AND person_id = $2;

-- name: List :many
SELECT * FROM connections WHERE person_id = $1 ORDER BY created_at, id;

-- name: Delete :one
DELETE FROM connections WHERE id = $1 AND person_id = $2 RETURNING *;

-- name: SetCredential :exec
UPDATE connections SET method = @method, sealed = @sealed, state = 'ready', generation = generation + 1, refreshing_until = 0 WHERE id = @id;

-- name: Lease :execrows
UPDATE connections SET refreshing_until = @until WHERE id = @id AND generation = @generation AND refreshing_until <= @now;

-- name: Release :exec
UPDATE connections SET refreshing_until = 0 WHERE id = @id AND generation = @generation;

-- name: Advance :execrows
UPDATE connections SET sealed = @sealed, state = @state, generation = generation + 1, refreshing_until = 0 WHERE id = @id AND generation = @generation;

-- name: Checked :exec
UPDATE connections SET checked_at = @now, left_out = @left_out WHERE id = @id;

-- name: Tools :many
SELECT * FROM connection_tools WHERE connection_id = $1 ORDER BY skill;

-- name: Skills :many
SELECT sqlc.embed(t), c.name AS connection_name FROM connections c JOIN connection_tools t ON t.connection_id = c.id
WHERE c.person_id = $1 AND t.mode <> 'off' ORDER BY t.skill;

-- name: PutTool :exec
INSERT INTO connection_tools (connection_id, skill, name, description, input_schema, read_only, digest, mode, changed)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (connection_id, skill) DO UPDATE SET name = excluded.name, description = excluded.description, input_schema = excluded.input_schema,
    read_only = excluded.read_only, digest = excluded.digest, mode = excluded.mode, changed = excluded.changed;

-- name: DeleteTool :exec
DELETE FROM connection_tools WHERE connection_id = $1 AND skill = $2;

-- name: SetMode :exec
UPDATE connection_tools SET mode = @mode, changed = FALSE WHERE connection_id = @connection_id AND skill = @skill;

-- name: PutSignIn :exec
INSERT INTO connection_sign_ins (connection_id, person_id, state_hash, sealed, expires_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (connection_id) DO UPDATE SET state_hash = excluded.state_hash, sealed = excluded.sealed, expires_at = excluded.expires_at;

-- name: GetSignIn :one
SELECT * FROM connection_sign_ins WHERE connection_id = @connection_id AND expires_at > @now;

-- name: TakeSignIn :one
DELETE FROM connection_sign_ins WHERE state_hash = @state_hash AND person_id = @person_id AND expires_at > @now RETURNING *;

-- name: DropSignIn :exec
DELETE FROM connection_sign_ins WHERE connection_id = $1;
