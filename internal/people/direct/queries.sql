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
