-- name: InsertConversation :exec
INSERT INTO conversations (id, kind, created_at) VALUES ($1, $2, $3);

-- name: InsertMember :exec
INSERT INTO conversation_members (conversation_id, actor_id) VALUES ($1, $2);

-- name: NextOrdinal :one
UPDATE conversations SET message_count = message_count + 1
WHERE id = @id
  AND (CAST(@anyone AS BOOLEAN) OR EXISTS (SELECT 1 FROM conversation_members WHERE conversation_id = @id AND actor_id = @actor_id))
RETURNING message_count;

-- name: InsertMessage :exec
INSERT INTO messages (conversation_id, ordinal, id, sender_id, author_id, parts, salt, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: ListMessages :many
SELECT m.* FROM messages m
WHERE m.conversation_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
  AND (CAST(@everything AS BOOLEAN) OR EXISTS (
    SELECT 1 FROM conversation_members c WHERE c.conversation_id = m.conversation_id AND c.actor_id = @actor_id))
ORDER BY m.conversation_id, m.ordinal;

-- name: GetMessage :one
SELECT * FROM messages WHERE conversation_id = $1 AND id = $2;

-- name: ListBefore :many
SELECT * FROM messages WHERE conversation_id = $1 AND ordinal < $2 ORDER BY ordinal DESC LIMIT $3;

-- name: ListSince :many
SELECT m.* FROM messages m
WHERE m.conversation_id = @conversation_id
  AND m.ordinal >= coalesce((SELECT f.ordinal FROM messages f WHERE f.conversation_id = @conversation_id AND f.id = @first_id), 0)
ORDER BY m.ordinal;

-- name: ListBetween :many
SELECT * FROM messages WHERE conversation_id = @conversation_id AND ordinal >= @first AND ordinal <= @last ORDER BY ordinal;

-- name: EraseConversation :exec
DELETE FROM conversations WHERE id = $1;

-- name: MarkRead :execrows
UPDATE conversation_members SET read_ordinal = @ordinal
WHERE conversation_id = @id AND actor_id = @actor_id AND read_ordinal < @ordinal;

-- name: GetText :one
SELECT salt, parts FROM messages WHERE conversation_id = $1 AND ordinal = $2 AND id = $3;

-- name: ListWritten :many
SELECT * FROM messages WHERE author_id = $1 AND author_id <> '' ORDER BY conversation_id, ordinal;

-- name: EraseWritten :exec
UPDATE messages SET parts = '[]', salt = '', author_id = '' WHERE author_id = $1 AND author_id <> '';

-- name: EraseMessages :exec
UPDATE messages SET parts = '[]', salt = '' WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));
