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

-- name: GetUser :one
SELECT * FROM users WHERE id = $1;

-- name: LockUser :one
UPDATE users SET updated_at = updated_at WHERE id = $1 RETURNING *;

-- name: SetDetails :exec
UPDATE users SET timezone = @timezone, avatar = @avatar, socials = @socials,
    connection_updates = @connection_updates, weekly_newsletter = @weekly_newsletter, updated_at = @now
WHERE id = @id;

-- name: ClaimUser :execrows
UPDATE users SET password_hash = @password_hash, claimed_at = @now, vouched = @vouched, address_status = @address_status
WHERE id = @id AND claimed_at = 0;

-- name: SwapPassword :execrows
UPDATE users SET password_hash = @new_hash WHERE id = @id AND password_hash = @old_hash;

-- name: ConfirmProfile :exec
UPDATE users SET profile_confirmed_at = @now WHERE id = @id AND profile_confirmed_at = 0;

-- name: CompleteOnboarding :exec
UPDATE users SET onboarded_at = @now WHERE id = @id AND onboarded_at = 0;

-- name: CountOtherClaimed :one
SELECT COUNT(*) FROM users WHERE id <> $1 AND claimed_at <> 0;

-- name: DeleteUser :exec
DELETE FROM users WHERE id = $1;

-- name: SetLink :exec
INSERT INTO sign_in_links (user_id, network_id, hash, issuer_id, expires_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (user_id, network_id) DO UPDATE SET hash = excluded.hash, issuer_id = excluded.issuer_id, expires_at = excluded.expires_at;

-- name: FindLink :one
SELECT user_id, network_id, issuer_id FROM sign_in_links WHERE hash = @hash AND expires_at > @now;

-- name: DeleteLinks :exec
DELETE FROM sign_in_links WHERE user_id = $1;

-- name: SetAddress :exec
UPDATE users SET email = @email, vouched = FALSE, address_status = @address_status, updated_at = @now WHERE id = @id;

-- name: Vouch :exec
UPDATE users SET vouched = TRUE, address_status = @address_status, updated_at = @now WHERE id = @id;

-- name: AnyUser :one
SELECT EXISTS (SELECT 1 FROM users);

-- name: InsertAvatar :exec
INSERT INTO avatars (path, user_id, erase_at) VALUES ($1, $2, $3);

-- name: KeepAvatar :execrows
UPDATE avatars SET erase_at = 0 WHERE path = @path AND user_id = @user_id AND (erase_at = 0 OR erase_at > @now);

-- name: DropOtherAvatars :exec
UPDATE avatars SET erase_at = @now, user_id = NULL WHERE user_id = @user_id AND erase_at = 0 AND path <> @path;

-- name: AvatarInUse :one
SELECT EXISTS (SELECT 1 FROM avatars WHERE path = $1 AND erase_at = 0);

-- name: ListAvatarsDue :many
SELECT path FROM avatars WHERE erase_at > 0 AND erase_at <= $1 LIMIT 100;

-- name: DeleteAvatar :exec
DELETE FROM avatars WHERE path = $1;
