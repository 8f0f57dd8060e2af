-- name: SetRule :exec
INSERT INTO access_rules (subject_id, object, operation, allow) VALUES ($1, $2, $3, $4)
ON CONFLICT (subject_id, object, operation) DO UPDATE SET allow = excluded.allow;

-- name: DeleteRule :exec
DELETE FROM access_rules WHERE subject_id = $1 AND object = $2 AND operation = $3;

-- name: DeleteRulesOf :exec
DELETE FROM access_rules WHERE subject_id = $1;

-- name: DeleteRulesOn :exec
DELETE FROM access_rules WHERE object = $1;

-- name: DeleteRulesOfOn :exec
DELETE FROM access_rules WHERE subject_id = $1 AND object = $2;

-- name: RulesOf :many
SELECT * FROM access_rules WHERE subject_id = $1;

-- name: RulesOn :many
SELECT * FROM access_rules WHERE object = $1 ORDER BY subject_id, operation;

-- name: RulesAtTop :many
SELECT * FROM access_rules WHERE subject_id IN (@actor_id, @person_id, '*') AND object IN (@object, 'workspace');

-- name: IsDeniedUse :one
SELECT EXISTS (SELECT 1 FROM access_rules WHERE subject_id IN (@actor_id, @person_id, '*') AND NOT allow AND operation = 'use');

-- name: Admins :many
SELECT subject_id FROM access_rules WHERE object = 'workspace' AND operation = 'admin' AND allow;

-- name: SetParent :exec
INSERT INTO access_parents (object, parent) VALUES ($1, $2) ON CONFLICT (object) DO UPDATE SET parent = excluded.parent;

-- name: SetClosed :exec
UPDATE access_parents SET closed = @closed WHERE object = @object;

-- name: DeletePlace :exec
DELETE FROM access_parents WHERE object = $1;

-- A search judges dozens of objects, and a row costs more than a look-up, so each object comes as one row.
-- Subqueries, unlike joins, keep PostgreSQL to the indexes. A subject may hold any character, so its length comes first.
-- name: Nodes :many
SELECT CAST(value AS TEXT) AS object,
    CAST(coalesce((SELECT CASE WHEN p.closed THEN '1' ELSE '0' END || p.parent FROM access_parents p WHERE p.object = value), '') AS TEXT) AS place,
    CAST(coalesce((
        SELECT string_agg(CASE WHEN r.allow THEN '1' ELSE '0' END || r.operation || ' ' || octet_length(r.subject_id) || ' ' || r.subject_id, '')
        FROM access_rules r WHERE r.object = value
    ), '') AS TEXT) AS rules
FROM json_each(CAST(@objects AS TEXT));

-- name: Beneath :many
WITH RECURSIVE below (object) AS (
    SELECT r.object FROM access_rules r
    WHERE r.subject_id IN (SELECT value FROM json_each(CAST(@subjects AS TEXT))) AND r.allow AND r.operation IN (@operation, 'admin')
    UNION
    SELECT p.object FROM access_parents p JOIN below b ON p.parent = b.object
    WHERE NOT p.closed AND substr(b.object, 1, 9) <> 'document:' -- nothing lies under one, and there are many
)
SELECT below.object FROM below;

-- name: JoinGroup :exec
INSERT INTO access_groups (member_id, group_id, source) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: LeaveGroups :exec
DELETE FROM access_groups WHERE member_id = $1 AND source = $2;

-- name: LeaveAllGroups :exec
DELETE FROM access_groups WHERE member_id = $1;

-- name: GroupsOf :many
SELECT member_id, CAST(string_agg(group_id, ' ') AS TEXT) AS ids FROM access_groups
WHERE member_id IN (@actor_id, @principal_id) AND (source = @source OR CAST(@source AS TEXT) = '') GROUP BY member_id;

-- name: MembersOf :many
SELECT member_id FROM access_groups WHERE group_id = $1;

-- name: Version :one
SELECT access_version FROM event_counter;

-- name: NextVersion :exec
UPDATE event_counter SET access_version = access_version + 1;
