package local

import (
	"context"
	"slices"
)

// People seldom say that a plumber must be local. These examples let the
// encoder tell work and pastimes that need presence from those that do not.
var (
	inPerson = []string{
		"plumber, electrician or builder for repairs at my house",
		"gardening, tree work and outdoor labour",
		"cleaning my home",
		"moving furniture with a van",
		"babysitting and childcare",
		"a carer for an elderly relative",
		"walking dogs and looking after pets or animals",
		"a game of tennis, squash, badminton or golf",
		"a team for football, basketball or another sport",
		"running, cycling, hiking or swimming together",
		"a personal trainer at the gym",
		"physiotherapy, massage or a dentist",
		"a haircut or beauty treatment",
		"driving lessons or a lift by car",
		"a mechanic to repair a car, a bike or an appliance",
		"a room, desk, studio or venue to rent",
		"a flatmate or somewhere to live",
		"playing in a band, singing in a choir, rehearsals",
		"a dance, pottery or cooking class",
		"lessons on a musical instrument",
		"catering, flowers or a photographer for a wedding or party",
		"board games, coffee or dinner with friends",
		"borrowing tools or equipment",
		"painting, carpentry or welding on site",
		"crew for a stage show, a shoot or an event",
	}
	fromAnywhere = []string{
		"software development, websites and apps",
		"data analysis, statistics and machine learning",
		"graphic design, illustration and branding",
		"writing, editing and translation",
		"video editing, animation, composing and mixing music",
		"marketing, advertising and sales",
		"accounting, tax and finance",
		"legal advice, contracts and compliance",
		"investors, funding and grants",
		"a mentor or coach for my career or business",
		"a co-founder for a startup",
		"a research collaboration between scientists",
		"a manufacturer, supplier or distributor",
		"practising a language in conversation",
		"an accountability buddy and feedback on my work",
		"a consultant or an expert's advice",
		"publishing, press and podcasts",
		"recruiting and hiring",
		"travel and a home exchange abroad",
	}
)

// settings holds the meanings of the examples above.
type settings struct {
	inPerson, fromAnywhere [][]float32
	// anything is their mean. Text that is near it is somewhat like all other text.
	anything []float32
}

func embedSettings(ctx context.Context, words *lexicon) (settings, error) {
	vectors, err := words.embed(ctx, slices.Concat(inPerson, fromAnywhere))
	if err != nil {
		return settings{}, err
	}
	examples := make([]*piece, len(vectors))
	for i, vector := range vectors {
		examples[i] = &piece{vector: vector}
	}
	return settings{vectors[:len(inPerson)], vectors[len(inPerson):], blend(examples...)}, nil
}

// handsOn is how much nearer p is to the examples that need presence.
func (s settings) handsOn(p *piece) float32 {
	return nearestTwo(p.vector, s.inPerson) - nearestTwo(p.vector, s.fromAnywhere)
}

func nearestTwo(vector []float32, examples [][]float32) float32 {
	var first, second float32
	for _, example := range examples {
		likeness := cosine(vector, example)
		first, second = max(first, likeness), max(second, min(first, likeness))
	}
	return (2*first + second) / 3
}
