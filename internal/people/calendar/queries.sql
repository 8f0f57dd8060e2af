-- name: GetEvent :one
SELECT * FROM network_events WHERE network_id = $1;

-- name: PutEvent :exec
INSERT INTO network_events (network_id, starts_on, ends_on, timezone, place, themes) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (network_id) DO UPDATE
SET starts_on = excluded.starts_on, ends_on = excluded.ends_on, timezone = excluded.timezone, place = excluded.place, themes = excluded.themes;

-- name: DeleteEvent :exec
DELETE FROM network_events WHERE network_id = $1;

-- name: GetCalendar :one
SELECT * FROM calendars WHERE network_id = $1;

-- name: ListCalendarsOf :many
SELECT * FROM calendars WHERE user_id = $1 ORDER BY network_id;

-- name: PutCalendar :exec
INSERT INTO calendars (network_id, user_id, kind, label, sealed) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (network_id) DO UPDATE
SET user_id = excluded.user_id, kind = excluded.kind, label = excluded.label, sealed = excluded.sealed, problem = '';

-- name: DeleteCalendar :exec
DELETE FROM calendars WHERE network_id = $1;

-- name: Ask :execrows
UPDATE calendars SET request_id = @request_id, asked_at = @now, due_at = @due_at WHERE network_id = @network_id;

-- name: ListDue :many
SELECT network_id FROM calendars WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at LIMIT 100;

-- name: Postpone :execrows
UPDATE calendars SET due_at = @due_at WHERE network_id = @network_id AND due_at > 0 AND due_at <= @now;

-- name: Succeed :execrows
UPDATE calendars SET asked_at = 0, problem = '', synced_at = @now, left_out = @left_out
WHERE network_id = @network_id AND request_id = @request_id AND asked_at > 0;

-- name: Fail :exec
UPDATE calendars SET asked_at = 0, problem = @problem WHERE network_id = @network_id AND request_id = @request_id;

-- name: ListStored :many
SELECT * FROM event_sessions WHERE network_id = $1;

-- name: ListSessions :many
SELECT id, title, description, location, starts_at, ends_at, all_day FROM event_sessions
WHERE network_id = @network_id AND ends_at > @ending_after
ORDER BY starts_at, ends_at DESC, title, id LIMIT CAST(@most AS BIGINT) OFFSET CAST(@skipped AS BIGINT);

-- name: CountSessions :one
SELECT count(*) FROM event_sessions WHERE network_id = @network_id AND ends_at > @ending_after;

-- name: ListUpcoming :many
SELECT * FROM event_sessions WHERE network_id = @network_id AND ends_at > @now ORDER BY starts_at, id LIMIT 500;

-- name: InsertSession :exec
INSERT INTO event_sessions (network_id, id, title, description, location, starts_at, ends_at, all_day, model, vector)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: DeleteSessions :exec
DELETE FROM event_sessions WHERE network_id = @network_id AND id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)));
