-- name: InsertNetwork :exec
INSERT INTO networks (id, title, introduction_cap, created_at) VALUES ($1, $2, $3, $4);

-- name: ListNetworks :many
SELECT id, title, introduction_cap FROM networks ORDER BY created_at, id;

-- name: SetCap :execrows
UPDATE networks SET introduction_cap = @introduction_cap WHERE id = @id AND introduction_cap <> @introduction_cap;

-- name: InsertMembership :execrows
INSERT INTO memberships (user_id, network_id, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteMembership :execrows
DELETE FROM memberships WHERE user_id = $1 AND network_id = $2;

-- name: ListMembers :many
SELECT user_id FROM memberships WHERE network_id = $1;

-- name: ListNetworksOf :many
SELECT network_id FROM memberships WHERE user_id = $1;

-- name: ListMemberships :many
SELECT n.id, n.title, n.prompt, m.prompt AS member_prompt, m.auto_assign
FROM memberships m JOIN networks n ON n.id = m.network_id
WHERE m.user_id = $1 ORDER BY m.created_at, n.id;
