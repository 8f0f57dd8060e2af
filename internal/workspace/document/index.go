package document

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
)

// The full-text index is the one part that differs between the databases.

// reindex drops some sections from the index, and then adds others.
func (s *Service) reindex(ctx context.Context, tx *store.Tx, documentID string, stale []string, fresh []Section) error {
	if len(stale) > 0 {
		const drop = `DELETE FROM document_index WHERE document_id = $1 AND section_id IN (SELECT value FROM json_each(CAST($2 AS TEXT)))`
		if _, err := tx.ExecContext(ctx, drop, documentID, store.List(stale)); err != nil {
			return fmt.Errorf("drop from the index: %w", err)
		}
	}
	var ids, vectors []string
	var versions []int64
	for _, section := range fresh {
		heading, body := termsOf(section.plainHeading(), false), termsOf(outline.PlainText(section.Body), false)
		vector, err := vectorOf(heading, body) // on both databases, so that they refuse the same
		if err != nil {
			return err
		}
		if s.DB.Postgres() {
			ids, versions, vectors = append(ids, section.ID), append(versions, section.revision), append(vectors, vector)
		} else if err := indexInSQLite(ctx, tx, documentID, section, heading, body); err != nil {
			return fmt.Errorf("index a section: %w", err)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	const add = `INSERT INTO document_index (document_id, section_id, version, words)
		SELECT $1, id, version, CAST(words AS tsvector) FROM unnest(CAST($2 AS TEXT[]), CAST($3 AS BIGINT[]), CAST($4 AS TEXT[])) AS given (id, version, words)`
	if _, err := tx.ExecContext(ctx, add, documentID, ids, versions, vectors); err != nil {
		return fmt.Errorf("index sections: %w", err)
	}
	return nil
}

// plainHeading is the heading without its marks. A title has none.
func (s Section) plainHeading() string {
	if s.ID == TitleID || !strings.ContainsAny(s.Heading, markup) {
		return s.Heading
	}
	return outline.PlainText("# " + s.Heading)
}

// markup holds a character of each of Markdown's inline marks.
const markup = "*_`[<&\\~"

func indexInSQLite(ctx context.Context, tx *store.Tx, documentID string, section Section, heading, body []string) error {
	result, err := tx.ExecContext(ctx, `INSERT INTO document_index (document_id, section_id, version) VALUES ($1, $2, $3)`, documentID, section.ID, section.revision)
	if err != nil {
		return err
	}
	seq, err := result.LastInsertId()
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO document_words (rowid, heading, body) VALUES ($1, $2, $3)`, seq, strings.Join(heading, " "), strings.Join(body, " "))
	}
	return err
}

// vectorOf writes terms as a tsvector. Ranking needs only how often each occurs, so its places are 1, 2 and so on.
func vectorOf(heading, body []string) (string, error) {
	const (
		mostPlaces = 4
		mostBytes  = 1<<20 - 1 // PostgreSQL's limit
	)
	var vector strings.Builder
	counts, bytes := map[string]int{}, 0
	for i, term := range append(heading[:len(heading):len(heading)], body...) {
		if counts[term]++; counts[term] > mostPlaces {
			continue
		} else if bytes += 2; counts[term] == 1 {
			bytes += len(term) + 3
		}
		if vector.WriteString(" '" + term + "':" + strconv.Itoa(counts[term])); i < len(heading) {
			vector.WriteByte('A')
		}
	}
	if bytes > mostBytes {
		return "", fault.New(fault.Invalid, "A section's different words can take up at most 1 MB. Divide it with headings.")
	}
	return vector.String(), nil
}

// entry is a section in the index.
type entry struct {
	documentID, sectionID string
}

// expression writes terms as a query for all of them. They hold no quotes.
func (s *Service) expression(terms []string) string {
	if s.DB.Postgres() {
		return "'" + strings.Join(terms, "' & '") + "'"
	}
	return `"` + strings.Join(terms, `" "`) + `"`
}
