-- name: InsertTask :one
INSERT INTO bureau_tasks (id, bureau_id, number, message_id, delivery_id, generation, memory, chain_id, event_id, created_at, state)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING *;

-- name: LastNumber :one
SELECT CAST(coalesce(max(number), 0) AS BIGINT) FROM bureau_tasks WHERE bureau_id = $1;

-- name: GetTask :one
SELECT * FROM bureau_tasks WHERE bureau_id = $1 AND number = $2;

-- name: SaveTask :exec
UPDATE bureau_tasks SET state = $2, split = $3, split_event_id = $4, proposer_id = $5, answerer_id = $6, plan_id = $7, result_id = $8 WHERE id = $1;

-- name: ListTasks :many
SELECT * FROM bureau_tasks
WHERE bureau_id = @bureau_id AND number < @before AND (CAST(@closed AS BOOLEAN) OR state IN ('new', 'proposed', 'running'))
ORDER BY number DESC LIMIT @most;

-- name: TasksOfMessage :many
SELECT * FROM bureau_tasks WHERE message_id = $1 ORDER BY bureau_id, number;

-- name: TasksOfSubtask :many
SELECT t.* FROM bureau_tasks t JOIN bureau_subtasks s ON s.task_id = t.id WHERE s.message_id = $1;

-- name: ListSubtasks :many
SELECT * FROM bureau_subtasks WHERE task_id = $1 ORDER BY number;

-- name: PutSubtask :exec
INSERT INTO bureau_subtasks (task_id, number, text, person_id, assignee_id, role, message_id, dropped) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (task_id, number) DO UPDATE SET assignee_id = excluded.assignee_id, role = excluded.role, message_id = excluded.message_id, dropped = excluded.dropped;

-- name: DeleteSubtasks :exec
DELETE FROM bureau_subtasks WHERE task_id = $1;

-- name: Agree :execrows
INSERT INTO bureau_agreements (task_id, person_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: ListAgreed :many
SELECT person_id FROM bureau_agreements WHERE task_id = $1;

-- name: DeleteAgreements :exec
DELETE FROM bureau_agreements WHERE task_id = $1;

-- name: NoteCopy :exec
INSERT INTO bureau_copies (person_id, copy_id)
SELECT u.id, CAST(@copy_id AS TEXT) FROM users u WHERE u.id IN (SELECT value FROM json_each(CAST(@person_ids AS TEXT))) ON CONFLICT DO NOTHING;

-- name: AuthorsOfMessage :many
SELECT c.person_id FROM bureau_copies c WHERE c.copy_id = $1
UNION SELECT m.author_id FROM bus_messages m WHERE m.id = $1 AND m.author_id <> '';

-- name: MentionsInReply :many
SELECT id FROM bus_messages WHERE place_id = $1 AND created_at = $2 AND cause_id = $3 AND type = 'chat.mention';

-- name: AuthorOfResult :one
SELECT person_id FROM tasks WHERE id = $1;

-- name: CopiesOf :many
SELECT copy_id FROM bureau_copies WHERE person_id = $1;

-- name: SubtasksBy :many
SELECT t.bureau_id, t.number, s.text FROM bureau_subtasks s JOIN bureau_tasks t ON t.id = s.task_id WHERE s.person_id = $1 ORDER BY t.created_at, t.id, s.number;

-- name: EraseSubtasks :exec
UPDATE bureau_subtasks SET text = '', person_id = '' WHERE person_id = $1;

-- name: AnsweredBy :many
SELECT * FROM bureau_tasks WHERE answerer_id = $1 ORDER BY created_at;

-- name: ForgetAnswerer :exec
UPDATE bureau_tasks SET answerer_id = '' WHERE answerer_id = $1;

-- name: AgreedBy :many
SELECT t.bureau_id, t.number FROM bureau_agreements a JOIN bureau_tasks t ON t.id = a.task_id WHERE a.person_id = $1 ORDER BY t.created_at;
