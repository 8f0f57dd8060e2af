package intent

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/store"
)

// The types of source. All but the first two are Index Network's.
const (
	FromMember      = "member"
	FromRoster      = "roster"
	FromFile        = "file"
	FromLink        = "link"
	FromIntegration = "integration"
	FromEnrichment  = "enrichment"
)

// LongestText is in characters, and bounds Draft.Text as its tag does.
const LongestText = 4000

// Source is where an intent was drawn from. The zero Source means that it was typed.
type Source struct {
	Type string `json:"type"`
	// Title is a file's name or a link's address. Only the intent's own person gets it.
	Title string `json:"title,omitempty"`
}

// SourceType says where one of the caller's own intents came from.
func (v View) SourceType() string {
	switch {
	case v.ByRoster:
		return FromRoster
	case v.source.Type != "":
		return v.source.Type
	}
	return FromMember
}

// ProposeFrom proposes what the texts, drawn from a source, ask and offer. It asks no question and
// ends no intent. What is too general, too long or past the most that one text can hold is left out.
func (s *Service) ProposeFrom(ctx context.Context, who access.Actor, texts []string, source Source) (Creation, error) {
	const longestTitle = 2000
	if err := store.CheckText("A source's title", source.Title); err != nil {
		return Creation{}, err
	}
	source.Title = shorten(source.Title, longestTitle)
	var reading Reading
	for _, text := range texts {
		if err := store.CheckText("An intent", text); err != nil {
			return Creation{}, err
		}
		found, err := s.Judge.Verify(ctx, Answer{Text: text})
		if err != nil {
			return Creation{}, err
		}
		reading.Vague = append(reading.Vague, found.Vague...)
		for _, statement := range found.Statements {
			if len(reading.Statements) == mostAtOnce || utf8.RuneCountInString(statement.Text) > LongestText {
				reading.Vague = append(reading.Vague, statement)
			} else if !slices.Contains(reading.Statements, statement) {
				reading.Statements = append(reading.Statements, statement)
			}
		}
	}
	if len(reading.Statements) == 0 {
		return Creation{Intents: []Saved{}, LeftOut: reading.leftOut(), Message: fmt.Sprintf("Nothing in %q reads as something to seek or offer.", summarise(source.Title))}, nil
	}
	understood, err := s.understand(ctx, who.Person, reading.Statements)
	if err != nil {
		return Creation{}, err
	}
	return s.propose(ctx, who, Draft{NetworkID: who.Network, Source: source}, reading, understood)
}
