-- name: Propose :exec
INSERT INTO opportunities (id, network_id, seeker_id, seeker_intent_id, provider_id, provider_intent_id,
    relation, score, draw, status, chain_id, event_id, created_at, updated_at, tier, introducer_id)
SELECT @id, @network_id, @seeker_id, @seeker_intent_id, @provider_id, @provider_intent_id,
    @relation, @score, @draw, 'latent', @chain_id, @event_id, @now, @now, @tier, @introducer_id
WHERE EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = @seeker_intent_id AND n.network_id = @network_id)
  AND EXISTS (SELECT 1 FROM memberships m WHERE m.user_id = @provider_id AND m.network_id = @network_id)
  AND (@provider_intent_id = ''
    OR EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = @provider_intent_id AND n.network_id = @network_id))
ON CONFLICT (seeker_id, seeker_intent_id, provider_id, provider_intent_id, introducer_id) DO UPDATE
SET relation = excluded.relation, score = excluded.score, status = 'latent', updated_at = excluded.updated_at,
    network_id = excluded.network_id, chain_id = excluded.chain_id, event_id = excluded.event_id,
    reason = '', agreed_at = 0, seeker_consent_at = 0, provider_consent_at = 0, tier = excluded.tier, approved_at = 0, note = '',
    queued_at = CASE WHEN opportunities.network_id = excluded.network_id THEN opportunities.queued_at ELSE 0 END,
    released = opportunities.released AND opportunities.status = 'latent' AND opportunities.network_id = excluded.network_id
WHERE opportunities.status = 'latent'
   OR (opportunities.status = 'expired' AND (opportunities.agreed_at = 0 OR NOT EXISTS (SELECT 1 FROM pair_rests r
        WHERE r.first_id IN (opportunities.seeker_id, opportunities.provider_id)
          AND r.second_id IN (opportunities.seeker_id, opportunities.provider_id) AND r.network_id = '' AND r.ends_at > excluded.updated_at)))
   OR (opportunities.status = 'stalled' AND opportunities.updated_at <= @stalled_before)
   OR (opportunities.status = 'rejected' AND opportunities.updated_at <= @rejected_before);

-- name: Move :execrows
UPDATE opportunities SET status = @next, reason = @reason, updated_at = @now, queued_at = 0,
    agreed_at = CASE WHEN CAST(@agreed AS BOOLEAN) THEN @now ELSE agreed_at END
WHERE id = @id AND status = @status;

-- name: SetConsents :exec
UPDATE opportunities SET seeker_consent_at = @seeker_consent_at, provider_consent_at = @provider_consent_at WHERE id = @id;

-- name: ListAgreed :many
SELECT * FROM opportunities WHERE (seeker_id = @user_id AND agreed_at > 0) OR (provider_id = @user_id AND agreed_at > 0);

-- name: ListIdle :many
SELECT * FROM opportunities
WHERE status IN ('latent', 'negotiating', 'pending', 'stalled') AND updated_at <= $1 LIMIT 2000;

-- name: OldestOpen :one
SELECT CAST(COALESCE(MIN(updated_at), CAST(@now AS BIGINT)) AS BIGINT) FROM opportunities
WHERE status IN ('latent', 'negotiating', 'pending', 'stalled');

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
WHERE (status NOT IN ('latent', 'expired') OR queued_at + 0 > 0) -- + 0 keeps to the people's indexes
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
WHERE relation <> 'seeker-provider' AND introducer_id = ''
  AND (seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
    OR provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))))
ORDER BY score, draw;

-- name: IsWaiting :one
SELECT EXISTS (SELECT 1 FROM waiting_seekers WHERE user_id = $1);

-- name: Touch :exec
UPDATE opportunities SET updated_at = @now WHERE id = @id;

-- name: ListBetween :many
SELECT * FROM opportunities WHERE (seeker_id = @one AND provider_id = @other) OR (seeker_id = @other AND provider_id = @one);

-- name: InsertByHand :exec
INSERT INTO opportunities (id, network_id, seeker_id, seeker_intent_id, provider_id, provider_intent_id,
    relation, score, draw, status, chain_id, event_id, created_at, updated_at, introducer_id)
VALUES (@id, @network_id, @seeker_id, '', @provider_id, '', 'peers', @score, @now, 'latent', '', '', @now, @now, @introducer_id);

-- name: Renew :exec
UPDATE opportunities SET status = 'latent', network_id = @network_id, updated_at = @now, queued_at = 0,
    reason = '', agreed_at = 0, seeker_consent_at = 0, provider_consent_at = 0
WHERE id = @id;

-- name: Approve :exec
UPDATE opportunities SET approved_at = @now, updated_at = @now, note = @note, released = @released, chain_id = @chain_id, event_id = @event_id
WHERE id = @id;

