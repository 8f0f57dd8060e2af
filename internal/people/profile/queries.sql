-- name: ListAssertions :many
SELECT user_id, text FROM premises
WHERE status = 'active' AND user_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
ORDER BY user_id, ordinal;
