-- name: Put :exec
INSERT INTO constructed_agents (agent_id, instructions) VALUES ($1, $2) ON CONFLICT (agent_id) DO UPDATE SET instructions = excluded.instructions;

-- name: Among :many
SELECT a.id, a.owner_id, a.name, a.active, a.autonomy, c.instructions FROM constructed_agents c JOIN agents a ON a.id = c.agent_id
WHERE c.agent_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) ORDER BY a.created_at, a.id;

-- name: OwnedBy :many
SELECT c.agent_id FROM constructed_agents c JOIN agents a ON a.id = c.agent_id WHERE a.owner_id = $1;

-- name: Exists :one
SELECT EXISTS (SELECT 1 FROM constructed_agents WHERE agent_id = $1);
