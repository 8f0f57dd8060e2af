-- name: InsertBlock :exec
INSERT INTO blocks (blocker_id, blocked_id, created_at)
SELECT @blocker_id, u.id, @now FROM users u WHERE u.id = @blocked_id
ON CONFLICT DO NOTHING;

-- name: DeleteBlock :execrows
DELETE FROM blocks WHERE blocker_id = $1 AND blocked_id = $2;

-- name: HasBlocked :one
SELECT EXISTS (SELECT 1 FROM blocks WHERE blocker_id = $1 AND blocked_id = $2);

-- name: ListBlocked :many
SELECT u.id, u.name, u.avatar, b.created_at FROM blocks b JOIN users u ON u.id = b.blocked_id
WHERE b.blocker_id = $1 ORDER BY b.created_at DESC, u.id;

-- name: ListAround :many
SELECT blocker_id, blocked_id FROM blocks
WHERE blocker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
   OR blocked_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)));

-- name: ListShared :many
SELECT n.id, n.title, theirs.role AS their_role FROM memberships mine
JOIN memberships theirs ON theirs.network_id = mine.network_id AND theirs.user_id = @other_id
JOIN networks n ON n.id = mine.network_id
WHERE mine.user_id = @user_id ORDER BY mine.created_at, n.id;

-- name: InsertReport :exec
INSERT INTO reports (id, network_id, reporter_id, reported_id, about_owner, text, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: GetReport :one
SELECT * FROM routed_reports WHERE id = $1;

-- name: ListFiledBy :many
SELECT * FROM routed_reports WHERE reporter_id = $1 ORDER BY created_at, id;

-- An empty network_id asks for what falls to the admins.
-- name: ListReports :many
SELECT * FROM routed_reports
WHERE reported_id <> @reader_id AND (resolved_at > 0) = CAST(@resolved AS BOOLEAN)
  AND CASE WHEN CAST(@network_id AS TEXT) = '' THEN above_owners OR ownerless ELSE network_id = @network_id AND NOT above_owners END
ORDER BY created_at DESC, id LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skipped AS BIGINT);

-- name: CountReports :one
SELECT count(*) FROM routed_reports
WHERE reported_id <> @reader_id AND (resolved_at > 0) = CAST(@resolved AS BOOLEAN)
  AND CASE WHEN CAST(@network_id AS TEXT) = '' THEN above_owners OR ownerless ELSE network_id = @network_id AND NOT above_owners END;

-- name: Resolve :execrows
UPDATE reports SET resolved_at = @now WHERE id = @id AND resolved_at = 0;
