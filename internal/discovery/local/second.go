package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/wording"
)

// What the judge does when a model judges after it.

// Passages returns what to search with for each sketch.
func (j *Judge) Passages(ctx context.Context, sketches []match.Sketch) ([]match.Passage, error) {
	texts := make([]string, len(sketches))
	for i, sketch := range sketches {
		texts[i] = sketch.Text
	}
	vectors, err := j.words.embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	passages := make([]match.Passage, len(sketches))
	for i, sketch := range sketches {
		var stems []string
		for _, word := range wording.ParseBio(sketch.Text, j.words).Words {
			stems = append(stems, stem(word))
		}
		slices.Sort(stems)
		passages[i] = match.Passage{Corpus: sketch.Corpus, Text: sketch.Text, Terms: slices.Compact(stems), Vector: vectors[i]}
	}
	return passages, nil
}

// Contradictions returns, for each candidate, the rule that keeps the two apart however well they
// fit: place, budget, employer, or wanting the same thing. Whether they fit is left to the verdict.
func (j *Judge) Contradictions(ctx context.Context, c match.Case, verdicts []match.Verdict) ([]match.Rule, error) {
	dossiers, err := j.dossiersOf(ctx, append([]*intent.Party{c.Seeker}, c.Candidates...))
	if err != nil {
		return nil, err
	}
	seeker := dossiers[c.Seeker]
	wish := seeker.wish(c.Intent)
	if wish == nil {
		return nil, fmt.Errorf("intent %s seeks nothing", c.Intent)
	}
	rules := make([]match.Rule, len(c.Candidates))
	for i, candidate := range c.Candidates {
		rules[i] = pair(wish, seeker, dossiers[candidate]).contradiction(verdicts[i].Intent)
	}
	return rules, nil
}

func (p pairing) contradiction(named string) match.Rule {
	if _, same := p.sameSide(); same && !p.wish.prose {
		return match.SameSide
	}
	for _, bound := range p.binding(named) {
		if rule := bound.impractical(); rule != "" {
			return rule
		}
	}
	return ""
}

// binding returns the pairings whose terms must hold: with the intent that another judge named, and
// then with the one that plainly fits, so that naming another does not get round its terms.
func (p pairing) binding(named string) []pairing {
	all := slices.Concat(p.provider.supply, p.provider.wants)
	i := slices.IndexFunc(all, func(s *statement) bool { return s.id == named })
	if named == "" || i < 0 {
		p.by = cmp.Or(p.by, &statement{terms: p.provider.general})
		return []pairing{p}
	}
	theirs, stated := p, *all[i] // dossiers are shared
	stated.terms = stated.terms.Or(p.provider.general)
	theirs.by, theirs.offer, theirs.evidence = &stated, &stated, append(slices.Clip(p.evidence), stated.gist)
	if p.strength < passing {
		return []pairing{theirs}
	}
	return []pairing{theirs, p}
}
