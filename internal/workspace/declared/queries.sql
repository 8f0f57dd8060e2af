-- name: Put :exec
INSERT INTO declared_skills (room_id, name, id, description, terms, author_id, created_at, updated_at)
VALUES (@room_id, @name, @id, @description, @terms, @author_id, @now, @now)
ON CONFLICT (name, room_id) DO UPDATE
SET id = excluded.id, description = excluded.description, terms = excluded.terms, author_id = excluded.author_id, updated_at = excluded.updated_at;

-- name: Named :many
SELECT * FROM declared_skills WHERE name = $1;

-- name: In :many
SELECT * FROM declared_skills WHERE room_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) ORDER BY name;

-- name: Authored :many
SELECT * FROM declared_skills WHERE author_id = $1 ORDER BY created_at, name;

-- name: Delete :exec
DELETE FROM declared_skills WHERE room_id = $1 AND name = $2;

-- name: DeleteIn :exec
DELETE FROM declared_skills WHERE room_id = $1;

-- name: EraseAuthored :exec
UPDATE declared_skills SET description = '', author_id = '' WHERE author_id = $1;

-- name: WhoIsAsked :many
SELECT DISTINCT person_id FROM approvals WHERE state = 'pending' AND skill = $1;

-- name: Chain :many
SELECT id, type, subject_id, detail FROM events WHERE chain_id = $1 ORDER BY seq DESC;
