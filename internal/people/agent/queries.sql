-- name: InsertAgent :exec
INSERT INTO agents (id, owner_id, name, description, created_at, updated_at) VALUES (@id, @owner_id, @name, @description, @now, @now);

-- name: GetAgent :one
SELECT * FROM agents WHERE id = $1;

-- name: ListOwned :many
SELECT * FROM agents WHERE owner_id = $1 ORDER BY created_at, id;

-- name: ListSystem :many
SELECT * FROM agents WHERE owner_id IS NULL ORDER BY id;

-- name: ListPolling :many
SELECT * FROM agents WHERE owner_id = @owner_id AND active AND last_pickup_at > @since;

-- name: UpdateAgent :exec
UPDATE agents SET name = @name, description = @description, active = @active, autonomy = @autonomy, relays = @relays,
    installation_id = @installation_id, setup_attempt_id = @setup_attempt_id, updated_at = @now
WHERE id = @id;

-- name: SetPickup :exec
UPDATE agents SET last_pickup_at = @at WHERE id = @id;

-- name: DeleteAgent :exec
DELETE FROM agents WHERE id = $1;

-- name: ListPermissions :many
SELECT * FROM agent_permissions WHERE agent_id = $1 ORDER BY created_at, id;

-- name: SetPermission :exec
INSERT INTO agent_permissions (id, agent_id, scope, scope_id, actions, created_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (id) DO UPDATE SET actions = excluded.actions;

-- name: DeletePermission :execrows
DELETE FROM agent_permissions WHERE id = $1 AND agent_id = $2;

-- name: ListTransports :many
SELECT * FROM agent_transports WHERE agent_id = $1 ORDER BY priority DESC, channel;

-- name: SetTransport :one
INSERT INTO agent_transports (id, agent_id, channel, priority, created_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (agent_id, channel) DO UPDATE SET priority = excluded.priority
RETURNING *;

-- name: DeleteTransport :execrows
DELETE FROM agent_transports WHERE id = $1 AND agent_id = $2;

-- name: GetBinding :one
SELECT agent_id FROM runtime_bindings WHERE user_id = $1;

-- name: SetBinding :exec
INSERT INTO runtime_bindings (user_id, agent_id) VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET agent_id = excluded.agent_id;

-- name: DeleteBinding :exec
DELETE FROM runtime_bindings WHERE user_id = $1;

-- name: SetUse :exec
UPDATE agents SET last_used_at = @at WHERE id = @id;
