package roster

// meanings describe each field, and what forms ask besides, to the encoder.
var meanings = []struct {
	field Field
	texts []string
}{
	{LookingFor, []string{
		"What are you looking for?", "Who would you like to meet?", "What do you need help with?",
		"What do you hope to get out of this?", "What is the biggest problem holding you back?",
		"What kind of people or connections would be most useful to you?", "What would make this a success for you?",
		"What do you want to learn or get better at?",
	}},
	{Offering, []string{
		"What can you offer to others?", "What can you help other people with?", "What are your skills and expertise?",
		"What do you know a lot about?", "What subjects could you teach?", "What products or services do you sell?",
		"What resources do you have to share?", "What value do you add to the community?",
	}},
	{Bio, []string{
		"Tell us about yourself", "What do you do for a living?", "Describe your career and work experience",
		"What are you working on?", "What does your company do?", "What did you study?", "What is your story?",
	}},
	{Location, []string{"Where do you live?", "Which city, region or neighbourhood are you in?"}},
	{Ignore, []string{
		"Do you have dietary restrictions?", "What would you like to eat or drink?", "Do you have accessibility requirements?",
		"How did you hear about this event?", "Any other comments or questions for the organisers?", "Anything to add?",
		"How can we improve our events?", "What did you think of the last event?", "When are you available?",
		"How will you travel to the venue?", "Which talk or workshop will you attend?", "Are you bringing a guest?",
		"What size do you wear?", "How will you pay?", "How should we contact you?", "Do you agree to the terms?",
		"What is your favourite song, film or book?", "Tell us a fun fact", "Which languages do you speak?",
		"Have you been here before?", "Team or group name", "Internal notes for staff", "What equipment will you use?",
	}},
}

const (
	leastSimilarity = 0.45 // below it a header is near nothing
	leastLead       = 0.05 // by which the nearest field must beat the next
)

// placeByMeaning gives a field to the free-text columns that grammar could
// not place, where one field's descriptions are clearly the nearest.
func placeByMeaning(tables []*table, embed func([]string) ([][]float32, error)) {
	var open []*column
	var texts []string
	for _, t := range tables {
		for _, c := range t.with("") {
			if hasLetter(c.header) && len(c.header) <= longestHeader && c.values.areFreeText() {
				open, texts = append(open, c), append(texts, c.header)
			}
		}
	}
	if embed == nil || len(open) == 0 {
		return
	}
	for _, m := range meanings {
		texts = append(texts, m.texts...)
	}
	vectors, err := embed(texts)
	if err != nil || len(vectors) != len(texts) {
		return
	}
	for i, c := range open {
		if field := nearestField(vectors[i], vectors[len(open):]); field != Ignore {
			c.set(field, "guessed from its meaning")
		}
	}
}

func nearestField(header []float32, descriptions [][]float32) Field {
	similarity := map[Field]float64{}
	best := Ignore
	for _, m := range meanings {
		for _, description := range descriptions[:len(m.texts)] {
			similarity[m.field] = max(similarity[m.field], dot(header, description))
		}
		descriptions = descriptions[len(m.texts):]
		if similarity[m.field] > similarity[best] {
			best = m.field
		}
	}
	switch {
	case similarity[best] < leastSimilarity || similarity[best]-similarity[Ignore] < leastLead:
		return Ignore
	case best.isIntent():
		return Intent // an encoder knows the subject, but not who gives to whom
	}
	return best
}

func dot(a, b []float32) float64 {
	var sum float64
	for i := range min(len(a), len(b)) {
		sum += float64(a[i] * b[i])
	}
	return sum
}
