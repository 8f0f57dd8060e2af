-- name: ListAssertions :many
SELECT user_id, text FROM premises
WHERE status = 'active' AND user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY user_id, ordinal;

-- name: ListPremises :many
SELECT * FROM premises WHERE user_id = $1 ORDER BY ordinal;

-- name: SavePremise :exec
INSERT INTO premises (id, user_id, ordinal, text, tier, status, source, volatile, valid_from, valid_until, created_at, updated_at)
VALUES (@id, @user_id, @ordinal, @text, @tier, @status, @source, @volatile, @valid_from, @valid_until, @now, @now)
ON CONFLICT (id) DO UPDATE SET text = excluded.text, status = excluded.status, volatile = excluded.volatile,
    valid_from = excluded.valid_from, valid_until = excluded.valid_until, updated_at = excluded.updated_at;

-- name: ListDue :many
SELECT DISTINCT user_id FROM premises
WHERE status IN ('active', 'scheduled') AND valid_until > 0 AND valid_until <= @now OR status = 'scheduled' AND valid_from <= @now;

-- name: InsertRun :exec
INSERT INTO enrichment_runs (id, user_id, status, draft, created_at) VALUES ($1, $2, 'succeeded', $3, $4);

-- name: TrimRuns :exec
DELETE FROM enrichment_runs WHERE enrichment_runs.user_id = @user_id AND enrichment_runs.id NOT IN (
    SELECT r.id FROM enrichment_runs r WHERE r.user_id = @user_id ORDER BY r.created_at DESC, r.id LIMIT 20);

-- name: ListRuns :many
SELECT id, status, draft FROM enrichment_runs WHERE user_id = $1 ORDER BY created_at, id;

-- name: CancelRun :execrows
UPDATE enrichment_runs SET status = 'cancelled', draft = '' WHERE id = $1 AND user_id = $2;

-- name: ListPlacements :many
SELECT p.id, p.user_id, p.text, p.status, m.network_id, m.auto_assign, m.prompt,
    s.shared, s.decided_by, s.prompt AS scored_against, s.score
FROM premises p JOIN memberships m ON m.user_id = p.user_id
LEFT JOIN premise_shares s ON s.premise_id = p.id AND s.network_id = m.network_id
WHERE p.user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND p.status NOT IN ('retracted', 'expired')
    AND (CAST(@network AS TEXT) = '' OR m.network_id = @network)
ORDER BY p.user_id, p.ordinal, m.created_at, m.network_id;

-- name: ListContexts :many
SELECT * FROM contexts WHERE user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));
