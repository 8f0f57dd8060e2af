-- name: Insert :exec
INSERT INTO direct_conversations (id, first_id, second_id, network_id, created_at) VALUES ($1, $2, $3, $4, $5);

-- name: ListOf :many
SELECT * FROM direct_conversations
WHERE first_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
   OR second_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)));

-- name: EraseMessagesOf :exec
UPDATE messages SET sender_id = '', parts = '[]' WHERE conversation_id = @id AND sender_id IN (@person_id, @agent_id);

-- name: DeleteMember :exec
DELETE FROM conversation_members WHERE conversation_id = $1 AND actor_id = $2;

-- name: CountUnread :many
SELECT d.id, d.network_id, (
    SELECT count(*) FROM messages m
    WHERE m.conversation_id = d.id AND m.ordinal > c.read_ordinal AND m.sender_id NOT IN (@person_id, @agent_id, '')
) AS unread
FROM direct_conversations d
JOIN conversation_members c ON c.conversation_id = d.id AND c.actor_id = @person_id
WHERE d.first_id = @person_id OR d.second_id = @person_id;
