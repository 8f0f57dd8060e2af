-- name: ListWorthTending :many
SELECT i.id FROM intents i JOIN users u ON u.id = i.user_id
WHERE i.id IN (SELECT value FROM json_each(CAST(@intent_ids AS TEXT))) AND i.state = 'active' AND u.claimed_at <> 0
  AND (EXISTS (SELECT 1 FROM pools p WHERE p.intent_id = i.id)
    OR (SELECT COUNT(*) FROM opportunities o WHERE o.seeker_id = i.user_id AND o.seeker_intent_id = i.id
        AND o.introducer_id = '' AND o.status IN ('latent', 'negotiating', 'pending', 'stalled')) >= CAST(@fewest AS BIGINT));

-- name: ListAsking :many
SELECT intent_id FROM pools WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND question_id <> '';

-- name: GetIntent :one
SELECT user_id, text, state, fingerprint, incognito FROM intents WHERE id = $1;

-- name: ListNetworks :many
SELECT network_id FROM intent_networks WHERE intent_id = $1;

-- name: GetPool :one
SELECT * FROM pools WHERE intent_id = $1;

-- name: ListPools :many
SELECT intent_id FROM pools WHERE user_id = $1;

-- name: SavePool :exec
INSERT INTO pools (intent_id, user_id, fingerprint, axes, question_id, fold_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (intent_id) DO UPDATE
SET fingerprint = excluded.fingerprint, axes = excluded.axes, question_id = excluded.question_id, fold_at = excluded.fold_at;

-- name: DeletePool :exec
DELETE FROM pools WHERE intent_id = $1;

-- name: ListPeople :many
SELECT user_id, mined, sides FROM pool_people WHERE intent_id = $1;

-- name: SavePerson :exec
-- Their account may have been deleted while a model was reading.
INSERT INTO pool_people (intent_id, user_id, mined, sides)
SELECT CAST(@intent_id AS TEXT), u.id, CAST(@mined AS BOOLEAN), CAST(@sides AS TEXT) FROM users u WHERE u.id = @user_id
ON CONFLICT (intent_id, user_id) DO UPDATE SET mined = excluded.mined, sides = excluded.sides;

-- name: ListFoldsDue :many
SELECT intent_id FROM pools WHERE fold_at > 0 AND fold_at <= $1 LIMIT 200;

-- name: ListLastReplies :many
SELECT state FROM questions WHERE user_id = $1 AND kind = 'pool' AND state IN ('answered', 'dismissed')
ORDER BY settled_at DESC LIMIT 10;

-- name: CountPushes :one
SELECT COUNT(*) FROM pool_pushes WHERE user_id = $1 AND pushed_at > $2;

-- name: InsertPush :exec
INSERT INTO pool_pushes (question_id, user_id, pushed_at) VALUES ($1, $2, $3);
