-- name: UploadStamp :one
SELECT CAST(COALESCE((SELECT id || stage FROM roster_uploads WHERE network_id = $1 AND stage IN ('matching', 'done')
    ORDER BY ordinal DESC LIMIT 1), '') AS TEXT);

-- name: ListMembers :many
SELECT u.id, u.name, u.email, u.location, u.claimed_at, m.role, m.created_at
FROM memberships m JOIN users u ON u.id = m.user_id WHERE m.network_id = $1 ORDER BY lower(u.name), u.id;

-- name: ListIntents :many
SELECT i.id, i.user_id, i.text, i.side,
    CAST(i.side <> 'offers'
        AND EXISTS (SELECT 1 FROM indexed_members x WHERE x.user_id = i.user_id AND x.network_id = n.network_id AND x.searched)
        AND NOT EXISTS (SELECT 1 FROM opportunities o WHERE o.seeker_id = i.user_id AND o.seeker_intent_id = i.id
            AND o.network_id = n.network_id AND (o.agreed_at > 0 OR o.status IN ('latent', 'negotiating') AND o.introducer_id = ''))
        AND NOT EXISTS (SELECT 1 FROM opportunities o WHERE o.provider_id = i.user_id AND o.provider_intent_id = i.id
            AND o.network_id = n.network_id AND o.agreed_at > 0) AS BOOLEAN) AS unmet
FROM intent_networks n JOIN intents i ON i.id = n.intent_id
WHERE n.network_id = $1 AND i.state = 'active' AND NOT i.incognito AND i.side <> 'limit'
ORDER BY i.created_at DESC, i.user_id, i.ordinal;

-- It tells of an introduction only whether both said yes, so that a pass looks like waiting.
-- An introducer's counts only then, since an owner who made it would learn that nothing stood between the two.
-- The rule for incognito intents is that of opportunity.Veil.
-- name: ListIntroductions :many
SELECT o.seeker_id, o.provider_id, o.agreed_at,
    CAST(CASE WHEN o.status = 'accepted' THEN o.updated_at ELSE 0 END AS BIGINT) AS accepted_at,
    CAST(o.provider_id = @viewer AND o.relation = 'seeker-provider' AND o.seeker_consent_at = 0 AS BOOLEAN) AS withheld,
    CAST(o.status = 'accepted' AND EXISTS (SELECT 1 FROM meetings e WHERE e.opportunity_id = o.id AND e.answer = 'met') AS BOOLEAN) AS met
FROM memberships m JOIN opportunities o ON o.seeker_id = m.user_id
WHERE m.network_id = @network_id AND o.network_id = @network_id AND o.agreed_at > 0
  AND (o.introducer_id = '' OR o.status = 'accepted')
  AND EXISTS (SELECT 1 FROM memberships p WHERE p.user_id = o.provider_id AND p.network_id = @network_id)
  AND NOT EXISTS (SELECT 1 FROM intents i WHERE i.user_id IN (o.seeker_id, o.provider_id) AND i.incognito
      AND (i.id IN (o.seeker_intent_id, o.provider_intent_id) OR (o.seeker_intent_id <> '' AND i.created_at <= o.agreed_at
          AND (o.relation <> 'seeker-provider' OR (o.tier = 'model' AND i.user_id = o.provider_id AND i.side = 'offers')))))
ORDER BY o.agreed_at, o.id;

-- name: ListPeopleAmong :many
SELECT u.id, u.name, u.email, u.avatar, u.claimed_at,
    (SELECT count(*) FROM intents i WHERE i.user_id = u.id AND i.state = 'active' AND NOT i.incognito AND i.side <> 'limit'
        AND EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = i.id AND n.network_id = @network_id)) AS intents,
    CAST(COALESCE((SELECT l.expires_at FROM sign_in_links l WHERE l.user_id = u.id AND l.network_id = @network_id), 0) AS BIGINT) AS link_expires_at
FROM users u
WHERE u.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
  AND EXISTS (SELECT 1 FROM memberships m WHERE m.user_id = u.id AND m.network_id = @network_id)
ORDER BY lower(u.name), u.id;

-- name: ListWishesAmong :many
SELECT i.id, i.text, i.user_id, u.name FROM intents i JOIN users u ON u.id = i.user_id
WHERE i.id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND i.state = 'active' AND NOT i.incognito AND i.side IN ('seeks', 'peer')
  AND EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = i.id AND n.network_id = @network_id)
ORDER BY i.created_at DESC, i.user_id, i.ordinal;
