-- name: AddUsage :exec
INSERT INTO model_usage (user_id, day, purpose, calls, estimated_calls, prompt_tokens, completion_tokens, cost)
SELECT id, @day, @purpose, @calls, @estimated_calls, @prompt_tokens, @completion_tokens, @cost FROM users WHERE id = @user_id
ON CONFLICT (user_id, day, purpose) DO UPDATE SET
    calls = model_usage.calls + excluded.calls,
    estimated_calls = model_usage.estimated_calls + excluded.estimated_calls,
    prompt_tokens = model_usage.prompt_tokens + excluded.prompt_tokens,
    completion_tokens = model_usage.completion_tokens + excluded.completion_tokens,
    cost = model_usage.cost + excluded.cost;

-- name: AddTotal :exec
INSERT INTO model_totals (day, purpose, calls, estimated_calls, prompt_tokens, completion_tokens, cost)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (day, purpose) DO UPDATE SET
    calls = model_totals.calls + excluded.calls,
    estimated_calls = model_totals.estimated_calls + excluded.estimated_calls,
    prompt_tokens = model_totals.prompt_tokens + excluded.prompt_tokens,
    completion_tokens = model_totals.completion_tokens + excluded.completion_tokens,
    cost = model_totals.cost + excluded.cost;

-- name: SpentOn :many
-- The server's own row has no user.
SELECT u.user_id, CAST(SUM(u.prompt_tokens + u.completion_tokens) AS BIGINT) AS tokens FROM model_usage u WHERE u.day = $1 GROUP BY u.user_id
UNION ALL
SELECT '', CAST(COALESCE(SUM(t.prompt_tokens + t.completion_tokens), 0) AS BIGINT) FROM model_totals t WHERE t.day = $1;

-- name: UsageSince :many
SELECT day, purpose, calls, estimated_calls, prompt_tokens, completion_tokens, cost FROM model_usage
WHERE user_id = $1 AND day >= $2 ORDER BY day DESC, purpose;

-- name: TotalsSince :many
SELECT * FROM model_totals WHERE day >= $1 ORDER BY day DESC, purpose;
