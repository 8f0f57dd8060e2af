-- name: InsertNetwork :exec
INSERT INTO networks (id, title, prompt, image_url, join_policy, link_code, by_operator, by_admin, introduction_cap, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: UpdateNetwork :exec
UPDATE networks SET title = @title, prompt = @prompt, image_url = @image_url, join_policy = @join_policy WHERE id = @id;

-- name: SetCap :execrows
UPDATE networks SET introduction_cap = @introduction_cap WHERE id = @id AND introduction_cap <> @introduction_cap;

-- name: SetLinkCode :exec
UPDATE networks SET link_code = @link_code WHERE id = @id;

-- name: DeleteNetwork :exec
DELETE FROM networks WHERE id = $1;

-- name: ListNetworks :many
SELECT id, title, introduction_cap FROM networks ORDER BY created_at, id;

-- name: OperatorsNetwork :one
SELECT id FROM networks WHERE by_operator AND title = $1 ORDER BY created_at, id LIMIT 1;

-- name: GetMaker :one
SELECT by_operator, by_admin FROM networks WHERE id = $1;

-- name: NetworkByCode :one
SELECT id FROM networks WHERE link_code = $1;

-- name: ListOpen :many
SELECT id FROM networks n
WHERE join_policy = 'anyone' AND NOT EXISTS (SELECT 1 FROM memberships m WHERE m.network_id = n.id AND m.user_id = @user_id)
  AND NOT EXISTS (SELECT 1 FROM suspensions s WHERE s.network_id = n.id AND s.user_id = @user_id)
  AND (lower(title || ' ' || prompt) LIKE lower(CAST(@small AS TEXT)) ESCAPE '!'
    OR lower(title || ' ' || prompt) LIKE lower(CAST(@titled AS TEXT)) ESCAPE '!'
    OR lower(title || ' ' || prompt) LIKE lower(CAST(@capital AS TEXT)) ESCAPE '!')
ORDER BY created_at DESC, id LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skip AS BIGINT);

-- name: ListOwnerless :many
SELECT id FROM networks n WHERE NOT EXISTS (SELECT 1 FROM memberships m WHERE m.network_id = n.id AND m.role = 'owner');

-- name: Describe :many
SELECT n.id, n.title, n.prompt, n.image_url, n.join_policy, n.link_code, n.introduction_cap, n.created_at,
    m.role, m.prompt AS member_prompt, m.auto_assign, m.created_at AS joined_at, i.role AS invited_as,
    n.member_count, s.created_at AS suspended_at,
    CAST(COALESCE((SELECT o.user_id FROM memberships o WHERE o.network_id = n.id AND o.role = 'owner'
        ORDER BY o.created_at, o.user_id LIMIT 1), '') AS TEXT) AS owner_id
FROM networks n
LEFT JOIN memberships m ON m.network_id = n.id AND m.user_id = @user_id
LEFT JOIN invitations i ON i.network_id = n.id AND i.user_id = @user_id
LEFT JOIN suspensions s ON s.network_id = n.id AND s.user_id = @user_id
WHERE n.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY n.created_at, n.id;

-- name: Recount :exec
UPDATE networks SET member_count = (SELECT count(*) FROM memberships m WHERE m.network_id = @id) WHERE id = @id;

-- name: InsertMembership :execrows
INSERT INTO memberships (user_id, network_id, role, prompt, auto_assign, created_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING;

-- name: SetSharing :exec
UPDATE memberships SET prompt = @prompt, auto_assign = @auto_assign WHERE user_id = @user_id AND network_id = @network_id;

-- name: SetRole :execrows
UPDATE memberships SET role = @role WHERE user_id = @user_id AND network_id = @network_id;

-- name: DeleteMembership :execrows
DELETE FROM memberships WHERE user_id = $1 AND network_id = $2;

-- name: ListMembers :many
SELECT user_id FROM memberships WHERE network_id = $1;

-- name: ListOwners :many
SELECT user_id FROM memberships WHERE network_id = $1 AND role = 'owner';

-- name: ListRoll :many
SELECT m.user_id, m.role, m.created_at, u.name, u.email, u.avatar FROM memberships m JOIN users u ON u.id = m.user_id
WHERE m.network_id = $1 ORDER BY m.created_at, u.name, m.user_id;

-- name: GetMember :one
SELECT m.user_id, m.role, m.created_at, u.name, u.email, u.avatar FROM memberships m JOIN users u ON u.id = m.user_id
WHERE m.network_id = $1 AND m.user_id = $2;

-- In the order of an index: owners, then the newest.
-- name: PageMembers :many
SELECT m.user_id, m.role, m.created_at, u.name, u.email, u.avatar, u.claimed_at FROM memberships m JOIN users u ON u.id = m.user_id
WHERE m.network_id = @network_id
  AND (lower(u.name) LIKE lower(CAST(@small AS TEXT)) ESCAPE '!'
    OR lower(u.name) LIKE lower(CAST(@titled AS TEXT)) ESCAPE '!'
    OR lower(u.name) LIKE lower(CAST(@capital AS TEXT)) ESCAPE '!'
    OR CAST(@by_address AS BOOLEAN) AND u.email LIKE CAST(@small AS TEXT) ESCAPE '!')
ORDER BY m.role DESC, m.created_at DESC, m.user_id DESC LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skip AS BIGINT);

