-- name: InsertIntent :exec
INSERT INTO intents (id, user_id, ordinal, text, side, fingerprint, state, incognito, pinned, by_roster, source_type, source_title, finding, created_at, updated_at)
VALUES (@id, @user_id, @ordinal, @text, @side, @fingerprint, 'active', @incognito, @pinned, @by_roster, @source_type, @source_title, @finding, @now, @now);

-- name: Assign :execrows
INSERT INTO intent_networks (intent_id, network_id, score, shared_at, changed_at, reason) VALUES ($1, $2, $3, $4, $4, $5) ON CONFLICT DO NOTHING;

-- name: MarkChanged :exec
UPDATE intent_networks SET changed_at = $2 WHERE intent_id = $1;

-- name: Unassign :execrows
DELETE FROM intent_networks WHERE intent_id = $1 AND network_id = $2;

-- name: ExpireIfUnassigned :execrows
UPDATE intents SET state = 'expired', updated_at = @now
WHERE id = @id AND NOT EXISTS (SELECT 1 FROM intent_networks WHERE intent_id = @id);

-- name: ListActive :many
SELECT id, ordinal, fingerprint, by_roster FROM intents WHERE user_id = $1 AND state IN ('active', 'paused');

-- name: ListShared :many
SELECT i.id, i.user_id, i.text, i.side, i.incognito, i.state, i.room FROM intents i
WHERE i.user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND i.state IN ('active', 'paused')
  AND EXISTS (SELECT 1 FROM intent_networks n WHERE n.intent_id = i.id AND n.network_id = @network_id)
ORDER BY i.user_id, i.ordinal;

-- name: ListMembersAmong :many
SELECT m.user_id FROM memberships m
WHERE m.user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND m.network_id = @network_id;

-- name: ListRooms :many
SELECT id, user_id, room FROM intents WHERE user_id IN (SELECT value FROM json_each(CAST(@user_ids AS TEXT))) AND room > 0;

-- name: GetIntent :one
SELECT * FROM intents WHERE id = $1;

-- name: SaveFinding :exec
UPDATE intents SET finding = $2 WHERE id = $1;

-- name: ListOwn :many
SELECT * FROM intents WHERE user_id = $1 ORDER BY ordinal DESC, created_at DESC;

-- name: ListOwnAssignments :many
SELECT n.intent_id, n.network_id FROM intent_networks n JOIN intents i ON i.id = n.intent_id
WHERE i.user_id = $1 ORDER BY n.network_id;

-- name: ListScores :many
SELECT intent_id, network_id, score, reason FROM intent_networks WHERE intent_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));

-- name: SaveIntent :exec
UPDATE intents SET text = @text, side = @side, fingerprint = @fingerprint, state = @state, incognito = @incognito,
    room = @room, pinned = @pinned, by_roster = @by_roster, finding = @finding, archived_at = @archived_at, updated_at = @now
WHERE id = @id;

-- Of other people, only what is active, open and no limit.
-- name: ListInNetworks :many
SELECT sqlc.embed(i), u.name, COUNT(*) OVER () AS total FROM intents i JOIN users u ON u.id = i.user_id
WHERE i.id IN (SELECT n.intent_id FROM intent_networks n WHERE n.network_id IN (SELECT value FROM json_each(CAST(@network_ids AS TEXT))))
  AND i.state = 'active' AND (i.user_id = @owner OR @owner = '')
  AND (i.user_id = @viewer OR (NOT i.incognito AND i.side <> 'limit'))
ORDER BY i.created_at DESC, i.id LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skip AS BIGINT);

-- name: PageShown :many
SELECT i.id, i.user_id, i.text, i.side, u.name, u.avatar
FROM intent_networks n JOIN intents i ON i.id = n.intent_id JOIN users u ON u.id = i.user_id
WHERE n.network_id = @network_id AND i.state = 'active' AND NOT i.incognito AND i.side <> 'limit'
ORDER BY n.shared_at DESC, n.intent_id DESC LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skip AS BIGINT);

-- name: CountShown :many
SELECT i.user_id, COUNT(*) AS shown FROM intents i JOIN intent_networks n ON n.intent_id = i.id
WHERE n.network_id = $1 AND i.state = 'active' AND NOT i.incognito AND i.side <> 'limit' GROUP BY i.user_id;

-- name: InsertProposal :exec
INSERT INTO intent_proposals (id, user_id, text, side, network_id, incognito, vague, expires_at, source_type, source_title, finding)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: GetProposal :one
SELECT * FROM intent_proposals WHERE id = $1 AND user_id = $2;

-- name: ListProposals :many
SELECT * FROM intent_proposals WHERE user_id = $1 AND intent_id = '' AND expires_at > $2 ORDER BY expires_at, id;

-- name: ConfirmProposal :exec
UPDATE intent_proposals SET intent_id = $2 WHERE id = $1;

-- name: DeleteProposal :execrows
DELETE FROM intent_proposals WHERE id = $1;

-- name: DeleteUnclear :exec
DELETE FROM intent_proposals WHERE user_id = $1 AND vague AND finding <> '';

-- name: AnyStaleProposal :one
SELECT EXISTS (SELECT 1 FROM intent_proposals WHERE expires_at < $1);

-- name: DeleteStaleProposals :exec
DELETE FROM intent_proposals WHERE expires_at < $1;
