package opportunity_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/discovery/opportunity"
)

// finds draws latent opportunities among few people, so that they compete.
func finds(t *rapid.T) []opportunity.Opportunity {
	const people = 7
	all := make([]opportunity.Opportunity, rapid.IntRange(1, 60).Draw(t, "finds"))
	for i := range all {
		seeker := rapid.IntRange(0, people-1).Draw(t, "seeker")
		provider := (seeker + rapid.IntRange(1, people-1).Draw(t, "provider")) % people
		all[i] = opportunity.Opportunity{
			ID: fmt.Sprint(i), Draw: int64(i), Status: opportunity.Latent,
			Network: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "network"),
			Seeker:  fmt.Sprint(seeker), SeekerIntent: fmt.Sprint(seeker, "/", rapid.IntRange(0, 2).Draw(t, "wish")),
			Provider: fmt.Sprint(provider), ProviderIntent: fmt.Sprint(provider, "/", rapid.IntRange(0, 2).Draw(t, "offer")),
			Relation: rapid.SampledFrom([]opportunity.Relation{opportunity.Helps, opportunity.Mutual, opportunity.Peers}).Draw(t, "relation"),
			Score:    float64(5 * rapid.IntRange(10, 20).Draw(t, "score")),
		}
	}
	return all
}

func checkLimits(t *rapid.T, begun []opportunity.Opportunity, caps map[string]int, rooms opportunity.Rooms) {
	load, paired, filled := map[[2]string]int{}, map[[2]string]bool{}, map[string]int{}
	for _, o := range begun {
		for _, id := range []string{o.SeekerIntent, o.ProviderIntent} {
			if size, set := rooms.Size[id]; set && o.Status != opportunity.Rejected && o.Status != opportunity.Stalled {
				if filled[id]++; filled[id] > size {
					t.Fatalf("%s is over its room of %d", id, size)
				}
			}
		}
		if o.Status != opportunity.Negotiating && o.Status != opportunity.Pending {
			continue
		}
		pair := [2]string{min(o.Seeker, o.Provider), max(o.Seeker, o.Provider)}
		if paired[pair] {
			t.Fatalf("%v have two live opportunities", pair)
		}
		paired[pair] = true
		for _, person := range pair {
			if _, set := rooms.Size[o.IntentOf(person)]; set {
				continue
			}
			seat := [2]string{o.Network, person}
			if load[seat]++; load[seat] > caps[o.Network] {
				t.Fatalf("%s is over the cap of %d in %s", person, caps[o.Network], o.Network)
			}
		}
	}
}

// checkRoomIsUsed fails if a strong find was passed over although both its intents have room left.
func checkRoomIsUsed(t *rapid.T, latent, begun []opportunity.Opportunity, rooms opportunity.Rooms) {
	left, tried := maps.Clone(rooms.Size), map[[2]string]bool{}
	for _, o := range begun {
		tried[[2]string{o.Seeker, o.Provider}], tried[[2]string{o.Provider, o.Seeker}] = true, true
		if o.Status != opportunity.Rejected && o.Status != opportunity.Stalled {
			left[o.SeekerIntent]--
			left[o.ProviderIntent]--
		}
	}
	for _, o := range latent {
		if o.Score >= opportunity.Strong && left[o.SeekerIntent] > 0 && left[o.ProviderIntent] > 0 && !tried[[2]string{o.Seeker, o.Provider}] {
			t.Fatalf("there was room for %+v", o)
		}
	}
}

// Each wave plans what is still latent, after the agents settled the wave before.
func TestPlanKeepsItsLimitsInAnyOrder(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	outcomes := rapid.SampledFrom([]opportunity.Status{opportunity.Negotiating, opportunity.Pending, opportunity.Accepted, opportunity.Rejected, opportunity.Stalled})
	rapid.Check(t, func(t *rapid.T) {
		caps := map[string]int{"a": rapid.IntRange(1, 4).Draw(t, "cap a"), "b": rapid.IntRange(1, 4).Draw(t, "cap b")}
		latent := finds(t)
		latent[0].Score = 100 // so that something must be chosen
		rooms := opportunity.Rooms{Size: map[string]int{}}
		for _, o := range latent[:rapid.IntRange(0, len(latent)).Draw(t, "with room")] {
			rooms.Size[rapid.SampledFrom([]string{o.SeekerIntent, o.ProviderIntent}).Draw(t, "intent")] = rapid.IntRange(1, 5).Draw(t, "room")
		}
		var begun []opportunity.Opportunity
		for range 3 {
			chosen := opportunity.Plan(latent, begun, caps, rooms)
			shuffled := opportunity.Plan(rapid.Permutation(latent).Draw(t, "latent"), rapid.Permutation(begun).Draw(t, "begun"), caps, rooms)
			if !slices.Equal(chosen, shuffled) {
				t.Fatalf("the order of its input changed the plan:\n%v\n%v", chosen, shuffled)
			}
			if len(begun)+len(chosen) == 0 {
				t.Fatal("nothing was chosen")
			}
			for i, o := range chosen {
				at := slices.Index(latent, o)
				if at < 0 {
					t.Fatalf("%+v is not latent, or was chosen twice", o)
				}
				latent = slices.Delete(latent, at, at+1)
				chosen[i].Status = opportunity.Negotiating
			}
			checkLimits(t, slices.Concat(begun, chosen), caps, rooms)
			checkRoomIsUsed(t, latent, slices.Concat(begun, chosen), rooms)
			for _, o := range chosen {
				o.Status = outcomes.Draw(t, "outcome")
				begun = append(begun, o)
			}
		}
	})
}