-- name: ListNetworksOf :many
SELECT network_id FROM memberships WHERE user_id = $1;

-- name: CountOwned :one
SELECT count(*) FROM memberships WHERE user_id = $1 AND role = 'owner';

-- name: ListMemberships :many
SELECT n.id, n.title, n.prompt, m.prompt AS member_prompt, m.auto_assign
FROM memberships m JOIN networks n ON n.id = m.network_id
WHERE m.user_id = $1 ORDER BY m.created_at, n.id;

-- name: ListFellows :many
SELECT DISTINCT u.id, u.name, u.avatar FROM memberships own
JOIN memberships m ON m.network_id = own.network_id JOIN users u ON u.id = m.user_id
WHERE own.user_id = @user_id AND m.user_id <> @user_id AND (CAST(@scope AS TEXT) = '' OR own.network_id = @scope)
ORDER BY u.name, u.id;

-- name: CountShared :one
SELECT count(*) FROM memberships own JOIN memberships m ON m.network_id = own.network_id
WHERE own.user_id = @user_id AND m.user_id = @other_id AND (CAST(@scope AS TEXT) = '' OR own.network_id = @scope);

-- name: InsertInvitation :execrows
INSERT INTO invitations (user_id, network_id, role, email, invited_by, created_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING;

-- name: SetInvitedRole :execrows
UPDATE invitations SET role = @role WHERE user_id = @user_id AND network_id = @network_id;

-- name: DeleteInvitation :execrows
DELETE FROM invitations WHERE user_id = $1 AND network_id = $2;

-- name: ListInvitationsOf :many
SELECT n.id, n.title, n.prompt, i.role, i.email, i.invited_by, i.created_at, u.name AS inviter
FROM invitations i JOIN networks n ON n.id = i.network_id LEFT JOIN users u ON u.id = i.invited_by
WHERE i.user_id = $1 ORDER BY i.created_at, n.id;

-- name: ListInvitees :many
SELECT user_id, role, email, created_at FROM invitations WHERE network_id = $1 ORDER BY created_at, user_id;

-- name: GetInvitee :one
SELECT user_id, role, email, created_at FROM invitations WHERE network_id = $1 AND user_id = $2;

-- name: PageInvitees :many
SELECT i.user_id, i.role, i.email, i.created_at, u.claimed_at FROM invitations i JOIN users u ON u.id = i.user_id
WHERE i.network_id = @network_id AND i.email LIKE CAST(@small AS TEXT) ESCAPE '!'
ORDER BY i.created_at DESC, i.user_id DESC LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skip AS BIGINT);

-- name: InsertSuspension :exec
INSERT INTO suspensions (user_id, network_id, created_at) VALUES ($1, $2, $3);

-- name: DeleteSuspension :execrows
DELETE FROM suspensions WHERE user_id = $1 AND network_id = $2;

-- name: IsSuspended :one
SELECT EXISTS (SELECT 1 FROM suspensions WHERE user_id = $1 AND network_id = $2);

-- name: ListSuspensionsOf :many
SELECT n.id, n.title, s.created_at FROM suspensions s JOIN networks n ON n.id = s.network_id
WHERE s.user_id = $1 ORDER BY s.created_at, n.id;

-- name: PageSuspended :many
SELECT s.user_id, s.created_at, u.name, u.email FROM suspensions s JOIN users u ON u.id = s.user_id
WHERE s.network_id = @network_id
  AND (lower(u.name) LIKE lower(CAST(@small AS TEXT)) ESCAPE '!'
    OR lower(u.name) LIKE lower(CAST(@titled AS TEXT)) ESCAPE '!'
    OR lower(u.name) LIKE lower(CAST(@capital AS TEXT)) ESCAPE '!'
    OR u.email LIKE CAST(@small AS TEXT) ESCAPE '!')
ORDER BY s.created_at DESC, s.user_id DESC LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skip AS BIGINT);

-- name: HasEvent :one
SELECT EXISTS (SELECT 1 FROM events WHERE subject_id = $1 AND type = $2 AND detail LIKE $3);

-- name: CountInvitedBy :one
SELECT count(*) FROM invitations WHERE invited_by = $1;

-- name: SetRosterEntry :exec
INSERT INTO roster_entries (user_id, network_id, name) SELECT u.id, @network_id, u.name FROM users u WHERE u.id = @user_id
ON CONFLICT (user_id, network_id) DO UPDATE SET name = excluded.name;

-- name: ListRosterEntries :many
SELECT r.user_id, r.name, u.email, u.claimed_at, s.created_at AS suspended_at FROM roster_entries r JOIN users u ON u.id = r.user_id
LEFT JOIN suspensions s ON s.user_id = r.user_id AND s.network_id = r.network_id
WHERE r.network_id = $1 ORDER BY u.bio, r.user_id;

-- name: ListRostersOf :many
SELECT r.network_id, n.by_operator FROM roster_entries r LEFT JOIN networks n ON n.id = r.network_id WHERE r.user_id = $1;

-- name: ListUnclaimed :many
SELECT u.id, u.name, u.email FROM users u
WHERE u.claimed_at = 0
  AND (EXISTS (SELECT 1 FROM memberships m WHERE m.user_id = u.id) OR EXISTS (SELECT 1 FROM invitations i WHERE i.user_id = u.id))
ORDER BY u.name, u.id;
