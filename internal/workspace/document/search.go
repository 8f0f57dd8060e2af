package document

import (
	"cmp"
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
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
	terms := slices.Compact(slices.Sorted(slices.Values(lexicon{}.terms(q.Text, true))))
	if len(terms) == 0 {
		return []Hit{}, nil
	} else if len(terms) > mostTerms {
		return nil, fault.New(fault.Invalid, "A search can have at most %d different words.", mostTerms)
	}
	from := acl.View(s.DB.Read())
	viewer, err := s.memo.For(ctx, from, who)
	if err != nil {
		return nil, err
	}
	search := search{s, from, viewer, s.expression(terms, q.Any), cmp.Or(max(q.Limit, 0), 20)}
	entries, err := search.run(ctx, who, q)
	if err != nil {
		return nil, err
	}
	return s.hits(ctx, entries, terms)
}

type search struct {
	*Service
	from       store.Querier
	viewer     *acl.Viewer
	expression string
	limit      int
}

// run goes from the cheapest way to the surest. Judging only the best matches is enough for a rare word, or
// for a reader who sees most. Any other reader sees little, so it is cheap to search within what they might see.
func (s search) run(ctx context.Context, who access.Actor, q Query) ([]entry, error) {
	if q.RoomID == "" && q.Binding == "" {
		// A longer list costs a rare word more than it saves.
		const longest = 500
		reader := cmp.Or(who.Person, who.Room)
		likely, err := acl.Recall[[]string](ctx, &s.memo, s.from, reader)
		if err != nil {
			return nil, err
		}
		if likely == nil || len(likely) > longest {
			if found, sure, err := s.attempt(ctx, nil); err != nil || sure {
				return found, err
			}
			likely, err = acl.Remember(ctx, &s.memo, s.from, reader, func() ([]string, error) {
				return idsOf(s.viewer.Candidates(ctx, acl.Read, objectKind))
			})
			if err != nil {
				return nil, err
			}
		}
		if found, sure, err := s.attempt(ctx, likely); err != nil || sure {
			return found, err
		}
	}
	readable, err := s.readable(ctx, s.viewer, who, q.RoomID, q.Binding)
	if err != nil {
		return nil, err
	}
	found, _, err := s.attempt(ctx, readable)
	return found, err
}

// attempt returns the readable ones of the best matches, and whether it is sure to have missed none.
func (s search) attempt(ctx context.Context, within []string) (found []entry, sure bool, err error) {
	most := 2 * s.limit // as a title may yield to a section
	best, err := s.rank(ctx, s.expression, most, within)
	if err != nil {
		return nil, false, err
	}
	all := len(best) < most
	for best = withoutTitles(best); len(best) > 0 && len(found) < s.limit; {
		batch := best[:min(len(best), s.limit)]
		ids := make([]string, len(batch))
		for i, e := range batch {
			ids[i] = e.documentID
		}
		if ids, err = allowed(ctx, s.viewer, ids); err != nil {
			return nil, false, err
		}
		for _, e := range batch {
			if slices.Contains(ids, e.documentID) {
				found = append(found, e)
			}
		}
		if best = best[len(batch):]; !all && within == nil && 2*len(found) < s.limit { // the rest would hardly fill the page
			break
		}
	}
	return found[:min(len(found), s.limit)], all || len(found) >= s.limit, nil
}

// withoutTitles lets the best section of a document take the place of its title.
func withoutTitles(entries []entry) (kept []entry) {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.sectionID == TitleID }) {
		return entries
	}
	best, placed := map[string]entry{}, map[entry]bool{}
	for _, e := range slices.Backward(entries) {
		if e.sectionID != TitleID {
			best[e.documentID] = e
		}
	}
	for _, e := range entries {
		if section, has := best[e.documentID]; has && e.sectionID == TitleID {
			e = section
		}
		if !placed[e] {
			kept, placed[e] = append(kept, e), true
		}
	}
	return kept
}
