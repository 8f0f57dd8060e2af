package local_test

import (
	"slices"
	"testing"
)

// Model-labelled: what a member would expect each network to take, and what plainly belongs elsewhere.
var purposes = []struct {
	prompt          string
	belong, foreign []string
}{
	{"Founders in Berlin",
		[]string{"I need an accountant", "Looking for a seed investor", "I need a lawyer for a shareholder agreement", "I can design logos", "Looking for two desks to rent"},
		[]string{"I need a babysitter in Sydney", "Selling my old fishing rods", "Looking for a bridge partner"}},
	{"Neighbours helping each other",
		[]string{"I need a ladder", "I can walk dogs", "I need a plumber", "I can teach piano", "Looking for a lift to the airport"},
		[]string{"Raising a Series B for our chip company", "Seeking a co-author for a paper on protein folding", "Hiring a remote Kubernetes engineer"}},
	{"Marine biology researchers",
		[]string{"I need a statistician", "Looking for coral reef survey data", "I can review grant applications", "I need a boat for June", "I can teach R"},
		[]string{"I need a wedding photographer", "Selling a sofa", "Looking for a salsa partner"}},
	{"Parents at Oakfield primary school",
		[]string{"I need a babysitter", "I can tutor maths", "Looking for a second-hand bike", "I can bake birthday cakes", "Looking for a car share"},
		[]string{"Seeking a distributor for industrial valves", "I need a patent attorney", "Looking for a seed investor"}},
	{"Independent musicians and producers",
		[]string{"Looking for a drummer", "I need a van for a weekend", "I can mix and master tracks", "I need help with my tax return", "I can shoot videos"},
		[]string{"I need a roofer", "Looking for a chemistry tutor", "I can service tractors"}},
	{"Climate tech builders and funders",
		[]string{"Looking for a battery engineer", "I need a recruiter", "I can advise on carbon accounting", "I need a patent attorney", "I can review pitch decks"},
		[]string{"Looking for a tennis partner", "I can groom poodles", "I need a piano tuner"}},
}

// This is why a network's purpose keeps nothing out. If it fails, a better encoder may allow a filter.
func TestAPurposeCannotTellWhatBelongs(t *testing.T) {
	j := withEncoder(t)
	var belong, foreign []float32
	for _, p := range purposes {
		scores, err := j.Relevance(t.Context(), slices.Concat(p.belong, p.foreign), []string{p.prompt})
		if err != nil {
			t.Fatal(err)
		}
		flat := slices.Concat(scores...)
		belong, foreign = append(belong, flat[:len(p.belong)]...), append(foreign, flat[len(p.belong):]...)
	}
	below := func(scores []float32, least float32) int {
		return len(slices.DeleteFunc(slices.Clone(scores), func(score float32) bool { return score >= least }))
	}
	for _, least := range []float32{slices.Min(belong), 0.05, 0.1, 0.2, 0.7} {
		t.Logf("%.2f keeps out %d of %d that belong, and %d of %d that do not", least, below(belong, least), len(belong), below(foreign, least), len(foreign))
	}
	if stopped := below(foreign, slices.Min(belong)); 2*stopped >= len(foreign) {
		t.Errorf("a harmless threshold stops %d of %d", stopped, len(foreign))
	}
}
