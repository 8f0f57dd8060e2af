package document

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
)

// Query asks for the sections and titles that hold all of some words.
type Query struct {
	Text    string  `json:"query" maxLength:"1000" doc:"Words, all of which a section or a title must hold. No character is an operator."`
	RoomID  string  `json:"roomId,omitempty" maxLength:"100"`
	Binding Binding `json:"binding,omitempty" enum:"working,result,memory"`
	Limit   int     `json:"limit,omitempty" minimum:"1" maximum:"200" doc:"By default 20"`
	Any     bool    `json:"any,omitempty" doc:"One of the words is enough, and more rank higher"`
}

// Hit is a section that a search found. For a title, its SectionID is TitleID.
type Hit struct {
	DocumentID string `json:"documentId"`
	Title      string `json:"title"`
	SectionID  string `json:"sectionId" doc:"title, if only the title has the words"`
	Heading    string `json:"heading"`
	Snippet    string `json:"snippet" doc:"Plain text"`
}

// Search returns the best hits in the documents that who may read.
func (s *Service) Search(ctx context.Context, who access.Actor, q Query) ([]Hit, error) {
	const mostTerms = 200
	terms := slices.Compact(slices.Sorted(slices.Values(termsOf(q.Text, true))))
	if len(terms) == 0 {
		return []Hit{}, nil
	} else if len(terms) > mostTerms {
		return nil, fault.New(fault.Invalid, "A search can have at most %d different words.", mostTerms)
	}
	ids, err := s.readable(ctx, acl.For(s.DB.Read(), who), who, q.RoomID)
	if err != nil {
		return nil, err
	}
	statement := `SELECT d.id, d.title, r.section_id, r.heading, r.body FROM document_words w CROSS JOIN document_index i CROSS JOIN documents d CROSS JOIN document_revisions r
		WHERE document_words MATCH $1 AND i.seq = w.rowid AND d.id = i.document_id AND r.document_id = d.id AND r.section_id = i.section_id AND r.version = i.version
		AND d.id IN (SELECT value FROM json_each($2)) AND ($3 = '' OR d.binding = $3) ORDER BY bm25(document_words, 4, 1) LIMIT $4`
	expression := s.expression(terms)
	if s.DB.Postgres() {
		statement = `SELECT d.id, d.title, r.section_id, r.heading, r.body FROM document_index i, documents d, document_revisions r
		WHERE i.words @@ CAST($1 AS tsquery) AND d.id = i.document_id AND r.document_id = d.id AND r.section_id = i.section_id AND r.version = i.version
		AND d.id IN (SELECT value FROM json_each($2)) AND ($3 = '' OR d.binding = $3) ORDER BY ts_rank(i.words, CAST($1 AS tsquery), 1) DESC LIMIT $4`
	}
	if q.Any {
		expression = strings.NewReplacer(" & ", " | ", `" "`, `" OR "`).Replace(expression)
	}
	rows, err := s.DB.Read().QueryContext(ctx, statement, expression, store.List(ids), string(q.Binding), cmp.Or(max(q.Limit, 0), 20))
	if err != nil {
		return nil, fmt.Errorf("search documents: %w", err)
	}
	defer rows.Close()
	hits := []Hit{}
	for rows.Next() {
		var hit Hit
		if err := rows.Scan(&hit.DocumentID, &hit.Title, &hit.SectionID, &hit.Heading, &hit.Snippet); err != nil {
			return nil, err
		}
		hit.Snippet = clip(outline.PlainText(hit.Snippet), 200)
		hits = append(hits, hit)
	}
	return hits, rows.Err()
}
