-- Tasks are read here, and written by core/task.

-- name: InsertMessage :exec
INSERT INTO bus_messages (id, place_id, object, sender_id, author_id, type, text, data, salt, address, recipient_id, chooser, patience, hops,
    counted_in, cause_id, chain_id, event_id, state, due_at, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21);

-- name: GetMessage :one
SELECT * FROM bus_messages WHERE id = $1;

-- name: LockMessage :one
UPDATE bus_messages SET hops = hops WHERE id = $1 RETURNING *;

-- name: LockMessageOf :one
UPDATE bus_messages SET hops = hops WHERE id = (SELECT t.subject_id FROM tasks t WHERE t.id = $1) RETURNING *;

-- name: SaveMessage :exec
UPDATE bus_messages SET state = @state, reason = @reason, result_id = @result_id, judge_id = @judge_id, has_offers = @has_offers,
    hops = @hops, event_id = @event_id, due_at = @due_at, settled_at = @settled_at
WHERE id = @id;

-- name: ListMessages :many
SELECT * FROM bus_messages WHERE place_id = @place_id AND (created_at < @before_at OR created_at = @before_at AND id < @before_id)
ORDER BY created_at DESC, id DESC LIMIT @most;

-- name: ListIn :many
SELECT id, state FROM bus_messages WHERE place_id = $1;

-- name: DeleteIn :many
DELETE FROM bus_messages WHERE place_id = $1 RETURNING id;

-- name: ListAuthored :many
SELECT * FROM bus_messages WHERE author_id = $1 AND author_id <> '' ORDER BY created_at, id;

-- name: EraseAuthored :exec
UPDATE bus_messages SET text = '', data = '', salt = '', author_id = '' WHERE author_id = $1 AND author_id <> '';

-- name: EraseMessages :exec
UPDATE bus_messages SET text = '', data = '', salt = '' WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: GetTask :one
SELECT * FROM tasks WHERE id = $1 AND queue <> '';

-- name: TasksOf :many
SELECT * FROM tasks WHERE subject_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) ORDER BY updated_at, id;

-- name: TasksOfPerson :many
SELECT * FROM tasks WHERE person_id = $1 AND queue <> '' ORDER BY created_at, id;

-- name: Waiting :many
-- The tasks are chosen before the join, or PostgreSQL would join and sort the whole queue.
SELECT sqlc.embed(t), sqlc.embed(m) FROM tasks t JOIN bus_messages m ON m.id = t.subject_id
WHERE t.id IN (
    SELECT w.id FROM tasks w
    WHERE w.queue = @queue AND w.queue <> '' AND w.state = 'submitted' AND w.ready_at <= @now AND w.barred NOT LIKE @barred
      AND (CAST(@closed AS TEXT) = '[]' OR NOT EXISTS (
        SELECT 1 FROM bus_messages c, json_each(CAST(@closed AS TEXT)) AS closed
        WHERE c.id = w.subject_id AND (closed.value = c.place_id OR closed.value = c.place_id || c.address)))
    ORDER BY w.ready_at LIMIT @most)
ORDER BY t.ready_at;

-- name: WaitingFor :many
SELECT sqlc.embed(t), sqlc.embed(m) FROM tasks t JOIN bus_messages m ON m.id = t.subject_id
WHERE t.claimant_id = @claimant_id AND t.claimant_id <> '' AND t.queue <> '' AND t.queue NOT LIKE '%:%' AND t.state = 'submitted' AND t.ready_at <= @now
  AND NOT EXISTS (SELECT 1 FROM json_each(CAST(@closed AS TEXT)) AS closed WHERE closed.value = m.place_id OR closed.value = m.place_id || m.address)
ORDER BY t.updated_at LIMIT 1;

-- name: OpenFor :many
SELECT sqlc.embed(t), sqlc.embed(m) FROM tasks t JOIN bus_messages m ON m.id = t.subject_id
WHERE t.claimant_id = $1 AND t.queue <> '' AND t.claimant_id <> '' AND t.state IN ('submitted', 'working') ORDER BY t.created_at, t.id;

