-- name: InsertTask :exec
INSERT INTO tasks (id, kind, subject_id, person_id, state, chain_id, event_id, created_at, updated_at)
VALUES (@id, @kind, @subject_id, @person_id, 'submitted', @chain_id, @event_id, @now, @now);

-- name: DeleteTasksOf :exec
DELETE FROM tasks WHERE person_id = $1;

-- name: GetTask :one
SELECT * FROM tasks WHERE id = $1;

-- name: ClaimTask :one
UPDATE tasks
SET state = 'working', claimant_id = @claimant_id, generation = generation + 1, lease_until = @lease_until, updated_at = @now
WHERE id = @id AND person_id = @person_id
  AND (state = 'submitted' OR (state = 'working' AND lease_until <= @now))
RETURNING subject_id, generation, chain_id, event_id;

-- name: CompleteTask :execrows
UPDATE tasks SET state = 'completed', artifact = @artifact, receipt_id = @receipt_id, updated_at = @now
WHERE id = @id AND state = 'working' AND claimant_id = @claimant_id AND generation = @generation;

-- name: EndLease :exec
UPDATE tasks SET lease_until = 0 WHERE id = @id AND person_id = @person_id AND state = 'working';

-- name: CancelTask :execrows
UPDATE tasks SET state = 'canceled', updated_at = @now WHERE id = @id AND state IN ('submitted', 'working');

-- name: DeleteTasksAbout :exec
DELETE FROM tasks WHERE subject_id IN (SELECT value FROM json_each(CAST(@subjects AS TEXT)));
