-- name: SetRule :exec
INSERT INTO access_rules (subject_id, object, operation, allow) VALUES ($1, $2, $3, $4)
ON CONFLICT (subject_id, object, operation) DO UPDATE SET allow = excluded.allow;

-- name: DeleteRule :exec
DELETE FROM access_rules WHERE subject_id = $1 AND object = $2 AND operation = $3;

-- name: DeleteRulesOf :exec
DELETE FROM access_rules WHERE subject_id = $1;

-- name: RulesOf :many
SELECT * FROM access_rules WHERE subject_id IN (@actor_id, @person_id, '*');

-- name: RulesOn :many
SELECT * FROM access_rules WHERE object = $1 ORDER BY subject_id, operation;

-- name: Admins :many
SELECT subject_id FROM access_rules WHERE object = 'workspace' AND operation = 'admin' AND allow;

-- name: SetParent :exec
INSERT INTO access_parents (object, parent) VALUES ($1, $2) ON CONFLICT (object) DO UPDATE SET parent = excluded.parent;

-- name: GetParent :one
SELECT parent FROM access_parents WHERE object = $1;
