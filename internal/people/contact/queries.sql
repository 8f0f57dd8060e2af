-- name: List :many
SELECT * FROM contacts WHERE owner_id = $1 ORDER BY created_at, id;

-- name: Put :exec
INSERT INTO contacts (id, owner_id, emails, link, name, organisation, title, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (id) DO UPDATE
SET emails = excluded.emails, link = excluded.link, name = excluded.name, organisation = excluded.organisation, title = excluded.title;

-- name: InsertMet :exec
INSERT INTO contacts (id, owner_id, met_id, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: Delete :exec
DELETE FROM contacts WHERE owner_id = @owner_id AND id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: DeleteAll :execrows
DELETE FROM contacts WHERE owner_id = $1;

-- name: ListMet :many
SELECT u.id, u.name, u.avatar FROM contacts c JOIN users u ON u.id = c.met_id WHERE c.owner_id = $1;

-- The holders of these addresses whom the owner knows already. No other account may show.
-- name: ListKnown :many
SELECT u.id, u.email, u.name, u.avatar FROM users u
WHERE u.email IN (SELECT value FROM json_each(CAST(@emails AS TEXT))) AND u.claimed_at > 0 AND u.id <> @owner_id
  AND (EXISTS (
    SELECT 1 FROM memberships theirs JOIN memberships own ON own.network_id = theirs.network_id
    WHERE theirs.user_id = u.id AND own.user_id = @owner_id
  ) OR EXISTS (
    SELECT 1 FROM direct_conversations d
    WHERE d.first_id = u.id AND d.second_id = @owner_id OR d.first_id = @owner_id AND d.second_id = u.id
  ));
