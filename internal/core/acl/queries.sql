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

-- name: RulesAmong :many
SELECT * FROM access_rules WHERE object IN (SELECT value FROM json_each(CAST(@objects AS TEXT)));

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

-- name: Places :many
SELECT * FROM access_parents WHERE object IN (SELECT value FROM json_each(CAST(@objects AS TEXT)));

-- name: Beneath :many
WITH RECURSIVE below (object) AS (
    SELECT r.object FROM access_rules r
    WHERE r.subject_id IN (SELECT value FROM json_each(CAST(@subjects AS TEXT))) AND r.allow AND r.operation IN (@operation, 'admin')
    UNION
    SELECT p.object FROM access_parents p JOIN below b ON p.parent = b.object WHERE NOT p.closed
)
SELECT below.object FROM below;

-- name: JoinGroup :exec
INSERT INTO access_groups (member_id, group_id, source) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: LeaveGroups :exec
DELETE FROM access_groups WHERE member_id = $1 AND source = $2;

-- name: LeaveAllGroups :exec
DELETE FROM access_groups WHERE member_id = $1;

-- name: GroupsOf :many
SELECT member_id, group_id FROM access_groups WHERE member_id IN (@actor_id, @principal_id);

-- name: MembersOf :many
SELECT member_id FROM access_groups WHERE group_id = $1;
