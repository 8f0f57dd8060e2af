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

-- name: Enqueue :exec
INSERT INTO tasks (id, kind, subject_id, person_id, claimant_id, state, queue, barred, attempts_left, ready_at, lease_until, chain_id, event_id, created_at, updated_at)
VALUES (@id, 'queued', @subject_id, @person_id, @claimant_id, 'submitted', @queue, @barred, @attempts, @now, @lease_until, @chain_id, @event_id, @now, @now);

-- name: Take :execrows
UPDATE tasks SET state = 'working', claimant_id = @claimant_id, person_id = @person_id, generation = generation + 1, attempts_left = attempts_left - 1,
    artifact = '', lease_until = @lease_until, event_id = @event_id, updated_at = @now
WHERE id = @id AND generation = @generation AND state = 'submitted';

-- name: Renew :execrows
UPDATE tasks SET lease_until = @lease_until, attempts_left = @attempts_left WHERE id = @id AND generation = @generation AND state = 'working';

-- name: Requeue :execrows
UPDATE tasks SET state = 'submitted', artifact = @artifact, barred = @barred, attempts_left = @attempts_left, ready_at = @ready_at, lease_until = @lease_until, updated_at = @now
WHERE id = @id AND generation = @generation AND state = 'working';

-- name: End :execrows
UPDATE tasks SET state = @state, artifact = @artifact, receipt_id = @receipt_id, lease_until = 0, updated_at = @now
WHERE id = @id AND generation = @generation AND state IN ('submitted', 'working');

-- name: CancelAbout :exec
UPDATE tasks SET state = 'canceled', lease_until = 0, updated_at = @now WHERE subject_id = @subject_id AND state IN ('submitted', 'working');

-- name: DisownQueued :exec
UPDATE tasks SET artifact = '', person_id = '' WHERE person_id = $1 AND queue <> '';

-- name: EraseArtifacts :exec
UPDATE tasks SET artifact = '' WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));
