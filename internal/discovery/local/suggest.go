package local

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/question"
	"parley/internal/discovery/wording"
)

var tradeNames, pastimeNames = namesOf(tradeLines), namesOf(pastimeLines)

// namesOf returns the first title of each of a glossary's lines.
func namesOf(text string) (names []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != '[' {
			title, _, _ := strings.Cut(line, ":")
			title, _, _ = strings.Cut(title, ",")
			names = append(names, title)
		}
	}
	return names
}

// nearness returns how near a statement is to each line: a cosine or, without an encoder, 1 where it has the title's words.
func (g *glossary) nearness(names []string, s *statement) []float32 {
	near, said := make([]float32, len(names)), s.indexed()
	switch {
	case said == nil:
	case g != nil && said.vector != nil:
		g.matrix.Dots(near, said.vector)
	default:
		for i, name := range names {
			words := wording.Words(name)
			if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(said.stems, stem(word)) }) {
				near[i] = 1
			}
		}
	}
	return near
}

// Suggest names what a vague statement may mean, by its words, its author's profile and what the
// statements around could answer. If it has no side, the best of each comes first.
func (j *Judge) Suggest(ctx context.Context, author *intent.Party, vague intent.Statement, around []intent.Statement) ([]intent.Suggestion, error) {
	if err := j.learn(ctx, []string{vague.Text, strings.Join(generic.Like, ", ")}); err != nil {
		return nil, err
	}
	parties := []*intent.Party{{Person: author.Person, Premises: author.Premises}}
	for _, said := range append([]intent.Statement{{Text: vague.Text, Side: cmp.Or(vague.Side, intent.Seeks)}}, around...) {
		parties = append(parties, &intent.Party{Intents: []intent.Intent{{ID: "suggested", Statement: said}}})
	}
	dossiers, err := j.dossiersOf(ctx, parties)
	if err != nil {
		return nil, err
	}
	of := func(parties ...*intent.Party) (all []*statement) {
		for _, party := range parties {
			all = slices.Concat(all, dossiers[party].wants, dossiers[party].supply)
		}
		return all
	}
	c := clues{named: j.specific(wording.Words(vague.Text)), profile: of(parties[0]), said: of(parties[1]), around: of(parties[2:]...)}
	var bySide [][]intent.Suggestion
	for _, side := range []intent.Side{intent.Seeks, intent.Offers, intent.Peer} {
		if side == intent.Peer && cmp.Or(vague.Side, side) == side {
			bySide = append(bySide, c.suggest(side, j.pastimes, pastimeNames))
		} else if cmp.Or(vague.Side, side) == side {
			bySide = append(bySide, c.suggest(side, j.trades, tradeNames))
		}
	}
	var suggestions []intent.Suggestion
	for place := range question.MostOptions {
		for _, ranked := range bySide {
			if place < len(ranked) && len(suggestions) < question.MostOptions {
				suggestions = append(suggestions, ranked[place])
			}
		}
	}
	return suggestions, nil
}

// clues tell what a vague statement means.
type clues struct {
	// named are the stems of its words that are not generic.
	named                 []string
	said, profile, around []*statement
}

var counterparts = map[intent.Side]intent.Side{intent.Seeks: intent.Offers, intent.Offers: intent.Seeks, intent.Peer: intent.Peer}

// suggest ranks a glossary's lines for one side. The words count most, then who could answer and the profile.
func (c clues) suggest(side intent.Side, g *glossary, names []string) []intent.Suggestion {
	// trusted is the cosine from which a statement is of its nearest line, as for a mirror.
	const trusted = 0.4
	rank, met := make([]float32, len(names)), make([]float32, len(names))
	for _, s := range c.around {
		if near := g.nearness(names, s); s.side == counterparts[side] && slices.Max(near) >= trusted {
			i := slices.Index(near, slices.Max(near))
			met[i] += (1 - met[i]) / 2 // so that a crowd does not drown the words
		}
	}
	addTo(rank, 0.5, met)
	for _, s := range c.profile {
		addTo(rank, 0.5/float32(len(c.profile)), g.nearness(names, s))
	}
	if len(c.named) > 0 {
		for _, s := range c.said {
			addTo(rank, 1, g.nearness(names, s))
		}
	} else if g != nil {
		// What is near "help" says nothing of this person. The broadest lines presume the least.
		broad := make([]float32, len(names))
		g.matrix.Dots(broad, g.mean)
		addTo(rank, 0.25, broad)
	}
	var order []int
	for i, name := range names {
		if slices.ContainsFunc(wording.Words(name), func(word string) bool { return slices.Contains(c.named, stem(word)) }) {
			rank[i] += 0.5
		}
		if rank[i] > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[b], rank[a]) })
	suggestions := make([]intent.Suggestion, min(len(order), question.MostOptions))
	for place := range suggestions {
		suggestions[place] = intent.Suggestion{Name: names[order[place]], Side: side, Met: met[order[place]] > 0}
	}
	return suggestions
}

// Akin reports whether two statements could be about one thing: all that either names is in the other.
// So a plumber in Leeds is akin to one in York, but not to a roofer in Leeds, nor a Go developer to a React one.
func (j *Judge) Akin(a, b intent.Statement) bool {
	within := func(a, b intent.Statement) bool {
		frame, has := wording.Parse(a, j.words), j.specific(wording.Words(b.Text))
		named := j.specific(frame.Nouns)
		if len(named) == 0 {
			named = j.specific(frame.Words)
		}
		return len(named) > 0 && !slices.ContainsFunc(named, func(word string) bool { return !slices.Contains(has, word) })
	}
	return within(a, b) || within(b, a)
}
