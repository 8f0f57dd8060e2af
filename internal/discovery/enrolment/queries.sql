-- name: InsertUpload :exec
INSERT INTO roster_uploads (id, network_id, user_id, ordinal, stage, detail, created_at, content)
VALUES ($1, $2, $3, $4, 'checking', $5, $6, $7);

-- name: LatestUpload :one
SELECT id, ordinal, stage, people, detail, created_at FROM roster_uploads WHERE network_id = $1 ORDER BY ordinal DESC LIMIT 1;

-- name: GetUpload :one
SELECT * FROM roster_uploads WHERE id = $1;

-- name: MoveUpload :execrows
UPDATE roster_uploads SET stage = @next, people = @people, detail = @detail, user_id = @user_id, created_at = @created_at
WHERE id = @id AND stage = @stage;

-- name: FinishUpload :exec
UPDATE roster_uploads SET stage = 'done' WHERE id = $1 AND stage = 'matching';

-- name: EraseSheet :exec
UPDATE roster_uploads SET content = NULL WHERE id = $1;

-- name: DeleteUnconfirmed :exec
DELETE FROM roster_uploads WHERE network_id = $1 AND stage = 'checking';

-- name: Usage :one
SELECT count(content) AS sheets, CAST(COALESCE(sum(people), 0) AS BIGINT) AS people FROM roster_uploads WHERE user_id = $1;

-- name: DeleteOld :exec
DELETE FROM roster_uploads WHERE created_at <= $1;

-- name: EraseOrphans :exec
UPDATE roster_uploads SET content = NULL, detail = '{}', stage = 'failed' WHERE network_id IS NULL AND detail <> '{}';

-- name: ListOwnUploads :many
SELECT network_id, stage, people, created_at FROM roster_uploads WHERE user_id = $1 ORDER BY created_at;

-- name: CountSearched :one
SELECT count(*) FROM indexed_members WHERE network_id = $1 AND searched;
