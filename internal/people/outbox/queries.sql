-- name: InsertMail :execrows
INSERT INTO mails (id, kind, user_id, network_id, subject_id, sender_id, once, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (once) DO NOTHING;

-- name: Take :one
UPDATE mails SET state = 'sending', attempts = attempts + 1, due_at = @lease
WHERE id = @id AND state = 'waiting' AND due_at <= @now RETURNING *;

-- name: Seal :exec
UPDATE mails SET sealed = @sealed, written_at = @now WHERE id = @id;

-- name: Postpone :exec
UPDATE mails SET state = 'waiting', problem = @problem, due_at = @due_at WHERE id = @id AND attempts = @attempts AND state = 'sending';

-- name: Finish :exec
UPDATE mails SET state = @state, problem = @problem, sealed = '', due_at = 0 WHERE id = @id;

-- name: AnyDue :one
SELECT EXISTS (SELECT 1 FROM mails WHERE due_at > 0 AND due_at <= $1);

-- name: TakeDue :many
UPDATE mails SET due_at = 0 WHERE due_at > 0 AND due_at <= $1 RETURNING id, kind, state, attempts;

-- name: CountTo :one
SELECT count(*) FROM mails WHERE user_id = @user_id AND kind = @kind AND network_id = @network_id AND created_at > @since;

-- name: ListReaching :many
SELECT DISTINCT network_id FROM mails WHERE user_id = $1 AND kind = $2 AND state IN ('sent', 'unknown');

-- name: ListTo :many
SELECT kind, state, created_at FROM mails WHERE user_id = $1 AND state <> 'skipped' ORDER BY created_at, id;

-- name: CountStates :many
SELECT state, count(*) AS mails FROM mails GROUP BY state;

-- name: ListNotable :many
SELECT m.kind, m.state, m.attempts, m.problem, m.created_at, u.email FROM mails m JOIN users u ON u.id = m.user_id
WHERE m.problem <> '' OR m.kind = 'test' ORDER BY m.created_at DESC, m.id LIMIT 50;

-- name: RefusesInvitations :one
SELECT EXISTS (SELECT 1 FROM invitation_refusals WHERE user_id = $1);

-- name: RefuseInvitations :exec
INSERT INTO invitation_refusals (user_id) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: AllowInvitations :exec
DELETE FROM invitation_refusals WHERE user_id = $1;
