package pool

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/discovery/place"
	"parley/internal/discovery/terms"
)

// Local is the miner that needs no model. It knows the practical terms that the grammar reads, and nothing of skills.
type Local struct{}

// topic is a kind of axis.
type topic struct {
	name, title, prompt string
	// stated reports whether an intent has settled it already.
	stated func(terms.Terms) bool
	// side returns where a candidate stands, or "" if they do not say or would do either.
	side func(t terms.Terms, location string) string
}

// Schedule.Week has four bits a day from Monday: morning, afternoon, evening and night.
const (
	weekend = 0xff << (5 * 4)
	daytime = 0x3333333
)

var topics = []topic{
	{
		"place", "Place", "Where would suit you best?",
		func(t terms.Terms) bool { return len(t.Places) > 0 || t.Remote && !t.InPerson },
		func(t terms.Terms, location string) string {
			places := t.Places
			if len(places) == 0 {
				places = place.Parse(location)
			}
			// Several readings mean several places, or a name that several towns share.
			if len(places) != 1 {
				return ""
			}
			return "in " + places[0].Name
		},
	},
	{
		"presence", "Meeting", "Would you rather meet in person, or remotely?",
		func(t terms.Terms) bool { return t.InPerson || t.Remote },
		func(t terms.Terms, _ string) string { return either(t.InPerson, "in person", t.Remote, "remote") },
	},
	{
		"money", "Cost", "Some of the people found charge, and some do not. Which would you rather?",
		func(t terms.Terms) bool { return t.Money != terms.Money{} },
		func(t terms.Terms, _ string) string {
			return either(t.Money.Free, "free of charge", t.Money.Paid || t.Money.Low+t.Money.High > 0 && t.Money.Per != terms.Round, "paid")
		},
	},
	{
		"days", "Days", "Which days suit you best?",
		func(t terms.Terms) bool { return t.Time.Week != 0 },
		func(t terms.Terms, _ string) string {
			return either(t.Time.Week&^weekend != 0, "on weekdays", t.Time.Week&weekend != 0, "at weekends")
		},
	},
	{
		"hours", "Time of day", "What time of day suits you best?",
		func(t terms.Terms) bool { return t.Time.Week != 0 },
		func(t terms.Terms, _ string) string {
			return either(t.Time.Week&daytime != 0, "in the daytime", t.Time.Week&^daytime != 0, "in the evening")
		},
	},
}

// either returns the one of two sides that holds, if just one does.
func either(first bool, firstSide string, second bool, secondSide string) string {
	switch {
	case first == second:
		return ""
	case first:
		return firstSide
	}
	return secondSide
}

func (t topic) sidesOf(candidates []Candidate) []string {
	sides := make([]string, len(candidates))
	for i, c := range candidates {
		read, _ := terms.Read(c.Text)
		sides[i] = t.side(read, c.Location)
	}
	return sides
}

// Mine proposes each topic that the intent leaves open, with its three commonest sides.
func (l Local) Mine(ctx context.Context, who access.Actor, brief Brief) ([]Split, error) {
	const mostSides = 3
	own, _ := terms.Read(brief.Intent)
	var axes []Axis
	for _, t := range topics {
		if t.stated(own) || slices.ContainsFunc(brief.Settled, func(a Axis) bool { return a.Topic == t.name }) {
			continue
		}
		counts := map[string]int{}
		for _, side := range t.sidesOf(brief.Candidates) {
			counts[side]++
		}
		delete(counts, "")
		sides := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		if axis := (Axis{t.name, t.title, t.prompt, sides[:min(len(sides), mostSides)]}); len(sides) > 1 && axis.Question().Check() == nil {
			axes = append(axes, axis)
		}
	}
	placed, err := l.Place(ctx, who, axes, brief.Candidates)
	splits := make([]Split, len(axes))
	for i := range axes {
		splits[i] = Split{axes[i], placed[i]}
	}
	return splits, err
}

// Place reads each candidate's terms. On an axis that is not its own, it places nobody.
func (Local) Place(_ context.Context, _ access.Actor, axes []Axis, candidates []Candidate) ([][]int, error) {
	placed := make([][]int, len(axes))
	for a, axis := range axes {
		placed[a] = slices.Repeat([]int{Unplaced}, len(candidates))
		if t := slices.IndexFunc(topics, func(t topic) bool { return t.name == axis.Topic }); t >= 0 {
			for i, side := range topics[t].sidesOf(candidates) {
				placed[a][i] = slices.Index(axis.Sides, side) // Unplaced, if it is none of them
			}
		}
	}
	return placed, nil
}
