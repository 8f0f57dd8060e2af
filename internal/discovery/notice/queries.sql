-- name: IsMailing :one
SELECT EXISTS (SELECT 1 FROM mailing_networks WHERE network_id = $1);

-- name: StartMailing :execrows
INSERT INTO mailing_networks (network_id, digest_at) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: StopMailing :execrows
DELETE FROM mailing_networks WHERE network_id = $1;

-- name: ListDue :many
SELECT network_id FROM mailing_networks WHERE digest_at <= $1;

-- name: PostponeDigest :exec
UPDATE mailing_networks SET digest_at = @next WHERE network_id = @network_id AND digest_at <= @now;
