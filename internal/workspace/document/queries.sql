-- name: InsertDocument :exec
INSERT INTO documents (id, room_id, binding, format, title, maker_id, charged_to, touched, version, chain_id, created_at, updated_at)
VALUES (@id, @room_id, @binding, @format, '', @maker_id, @charged_to, FALSE, 0, @chain_id, @now, @now);

-- name: GetDocument :one
SELECT * FROM documents WHERE id = $1;

-- name: CountCharged :one
SELECT count(*) FROM documents WHERE charged_to = $1;

-- name: ListBound :many
SELECT id FROM documents WHERE CAST(@binding AS TEXT) IN ('', binding);

-- name: ListInRoom :many
SELECT id FROM documents WHERE room_id = @room_id AND CAST(@binding AS TEXT) IN ('', binding);

-- name: PageDocuments :many
SELECT * FROM documents
WHERE id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
  AND (updated_at < @before_at OR updated_at = @before_at AND id < @before_id)
ORDER BY updated_at DESC, id DESC LIMIT @most;

-- name: Advance :exec
UPDATE documents SET title = @title, version = @version, touched = touched OR @touched, updated_at = @now WHERE id = @id;

-- name: SetPlace :exec
UPDATE documents SET room_id = @room_id, binding = @binding WHERE id = @id;

-- name: DeleteDocument :exec
DELETE FROM documents WHERE id = $1;

-- name: InsertVersion :exec
INSERT INTO document_versions (document_id, version, action, author_id, approver_id, proposal_id, chain_id, event_id, created_at, spacing, layout)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: GetLayout :one
SELECT v.spacing, l.layout FROM document_versions v, document_versions l
WHERE v.document_id = @document_id AND v.version = @version AND l.document_id = @document_id AND l.version <= @version AND l.layout <> ''
ORDER BY l.version DESC LIMIT 1;

-- name: PageVersions :many
SELECT version, action, author_id, approver_id, proposal_id, chain_id, event_id, created_at FROM document_versions
WHERE document_id = @document_id AND version < @before ORDER BY version DESC LIMIT @most;

-- name: InsertRevision :exec
INSERT INTO document_revisions (document_id, section_id, version, erased, author_id, person_id, event_id, salt, heading, body)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- The last text of each section that is not erased, or else its first row, which is.
-- name: ListTexts :many
SELECT r.section_id, r.version, CAST(last.changed AS BIGINT) AS changed, r.erased, r.author_id, r.person_id, r.heading, r.body
FROM (
    SELECT a.section_id, max(a.version) AS changed, coalesce(max(CASE WHEN NOT a.erased THEN a.version END), min(a.version)) AS kept
    FROM document_revisions a
    WHERE a.document_id = @document_id AND a.version <= @version AND a.section_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT)))
    GROUP BY a.section_id
) last
CROSS JOIN document_revisions r
WHERE r.document_id = @document_id AND r.section_id = last.section_id AND r.version = last.kept;

-- name: GetRevision :one
SELECT salt, heading, body FROM document_revisions WHERE document_id = $1 AND section_id = $2 AND version = $3;

-- name: ListRevisions :many
SELECT r.version, r.erased, r.author_id, r.event_id, v.action, v.approver_id, v.proposal_id, v.chain_id, v.created_at
FROM document_revisions r JOIN document_versions v ON v.document_id = r.document_id AND v.version = r.version
WHERE r.document_id = $1 AND r.section_id = $2 ORDER BY r.version DESC;

-- name: ListWritten :many
SELECT document_id, section_id, version, heading, body FROM document_revisions WHERE person_id = $1 ORDER BY document_id, version, section_id;

-- name: ListWrittenIn :many
SELECT r.document_id FROM document_revisions r WHERE r.person_id = @person_id
UNION SELECT p.document_id FROM document_proposals p WHERE p.person_id = @person_id;

-- name: HoldsOthersWords :one
SELECT EXISTS (SELECT 1 FROM document_revisions WHERE document_id = @document_id AND NOT erased AND (person_id IS NULL OR person_id <> @person_id));

-- name: EraseRevisions :exec
UPDATE document_revisions SET erased = TRUE, person_id = NULL, salt = '', heading = '', body = '' WHERE document_id = $1 AND person_id = $2;

-- name: InsertProposal :exec
INSERT INTO document_proposals (id, document_id, state, author_id, person_id, chain_id, event_id, created_at, salt, change)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: GetProposal :one
SELECT * FROM document_proposals WHERE document_id = $1 AND id = $2;

-- name: ListWaiting :many
SELECT id, author_id, person_id FROM document_proposals WHERE document_id = $1 AND state IN ('open', 'conflicted');

-- name: ListProposals :many
SELECT * FROM document_proposals WHERE document_id = @document_id AND (CAST(@settled AS BOOLEAN) OR state IN ('open', 'conflicted'))
ORDER BY decided_at > 0, created_at DESC, id LIMIT @most;

-- name: CountWaiting :many
SELECT document_id, count(*) AS waiting FROM document_proposals
WHERE document_id IN (SELECT value FROM json_each(CAST(@ids AS TEXT))) AND state IN ('open', 'conflicted') GROUP BY document_id;

-- name: SetProposalState :exec
UPDATE document_proposals SET state = @state, decider_id = @decider_id, decided_at = @decided_at WHERE id = @id;

-- name: ListProposed :many
SELECT change FROM document_proposals WHERE person_id = $1 ORDER BY created_at, id;

-- name: EraseProposals :exec
UPDATE document_proposals SET person_id = NULL, salt = '', change = '',
    state = CASE WHEN decided_at = 0 THEN 'withdrawn' ELSE state END, decided_at = CASE WHEN decided_at = 0 THEN @now ELSE decided_at END
WHERE document_id = @document_id AND person_id = @person_id;
