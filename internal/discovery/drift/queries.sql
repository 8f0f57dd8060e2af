-- name: LastDay :one
SELECT CAST(COALESCE(MAX(day), '') AS TEXT) FROM drift_runs;

-- name: ClaimDay :execrows
INSERT INTO drift_runs (day, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: OldestNetworks :many
SELECT id FROM networks ORDER BY created_at, id LIMIT 200;

-- name: ListSharedIntents :many
SELECT i.id, i.user_id FROM intent_networks n JOIN intents i ON i.id = n.intent_id
WHERE n.network_id = $1 AND i.state = 'active' AND i.side <> 'limit';

-- name: ListDiscovered :many
SELECT seeker_intent_id, provider_intent_id FROM opportunities
WHERE created_at >= @since AND created_at < @until AND provider_intent_id <> '' AND introducer_id = '';

-- name: PreviousCentroid :many
SELECT centroid FROM drift_centroids WHERE network_id = $1 AND corpus = $2 AND model = $3 AND day < $4 ORDER BY day DESC LIMIT 1;

-- name: InsertCentroid :exec
INSERT INTO drift_centroids (network_id, corpus, model, day, people, drift, centroid)
SELECT n.id, @corpus, @model, @day, @people, sqlc.narg(drift), @centroid FROM networks n WHERE n.id = @network_id;

-- name: InsertYield :exec
INSERT INTO drift_yields (day, first_id, second_id, opportunities, yield, change)
SELECT @day, a.id, b.id, @opportunities, @yield, sqlc.narg(change) FROM networks a, networks b WHERE a.id = @first_id AND b.id = @second_id;

-- name: ListCentroids :many
SELECT c.network_id, n.title, c.corpus, c.model, c.people, c.drift FROM drift_centroids c JOIN networks n ON n.id = c.network_id
WHERE c.day = $1 ORDER BY COALESCE(c.drift, -1) DESC, n.title, n.id, c.corpus;

-- name: ListYields :many
SELECT y.first_id, a.title AS first_title, y.second_id, b.title AS second_title, y.opportunities, y.yield, y.change
FROM drift_yields y JOIN networks a ON a.id = y.first_id JOIN networks b ON b.id = y.second_id
WHERE y.day = $1 ORDER BY y.yield DESC, y.first_id, y.second_id;