-- name: ListIntroducedBy :many
SELECT * FROM opportunities WHERE introducer_id = $1 AND introducer_id <> '';

-- name: EraseNotes :exec
UPDATE opportunities SET note = '' WHERE introducer_id = $1 AND introducer_id <> '';

-- name: ListGrounds :many
SELECT o.id, a.name AS seeker_name, a.avatar AS seeker_avatar, b.name AS provider_name, b.avatar AS provider_avatar,
    CAST(COALESCE((SELECT i.text FROM intents i WHERE i.id = o.seeker_intent_id AND NOT i.incognito), '') AS TEXT) AS seeker_words,
    CAST(COALESCE((SELECT i.text FROM intents i WHERE i.id = o.provider_intent_id AND NOT i.incognito), '') AS TEXT) AS provider_words
FROM opportunities o JOIN users a ON a.id = o.seeker_id JOIN users b ON b.id = o.provider_id
WHERE o.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: ListIncognito :many
SELECT id, user_id, side, created_at FROM intents WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND incognito;

-- name: AnyHolds :one
SELECT CAST(EXISTS (SELECT 1 FROM never_pairs) OR EXISTS (SELECT 1 FROM snoozes) OR EXISTS (SELECT 1 FROM pair_rests) AS BOOLEAN);

-- name: ListNeverAround :many
SELECT CAST(COALESCE(p.network_id, '') AS TEXT) AS network_id,
    CAST(COALESCE(p.first_id, (SELECT u.id FROM users u WHERE u.email = p.first_email), '') AS TEXT) AS first_id,
    CAST(COALESCE(p.second_id, (SELECT u.id FROM users u WHERE u.email = p.second_email), '') AS TEXT) AS second_id
FROM never_pairs p
WHERE p.first_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)))
   OR p.first_email IN (SELECT u.email FROM users u WHERE u.id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))));

-- name: ListRestsAround :many
SELECT * FROM pair_rests WHERE first_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT)));

-- name: ListSnoozesOf :many
SELECT * FROM snoozes WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) ORDER BY ends_at, network_id;

-- name: Rest :exec
INSERT INTO pair_rests (first_id, second_id, network_id, ends_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (first_id, second_id, network_id) DO UPDATE SET ends_at = excluded.ends_at;

-- name: Snooze :exec
INSERT INTO snoozes (user_id, network_id, ends_at) VALUES ($1, $2, $3)
ON CONFLICT (user_id, network_id) DO UPDATE SET ends_at = excluded.ends_at;

-- name: EndSnooze :execrows
DELETE FROM snoozes WHERE user_id = $1 AND network_id = $2;

-- name: AnyHoldDue :one
SELECT CAST(EXISTS (SELECT 1 FROM snoozes s WHERE s.ends_at <= @now) OR EXISTS (SELECT 1 FROM pair_rests r WHERE r.ends_at <= @now) AS BOOLEAN);

-- name: TakeDueSnoozes :many
DELETE FROM snoozes WHERE ends_at <= $1 RETURNING user_id;

-- name: TakeDueRests :many
DELETE FROM pair_rests WHERE ends_at <= $1 RETURNING first_id;

-- name: TouchPendingOf :exec
UPDATE opportunities SET updated_at = @now
WHERE status = 'pending'
  AND ((seeker_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND seeker_consent_at = 0)
    OR (provider_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND provider_consent_at = 0));

-- name: InsertNever :exec
INSERT INTO never_pairs (id, network_id, first_id, first_email, second_id, second_email, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: DeleteNever :exec
DELETE FROM never_pairs WHERE id = $1;

-- One of the two arguments is NULL.
-- name: ListNever :many
SELECT p.*, CAST(COALESCE(a.name, '') AS TEXT) AS first_name, CAST(COALESCE(b.name, '') AS TEXT) AS second_name
FROM never_pairs p LEFT JOIN users a ON a.id = p.first_id LEFT JOIN users b ON b.id = p.second_id
WHERE p.network_id = @network_id OR (p.first_id = @owner_id AND p.network_id IS NULL)
ORDER BY p.created_at DESC, p.id;

-- name: ListMemberNames :many
SELECT u.id, u.name, u.email FROM memberships m JOIN users u ON u.id = m.user_id WHERE m.network_id = $1;

-- name: ListReviewed :many
SELECT network_id FROM reviewed_networks;

-- name: StartReview :execrows
INSERT INTO reviewed_networks (network_id) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: StopReview :execrows
DELETE FROM reviewed_networks WHERE network_id = $1;

-- name: SetQueued :exec
UPDATE opportunities SET queued_at = @queued_at WHERE id = @id;

-- name: ListQueued :many
SELECT * FROM opportunities WHERE network_id = $1 AND queued_at > 0 AND NOT released ORDER BY score DESC, draw, id;

-- name: Release :exec
UPDATE opportunities SET released = TRUE WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));
