-- name: ListAssertions :many
SELECT user_id, text FROM premises
WHERE status = 'active' AND user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY user_id, ordinal;

-- name: ListPremises :many
SELECT * FROM premises WHERE user_id = $1 ORDER BY ordinal;

-- name: SavePremise :exec
INSERT INTO premises (id, user_id, ordinal, text, tier, status, source, volatile, private, analysis, valid_from, valid_until, created_at, updated_at)
VALUES (@id, @user_id, @ordinal, @text, @tier, @status, @source, @volatile, @private, @analysis, @valid_from, @valid_until, @now, @now)
ON CONFLICT (id) DO UPDATE SET text = excluded.text, status = excluded.status, volatile = excluded.volatile, private = excluded.private,
    analysis = excluded.analysis, valid_from = excluded.valid_from, valid_until = excluded.valid_until, updated_at = excluded.updated_at;

-- name: ListWithPremises :many
SELECT DISTINCT user_id FROM premises WHERE user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: ListDue :many
SELECT DISTINCT user_id FROM premises
WHERE status IN ('active', 'scheduled') AND valid_until > 0 AND valid_until <= @now OR status = 'scheduled' AND valid_from <= @now;

-- name: InsertRun :exec
INSERT INTO enrichment_runs (id, user_id, scope, status, title, request, draft, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: CountUnfinished :one
SELECT COUNT(*) FROM enrichment_runs WHERE user_id = $1 AND status IN ('queued', 'running');

-- name: StartRun :exec
UPDATE enrichment_runs SET status = 'running' WHERE id = $1 AND status = 'queued';

-- name: EndRun :execrows
UPDATE enrichment_runs SET status = @status, draft = @draft, failure = @failure, request = '' WHERE id = @id AND status = 'running';

-- name: ApproveRun :execrows
UPDATE enrichment_runs SET approved = TRUE WHERE id = $1 AND NOT approved;

-- name: EraseDraft :exec
UPDATE enrichment_runs SET draft = '' WHERE id = $1;

-- name: TrimRuns :exec
DELETE FROM enrichment_runs WHERE enrichment_runs.user_id = @user_id AND enrichment_runs.id NOT IN (
    SELECT r.id FROM enrichment_runs r WHERE r.user_id = @user_id ORDER BY r.created_at DESC, r.id LIMIT 20);

-- name: ListRuns :many
SELECT * FROM enrichment_runs WHERE user_id = @user_id AND (CAST(@scope AS TEXT) = '' OR scope = @scope) ORDER BY created_at, id;

-- name: CancelRun :exec
UPDATE enrichment_runs SET status = 'cancelled', draft = '', request = '', title = '', failure = '' WHERE id = $1;

-- name: ListPlacements :many
SELECT p.id, p.user_id, p.text, p.status, p.private, m.network_id, m.auto_assign, m.prompt,
    s.shared, s.decided_by, s.prompt AS scored_against, s.score
FROM premises p JOIN memberships m ON m.user_id = p.user_id
LEFT JOIN premise_shares s ON s.premise_id = p.id AND s.network_id = m.network_id
WHERE p.user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND p.status NOT IN ('retracted', 'expired')
    AND (CAST(@network AS TEXT) = '' OR m.network_id = @network)
ORDER BY p.user_id, p.ordinal, m.created_at, m.network_id;

-- name: ListContexts :many
SELECT * FROM contexts WHERE user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: SaveContext :exec
INSERT INTO contexts (user_id, basis, text) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteOtherContexts :exec
DELETE FROM contexts WHERE user_id = @user_id AND basis NOT IN (SELECT value FROM json_each(CAST(@bases AS TEXT)));

-- name: SaveShare :exec
INSERT INTO premise_shares (premise_id, network_id, shared, decided_by, prompt, score) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (premise_id, network_id) DO UPDATE SET shared = excluded.shared, decided_by = excluded.decided_by, prompt = excluded.prompt, score = excluded.score;

-- name: DeleteScores :exec
DELETE FROM premise_shares WHERE premise_id = $1 AND decided_by <> 'hand';

-- name: DeleteSharesIn :exec
DELETE FROM premise_shares WHERE network_id = @network_id AND premise_id IN (SELECT id FROM premises WHERE user_id = @user_id);

-- name: ListKeptBack :many
SELECT p.id FROM premises p JOIN premise_shares s ON s.premise_id = p.id
WHERE p.user_id = $1 AND s.network_id = $2 AND s.decided_by = 'hand' AND NOT s.shared;

-- name: ListConsent :many
SELECT choices FROM privacy_consents WHERE user_id = $1;

-- name: SaveConsent :exec
INSERT INTO privacy_consents (user_id, choices) VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET choices = excluded.choices;