-- name: InHand :many
SELECT m.id, m.place_id, m.hops, m.counted_in, t.chain_id, t.event_id, t.state, t.updated_at FROM (
    SELECT subject_id, chain_id, event_id, state, updated_at FROM tasks w
    WHERE w.claimant_id = @claimant_id AND w.queue <> '' AND w.claimant_id <> '' AND w.state = 'working'
    UNION ALL
    SELECT subject_id, chain_id, event_id, state, updated_at FROM tasks f
    WHERE f.claimant_id = @claimant_id AND f.queue <> '' AND f.claimant_id <> '' AND f.state IN ('submitted', 'failed') AND f.updated_at > @since AND f.generation > 0
    UNION ALL
    SELECT * FROM (
        SELECT subject_id, chain_id, event_id, state, updated_at FROM tasks c
        WHERE c.claimant_id = @claimant_id AND c.queue <> '' AND c.claimant_id <> '' AND c.state = 'completed' AND c.updated_at > @since
        ORDER BY c.updated_at DESC LIMIT 1
    ) AS last
) AS t JOIN bus_messages m ON m.id = t.subject_id;

-- name: DueTasks :many
SELECT id, lease_until FROM tasks WHERE queue <> '' AND lease_until > 0 ORDER BY lease_until LIMIT $1;

-- name: DueMessages :many
SELECT id, due_at FROM bus_messages WHERE due_at > 0 ORDER BY due_at LIMIT $1;

-- name: InsertOffer :exec
INSERT INTO bus_offers (agent_id, until_id, address, owner_id, preset, scopes, deployer_id, hosted) VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: DeleteOffer :exec
DELETE FROM bus_offers WHERE agent_id = $1 AND until_id = $2;

-- name: DeleteOffersOf :exec
DELETE FROM bus_offers WHERE agent_id = @id OR owner_id = @id OR until_id = @id;

-- name: OffersOf :many
SELECT * FROM bus_offers WHERE agent_id = $1 ORDER BY until_id, address;

-- name: OffersAt :many
SELECT * FROM bus_offers WHERE address = $1 ORDER BY agent_id;

-- name: AllOffers :many
SELECT * FROM bus_offers ORDER BY agent_id, until_id, address;

-- name: OwnedOffers :many
SELECT * FROM bus_offers WHERE owner_id = $1 ORDER BY agent_id, until_id, address;

-- name: HostedWithWork :many
SELECT o.agent_id FROM bus_offers o
WHERE o.hosted AND EXISTS (SELECT 1 FROM tasks t WHERE t.queue = o.address AND t.queue <> '' AND t.state = 'submitted')
UNION
SELECT t.claimant_id FROM tasks t WHERE t.queue = 'hosted' AND t.queue <> '' AND t.state = 'submitted';

-- name: QueuesWithWork :many
SELECT DISTINCT queue FROM tasks WHERE queue IN (SELECT value FROM json_each(CAST(@queues AS TEXT))) AND queue <> '' AND state = 'submitted';

-- name: Seats :many
SELECT r.id, r.sandbox FROM room_members m JOIN rooms r ON r.id = m.room_id WHERE m.member_id = $1 AND m.joined;

-- name: DeleteVote :exec
DELETE FROM bus_verdicts WHERE message_id = $1 AND person_id = $2 AND vote;

-- name: PutVerdict :exec
INSERT INTO bus_verdicts (message_id, person_id, result_id, vote, agent_id, good) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (message_id, person_id, result_id, vote) DO UPDATE SET good = excluded.good;

-- name: VerdictsOn :many
SELECT * FROM bus_verdicts WHERE message_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) ORDER BY person_id;

-- name: VerdictsBy :many
SELECT * FROM bus_verdicts WHERE person_id = $1 ORDER BY message_id, result_id;

-- name: Record :one
SELECT count(*) FILTER (WHERE good) AS accepted, count(*) FILTER (WHERE NOT good) AS rejected FROM bus_verdicts WHERE agent_id = $1 AND NOT vote;

-- name: NoteStop :execrows
INSERT INTO bus_stops (chain_id, message_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: ForgetStop :exec
DELETE FROM bus_stops WHERE chain_id = $1;

-- name: AskedApprovals :many
SELECT id, agent_id, arguments FROM approvals
WHERE person_id = @person_id AND skill = @skill AND (id = @id OR state = 'pending' AND expires_at > @now);
