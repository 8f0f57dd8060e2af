-- name: InsertNegotiation :exec
INSERT INTO negotiations (id, opportunity_id, created_at) VALUES ($1, $2, $3);

-- name: Finish :exec
UPDATE negotiations SET outcome = @outcome WHERE id = @id;

-- name: Abandon :exec
UPDATE negotiations SET outcome = 'expired' WHERE opportunity_id = $1 AND outcome = '';

-- name: ListUnfinished :many
SELECT id, opportunity_id FROM negotiations
WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND outcome = '';

-- name: ListByOpportunity :many
SELECT id, opportunity_id FROM negotiations
WHERE opportunity_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY created_at;
