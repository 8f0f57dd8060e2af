-- name: Propose :exec
INSERT INTO opportunities (id, network_id, seeker_id, seeker_intent_id, provider_id, provider_intent_id,
    relation, score, draw, status, chain_id, event_id, created_at, updated_at)
SELECT @id, @network_id, @seeker_id, @seeker_intent_id, @provider_id, @provider_intent_id,
    @relation, @score, @draw, 'latent', @chain_id, @event_id, @now, @now
WHERE EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = @seeker_intent_id AND n.network_id = @network_id)
  AND EXISTS (SELECT 1 FROM memberships m WHERE m.user_id = @provider_id AND m.network_id = @network_id)
  AND (@provider_intent_id = ''
    OR EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = @provider_intent_id AND n.network_id = @network_id))
ON CONFLICT (seeker_id, seeker_intent_id, provider_id, provider_intent_id) DO UPDATE
SET relation = excluded.relation, score = excluded.score, status = 'latent', updated_at = excluded.updated_at,
    network_id = excluded.network_id, chain_id = excluded.chain_id, event_id = excluded.event_id,
    reason = '', agreed_at = 0, seeker_consent_at = 0, provider_consent_at = 0
WHERE opportunities.status IN ('latent', 'expired')
   OR (opportunities.status = 'stalled' AND opportunities.updated_at <= @stalled_before)
   OR (opportunities.status = 'rejected' AND opportunities.updated_at <= @rejected_before);

-- name: Move :execrows
UPDATE opportunities SET status = @next, reason = @reason, updated_at = @now,
    agreed_at = CASE WHEN CAST(@agreed AS BOOLEAN) THEN @now ELSE agreed_at END
WHERE id = @id AND status = @status;

-- name: SetConsents :exec
UPDATE opportunities SET seeker_consent_at = @seeker_consent_at, provider_consent_at = @provider_consent_at WHERE id = @id;

-- name: ListAgreed :many
SELECT * FROM opportunities WHERE (seeker_id = @user_id AND agreed_at > 0) OR (provider_id = @user_id AND agreed_at > 0);

-- name: ListIdle :many
SELECT * FROM opportunities
WHERE status IN ('latent', 'negotiating', 'pending', 'stalled') AND updated_at <= $1 LIMIT 2000;

-- name: ListByID :many
SELECT * FROM opportunities WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: ListSeeking :many
SELECT * FROM opportunities
WHERE seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND status <> 'expired';

-- name: ListProviding :many
SELECT * FROM opportunities
WHERE provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND status <> 'expired';

-- name: ListBegun :many
SELECT * FROM opportunities
WHERE status NOT IN ('latent', 'expired')
  AND (seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
    OR provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))));

-- name: ListInNetwork :many
SELECT * FROM opportunities WHERE network_id = $1 AND status NOT IN ('latent', 'expired');

-- name: ListLatentFor :many
SELECT * FROM opportunities
WHERE network_id = @network_id AND status = 'latent'
  AND (seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
    OR provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))));

-- name: WakeAround :exec
INSERT INTO waiting_seekers (user_id)
SELECT DISTINCT seeker_id FROM opportunities
WHERE status = 'latent'
  AND (seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
    OR provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))))
ON CONFLICT DO NOTHING;

-- name: Wake :exec
INSERT INTO waiting_seekers (user_id) SELECT id FROM users WHERE id = $1 ON CONFLICT DO NOTHING;

-- name: TakeWaiting :many
DELETE FROM waiting_seekers RETURNING user_id;

-- name: ListTwoWay :many
SELECT * FROM opportunities
WHERE relation <> 'seeker-provider'
  AND (seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
    OR provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))))
ORDER BY score, draw;

-- name: IsWaiting :one
SELECT EXISTS (SELECT 1 FROM waiting_seekers WHERE user_id = $1);
