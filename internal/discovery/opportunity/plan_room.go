package opportunity

import (
	"context"
	"maps"
	"slices"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity/internal/query"
)

// Rooms are the numbers of people that some intents are for. An introduction
// takes room while it is live, and for good once it is accepted.
type Rooms struct {
	// Size holds only the intents that have one.
	Size map[string]int
	// reverse holds the best find of peers or of mutual help, by its seeker and
	// provider. It names the intents that the find in the other direction does not.
	reverse map[[2]string]Opportunity
}

func roomsOf(ctx context.Context, from store.Querier, people []string) (Rooms, error) {
	sizes, owners, err := intent.Rooms(ctx, from, people)
	if err != nil || len(sizes) == 0 {
		return Rooms{}, err
	}
	finds, err := decode(query.New(from).ListTwoWay(ctx, store.List(owners)))
	rooms := Rooms{sizes, map[[2]string]Opportunity{}}
	for _, o := range finds { // the best comes last
		rooms.reverse[[2]string{o.Seeker, o.Provider}] = o
	}
	return rooms, err
}

// under returns those of a person's intents that have room, and that o rests on.
func (r Rooms) under(o Opportunity, person string) (intents []string) {
	ids := [2]string{o.IntentOf(person)}
	if back := r.reverse[[2]string{o.Provider, o.Seeker}]; back.Relation == o.Relation && !o.ByHand() {
		ids[1] = back.IntentOf(person)
	}
	for _, id := range ids {
		if _, set := r.Size[id]; set && !slices.Contains(intents, id) {
			intents = append(intents, id)
		}
	}
	return intents
}

func (r Rooms) taken(o Opportunity) []string {
	return append(r.under(o, o.Seeker), r.under(o, o.Provider)...)
}

// within returns what the other networks leave to this one.
func (r Rooms) within(networkID string, begun []Opportunity) Rooms {
	r.Size = maps.Clone(r.Size)
	for _, o := range begun {
		if o.Network != networkID && (o.placed() || o.Status == Accepted) {
			for _, id := range r.taken(o) {
				r.Size[id]--
			}
		}
	}
	return r
}
