-- name: ListMemories :many
SELECT id, position, text, model, vector, updated_at FROM memories WHERE user_id = @person ORDER BY position DESC;

-- name: AddMemory :exec
INSERT INTO memories (id, user_id, position, text, model, vector, updated_at)
VALUES (@id, @person, @position, @text, @model, @vector, @now);

-- name: EditMemory :exec
UPDATE memories SET text = @text, model = @model, vector = @vector, updated_at = @now WHERE id = @id AND user_id = @person;

-- name: RemoveMemory :exec
DELETE FROM memories WHERE id = @id AND user_id = @person;

-- name: RemoveMemories :exec
DELETE FROM memories WHERE user_id = @person;

-- Two ranges can use the index, and <> cannot.
-- name: ListStale :many
SELECT id, text FROM memories WHERE model < @model OR model > @model LIMIT 500;

-- name: SetVector :exec
UPDATE memories SET model = @model, vector = @vector WHERE id = @id AND text = @text;
