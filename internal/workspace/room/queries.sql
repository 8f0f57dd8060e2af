-- name: InsertRoom :exec
INSERT INTO rooms (id, kind, parent_id, root_id, sandbox, private, title, purpose, author_id, purpose_by, introduction_id, chain_id, created_at, active_at)
VALUES (@id, @kind, @parent_id, @root_id, @sandbox, @private, @title, @purpose, @author_id, @author_id, @introduction_id, @chain_id, @now, @now);

-- name: GetRoom :one
SELECT * FROM rooms WHERE id = $1;

-- name: ListRooms :many
SELECT * FROM rooms WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) ORDER BY active_at DESC, id;

-- name: ListTree :many
SELECT * FROM rooms WHERE root_id = $1 ORDER BY created_at, id;

-- name: ByIntroduction :one
SELECT * FROM rooms WHERE introduction_id = $1 AND introduction_id <> '';

-- name: ByLink :one
SELECT * FROM rooms WHERE link_hash = @link_hash AND link_expires_at > @now;

-- name: ListAuthored :many
SELECT * FROM rooms WHERE author_id = $1 OR purpose_by = $1 ORDER BY created_at, id;

-- name: CountAuthored :one
SELECT count(*) FROM rooms WHERE author_id = $1;

-- name: UpdateRoom :exec
UPDATE rooms SET title = @title, purpose = @purpose, author_id = @author_id, purpose_by = @purpose_by, private = @private WHERE id = @id;

-- name: EraseAuthored :exec
UPDATE rooms SET title = '', author_id = '' WHERE author_id = $1;

-- name: ErasePurposes :exec
UPDATE rooms SET purpose = '', purpose_by = '' WHERE purpose_by = $1;

-- name: SetLink :exec
UPDATE rooms SET link_hash = @link_hash, link_issuer_id = @link_issuer_id, link_expires_at = @link_expires_at WHERE id = @id;

-- name: NoteMessage :one
UPDATE rooms SET last_ordinal = @ordinal, active_at = @now, hops = CASE WHEN CAST(@by_person AS BOOLEAN) THEN 0 ELSE hops + @hop END
WHERE id = @id RETURNING hops;

-- name: DeleteRoom :exec
DELETE FROM rooms WHERE id = $1;

-- name: PutMember :exec
INSERT INTO room_members (room_id, member_id, kind, added_by, joined, created_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (room_id, member_id) DO UPDATE SET joined = excluded.joined, created_at = excluded.created_at;

-- name: ListMembers :many
SELECT * FROM room_members WHERE room_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) ORDER BY created_at, member_id;

-- name: ListSeats :many
SELECT * FROM room_members WHERE member_id = $1 ORDER BY created_at, room_id;

-- name: DeleteMember :exec
DELETE FROM room_members WHERE room_id = $1 AND member_id = $2;

-- name: MarkRead :execrows
UPDATE room_members SET read_ordinal = @ordinal WHERE room_id = @room_id AND member_id = @member_id AND read_ordinal < @ordinal;

-- name: MarkMentioned :exec
UPDATE room_members SET mentioned_ordinal = @ordinal
WHERE room_id = @room_id AND member_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: CountWaiting :one
SELECT count(*) FROM room_members m JOIN rooms r ON r.id = m.room_id
WHERE m.member_id = $1 AND (NOT m.joined OR r.last_ordinal > m.read_ordinal);

-- name: Together :one
SELECT EXISTS (
    SELECT 1 FROM room_members a JOIN room_members b ON b.room_id = a.room_id
    WHERE a.member_id = @one_id AND b.member_id = @other_id AND a.joined AND b.joined);

-- name: Names :many
SELECT u.id, u.name, 'person' AS kind, '' AS owner_id FROM users u WHERE u.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
UNION ALL
SELECT a.id, a.name, 'agent', coalesce(a.owner_id, '') FROM agents a WHERE a.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
UNION ALL
SELECT r.id, r.title, r.kind, '' FROM rooms r WHERE r.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));
