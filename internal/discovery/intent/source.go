package intent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/outline"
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
	source.Title = outline.Clip(source.Title, longestTitle-1)
	for _, text := range texts {
		if err := store.CheckText("An intent", text); err != nil {
			return Creation{}, err
		}
	}
	found, err := s.readAll(ctx, who, texts)
	if err != nil {
		return Creation{}, err
	}
	reading := Reading{Vague: found.Vague, Found: found.Found}
	for _, statement := range found.Statements {
		if len(reading.Statements) == mostAtOnce || utf8.RuneCountInString(statement.Text) > LongestText {
			reading.Vague = append(reading.Vague, statement)
		} else if !slices.Contains(reading.Statements, statement) {
			reading.Statements = append(reading.Statements, statement)
		}
	}
	if len(reading.Statements) == 0 {
		return Creation{Intents: []Saved{}, LeftOut: reading.leftOut(), Message: fmt.Sprintf("Nothing in %q reads as something to seek or offer.", Summarise(source.Title))}, nil
	}
	understood, err := s.understand(ctx, who.Person, reading.Statements, reading.findings())
	if err != nil {
		return Creation{}, err
	}
	return s.propose(ctx, who, Draft{NetworkID: who.Network, Source: source}, reading, understood)
}

// readAll reads texts in one call of the model, if that can hold them, and otherwise each locally.
func (s *Service) readAll(ctx context.Context, who access.Actor, texts []string) (all Reading, err error) {
	if whole := strings.Join(texts, "\n"); whole != "" && utf8.RuneCountInString(whole) <= 2*LongestText {
		if reading, done, err := s.interpret(ctx, who, Draft{Text: whole, NetworkID: who.Network}, ""); done {
			return reading, err
		}
	}
	for _, text := range texts {
		found, err := s.Judge.Verify(ctx, Answer{Text: text})
		if err != nil {
			return all, err
		}
		all.Statements, all.Vague = append(all.Statements, found.Statements...), append(all.Vague, found.Vague...)
	}
	return all, nil
}
