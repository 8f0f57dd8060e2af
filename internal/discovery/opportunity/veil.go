package opportunity

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity/internal/query"
)

// Veil tells which opportunities may rest on an incognito intent. The dashboard's ListIntroductions has the same rule in SQL.
type Veil struct {
	byPerson map[string][]query.ListIncognitoRow
}

// VeilOver returns the Veil for some opportunities.
func VeilOver(ctx context.Context, from store.Querier, all []Opportunity) (Veil, error) {
	var people []string
	for _, o := range all {
		people = append(people, o.Seeker, o.Provider)
	}
	rows, err := query.New(from).ListIncognito(ctx, store.List(people))
	if err != nil {
		return Veil{}, fmt.Errorf("read intents: %w", err)
	}
	v := Veil{map[string][]query.ListIncognitoRow{}}
	for _, row := range rows {
		v.byPerson[row.UserID] = append(v.byPerson[row.UserID], row)
	}
	return v, nil
}

// Covers reports whether o may rest on an incognito intent of one of its people. One that is
// newer than o does not count, or o's vanishing would tell a third person that it was posted.
func (v Veil) Covers(o Opportunity, person string) bool {
	return slices.ContainsFunc(v.byPerson[person], func(held query.ListIncognitoRow) bool {
		// Peers and mutual help rest on intents that the row does not name. A model reads all of a provider's offers, whatever it names.
		unnamed := o.Relation != Helps || o.Tier == ByModel && person == o.Provider && intent.Side(held.Side) == intent.Offers
		return held.ID == o.IntentOf(person) || unnamed && !o.ByHand() && held.CreatedAt <= o.UpdatedAt
	})
}

// shareable returns those of the opportunities that cannot rest on an incognito intent.
// Of the rest, even the two names would tell a third person too much.
func shareable(ctx context.Context, from store.Querier, all []Opportunity) ([]Opportunity, error) {
	v, err := VeilOver(ctx, from, all)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(all), func(o Opportunity) bool { return v.Covers(o, o.Seeker) || v.Covers(o, o.Provider) }), nil
}
