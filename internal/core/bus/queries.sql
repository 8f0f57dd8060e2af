-- name: ReserveSeqs :one
UPDATE event_counter SET last_seq = last_seq + @count RETURNING last_seq;

-- name: InsertEvent :exec
INSERT INTO events (seq, id, chain_id, parent_id, type, actor_id, subject_id, detail, created_at, previous, hash)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: LastHashes :many
SELECT CAST(chains.value AS TEXT) AS chain_id,
    CAST(coalesce((SELECT e.hash FROM events e WHERE e.chain_id = chains.value ORDER BY e.seq DESC LIMIT 1), '') AS TEXT) AS hash
FROM json_each(CAST(@chains AS TEXT)) AS chains;

-- name: EventsAfter :many
SELECT * FROM events WHERE seq > $1 ORDER BY seq LIMIT $2;

-- name: EventsInChain :many
SELECT * FROM events WHERE chain_id = $1 ORDER BY seq;

-- name: TypesInChain :many
SELECT DISTINCT type FROM events WHERE chain_id = $1;
