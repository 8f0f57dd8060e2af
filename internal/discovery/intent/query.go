package intent

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
)

// Query is a question about a text. Each label is the very words that choosing it says.
type Query struct {
	Prompt  string            `json:"prompt"`
	Options []question.Option `json:"options"`
}

// LongestQuery bounds a Query's prompt, and leaves room to quote the text and say what an answer does.
const LongestQuery = 160

// Suggestion is something that a vague statement may mean.
type Suggestion struct {
	// Name is a trade or, for Peer, a pastime. It comes from a glossary, and is nobody's words.
	Name string
	Side Side
	// Met means that someone in the person's networks could answer it.
	Met bool
}

// suggest returns what a statement may mean, going by its person's profile and by intents that they can read already.
func (s *Service) suggest(ctx context.Context, userID, networkID string, vague Statement) ([]Suggestion, error) {
	const latest = 100
	author, err := s.author(ctx, userID, networkID)
	if err != nil {
		return nil, err
	}
	networks, err := network.Of(ctx, s.DB.Read(), userID)
	if err != nil {
		return nil, fmt.Errorf("read memberships: %w", err)
	}
	networks = slices.DeleteFunc(networks, func(id string) bool { return networkID != "" && id != networkID })
	rows, err := query.New(s.DB.Read()).ListInNetworks(ctx, query.ListInNetworksParams{NetworkIds: store.List(networks), Most: latest})
	if err != nil {
		return nil, fmt.Errorf("read intents: %w", err)
	}
	var around []Statement
	for _, row := range rows {
		if row.Intent.UserID != userID {
			around = append(around, Statement{row.Intent.Text, Side(row.Intent.Side)})
		}
	}
	return s.Judge.Suggest(ctx, author, vague, around)
}

// one is the name with its article.
func (s Suggestion) one() string {
	spelt := len(s.Name) > 1 && s.Name[1] < 'a' // "an SEO specialist", "a UX designer"
	if first := s.Name[0]; spelt && slices.Contains([]byte("AEFHILMNORSXi"), first) || slices.Contains([]byte("aeioAEIO"), first) {
		return "an " + s.Name
	}
	return "a " + s.Name
}

// outlook says what choosing it is likely to bring.
func (s Suggestion) outlook() string {
	switch {
	case !s.Met:
		return "No recent post seems to match, so it may take a while."
	case s.Side == Seeks:
		return "Someone in your networks offers this."
	case s.Side == Offers:
		return "Someone in your networks needs this."
	}
	return "Someone in your networks wants this too."
}

// whole words it as an intent of its own.
func (s Suggestion) whole() question.Option {
	label := map[Side]string{Seeks: "I need " + s.one(), Offers: "I can help as " + s.one(), Peer: "Looking for a partner for " + s.Name}[s.Side]
	return question.Option{Label: label, Description: s.outlook()}
}

// detail words it as the end of an intent.
func (s Suggestion) detail() question.Option {
	label := map[Side]string{Seeks: "such as " + s.one(), Offers: "as " + s.one(), Peer: "for " + s.Name}[s.Side]
	return question.Option{Label: label, Description: s.outlook()}
}
