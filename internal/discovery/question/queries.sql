-- name: InsertQuestion :exec
INSERT INTO questions (id, user_id, kind, intent_id, source_id, network_id, title, prompt, options, state, created_at, expires_at, fingerprint)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'pending', $10, $11, $12);

-- name: GetQuestion :one
SELECT * FROM questions WHERE id = $1;

-- name: ListOf :many
SELECT * FROM questions WHERE user_id = @user_id AND (state = @state OR @state = '') ORDER BY created_at, id;

-- name: ListAbout :many
SELECT * FROM questions WHERE user_id = $1 AND kind = $2 AND source_id = $3 ORDER BY created_at, id;

-- name: CountOpen :one
SELECT COUNT(*) FROM questions WHERE user_id = @user_id AND intent_id = @intent_id AND state = 'pending' AND expires_at + 0 > @now;

-- name: ListDue :many
SELECT id FROM questions WHERE state = 'pending' AND expires_at <= $1 LIMIT 500;

-- name: Settle :execrows
UPDATE questions SET state = @state, selected = @selected, free_text = @free_text, settled_at = @now
WHERE id = @id AND state = 'pending';

-- name: CountWaiting :one
SELECT CAST(
    (SELECT COUNT(*) FROM questions q WHERE q.user_id = @person AND q.state = 'pending' AND q.expires_at + 0 > @now) -- + 0 keeps to the person's index
  + (SELECT COUNT(*) FROM approvals a WHERE a.person_id = @person AND a.state = 'pending' AND a.expires_at > @now)
  + (SELECT COUNT(*) FROM invitations i WHERE i.user_id = @person) AS BIGINT);
