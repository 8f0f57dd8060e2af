package opportunity

import (
	"context"
	"fmt"

	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
)

// Outline is a match as a third person may know it: an introducer, or an organiser who reviews it.
type Outline struct {
	ID       string   `json:"opportunityId"`
	Network  string   `json:"networkId"`
	Relation Relation `json:"relation"`
	// Sides has the seeker first.
	Sides [2]Side `json:"parties"`
}

// Names returns those of its two people.
func (o Outline) Names() string { return o.Sides[0].Name + " and " + o.Sides[1].Name }

// Side is one of the two people in an Outline.
type Side struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Avatar string `json:"avatar"`
	Role   Role   `json:"role"`
	Words  string `json:"intent,omitempty" doc:"What they share in the network that the match rests on"`
}

// outlines returns those of the opportunities, by id.
func outlines(ctx context.Context, from store.Querier, all []Opportunity) (map[string]Outline, error) {
	ids, byID := make([]string, len(all)), map[string]Opportunity{}
	for i, o := range all {
		ids[i], byID[o.ID] = o.ID, o
	}
	rows, err := query.New(from).ListGrounds(ctx, store.List(ids))
	if err != nil {
		return nil, fmt.Errorf("read matches: %w", err)
	}
	found := map[string]Outline{}
	for _, row := range rows {
		o := byID[row.ID]
		found[o.ID] = Outline{o.ID, o.Network, o.Relation, [2]Side{
			{o.Seeker, row.SeekerName, row.SeekerAvatar, o.roleOf(o.Seeker), row.SeekerWords},
			{o.Provider, row.ProviderName, row.ProviderAvatar, o.roleOf(o.Provider), row.ProviderWords},
		}}
	}
	return found, nil
}
