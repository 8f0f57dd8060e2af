-- name: InsertApproval :exec
INSERT INTO approvals (id, person_id, agent_id, skill, arguments, suggestion, state, expires_at, created_at)
VALUES ($1, $2, $3, $4, $5, $6, 'pending', $7, $8);

-- name: ListPending :many
SELECT * FROM approvals WHERE person_id = @person_id AND state = 'pending' AND expires_at > @now ORDER BY created_at, id;

-- name: ListAll :many
SELECT * FROM approvals WHERE person_id = $1 ORDER BY created_at, id;

-- name: GetApproval :one
SELECT * FROM approvals WHERE id = $1 AND person_id = $2;

-- name: Settle :execrows
UPDATE approvals SET state = @state WHERE id = @id AND state = 'pending' AND expires_at > @now;

-- name: SetProof :execrows
UPDATE approvals SET proof_hash = @proof_hash, proof_expires_at = @proof_expires_at WHERE id = @id AND state = 'pending';

-- name: Lapse :execrows
UPDATE approvals SET state = 'lapsed', expires_at = @now WHERE id = @id AND state = 'pending';

-- name: FindApproval :one
SELECT * FROM approvals WHERE id = $1;
