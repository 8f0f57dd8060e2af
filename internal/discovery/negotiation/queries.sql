-- name: InsertNegotiation :exec
INSERT INTO negotiations (id, opportunity_id, created_at) VALUES ($1, $2, $3);

-- name: Finish :exec
UPDATE negotiations SET outcome = @outcome, ended_by = @ended_by, reasoning = @reasoning, finished_at = @now WHERE id = @id;

-- name: Abandon :many
UPDATE negotiations SET outcome = 'expired', finished_at = @now WHERE opportunity_id = @opportunity_id AND outcome = ''
RETURNING id;

-- name: ListUnfinished :many
SELECT id, opportunity_id FROM negotiations
WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND outcome = '';

-- name: ListByOpportunity :many
SELECT id, opportunity_id FROM negotiations
WHERE opportunity_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY created_at;

-- name: GetNegotiation :one
SELECT * FROM negotiations WHERE id = $1;

-- The counterparty knows of a negotiation only once something has been sent.
-- name: ListKnownTo :many
SELECT n.* FROM opportunities o
JOIN negotiations n ON n.opportunity_id = o.id
JOIN conversations c ON c.id = n.id
WHERE (o.seeker_id = @person_id OR (o.provider_id = @person_id AND c.message_count > 0))
  AND (CAST(@id AS TEXT) = '' OR n.id = @id)
ORDER BY n.created_at DESC, n.id;

-- name: DeleteSeatedBy :many
DELETE FROM conversations
WHERE kind = 'negotiation' AND id IN (SELECT conversation_id FROM conversation_members WHERE actor_id = $1)
RETURNING id;

-- The built-in agent may consult on a turn that it took over, whose row is there already.
-- name: Park :exec
INSERT INTO outside_turns (task_id, negotiation_id, ordinal, number, person_id, network_id, state, deadline, created_at)
VALUES (@task_id, @negotiation_id, (SELECT count(*) FROM outside_turns t WHERE t.negotiation_id = @negotiation_id),
    @number, @person_id, @network_id, 'parked', @deadline, @now)
ON CONFLICT (task_id) DO NOTHING;

-- name: SaveTurn :exec
UPDATE outside_turns
SET state = @state, agent_id = @agent_id, generation = @generation, deadline = @deadline,
    reasoning = @reasoning, own_role = @own_role, other_role = @other_role, question_id = @question_id
WHERE task_id = @task_id;

-- name: GetTurn :one
SELECT * FROM outside_turns WHERE task_id = $1;

-- name: ListTurns :many
SELECT * FROM outside_turns
WHERE negotiation_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY ordinal;

-- name: ListWaiting :many
SELECT * FROM outside_turns WHERE state IN ('parked', 'claimed');

-- name: ListWaitingFor :many
SELECT * FROM outside_turns WHERE state IN ('parked', 'claimed') AND person_id = $1 ORDER BY created_at, task_id;

-- name: ListConsulting :many
SELECT * FROM outside_turns WHERE state = 'consulting' AND person_id = $1;

-- name: CountRuns :one
SELECT count(*) FROM negotiation_runs WHERE agent_id = $1 AND run_id = $2;

-- name: SaveRun :exec
INSERT INTO negotiation_runs (agent_id, run_id, capability_hash, task_id) VALUES ($1, $2, $3, $4)
ON CONFLICT (agent_id, run_id) DO UPDATE SET capability_hash = excluded.capability_hash;

-- name: ListRuns :many
SELECT r.* FROM outside_turns t JOIN negotiation_runs r ON r.task_id = t.task_id
WHERE t.negotiation_id = @negotiation_id AND r.agent_id = @agent_id AND r.capability_hash = @capability_hash;

-- name: ListNeedlessQuestions :many
SELECT t.question_id FROM outside_turns t JOIN negotiations n ON n.id = t.negotiation_id
WHERE t.state = 'consulting' AND n.outcome <> '';

-- name: InsertModelTurn :exec
INSERT INTO model_turns (negotiation_id, number, person_id, reasoning, own_role, other_role) VALUES ($1, $2, $3, $4, $5, $6);

-- name: ListModelTurns :many
SELECT * FROM model_turns WHERE negotiation_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: ListClaimed :many
SELECT id FROM users WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND claimed_at <> 0;

-- name: ListFollowedUp :many
SELECT source_id, free_text FROM questions
WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND state = 'answered' AND kind = 'follow_up' AND free_text <> ''
ORDER BY settled_at;

-- name: PostponeCard :exec
INSERT INTO cards_due (opportunity_id, created_at, due_at) VALUES (@opportunity_id, @now, @due_at)
ON CONFLICT (opportunity_id) DO UPDATE SET created_at = excluded.created_at, due_at = excluded.due_at;

-- name: AnyCardDue :many
SELECT due_at FROM cards_due WHERE due_at <= $1 LIMIT 1;

-- name: TakeCardsDue :many
UPDATE cards_due SET due_at = 2 * CAST(@now AS BIGINT) - created_at + CAST(@rest AS BIGINT) WHERE due_at <= @now
RETURNING opportunity_id;

-- name: DeleteCardDue :exec
DELETE FROM cards_due WHERE opportunity_id = $1;

-- name: ReplaceCard :exec
UPDATE opportunities SET reason = @reason WHERE id = @id AND status = 'pending' AND agreed_at = @agreed_at;

-- name: BlankCards :many
UPDATE opportunities SET reason = @reason
WHERE (seeker_id = @user_id OR provider_id = @user_id) AND agreed_at > 0 AND status <> 'accepted' AND reason <> ''
RETURNING id;
