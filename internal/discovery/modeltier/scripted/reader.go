package scripted

import (
	"slices"
	"strings"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/modeltier/reader"
	"parley/internal/discovery/question"
	"parley/internal/discovery/wording"
)

func init() {
	answers[reader.Reading] = func(p llmtest.Prompt) any { return Read(p) }
	answers[reader.Placing] = func(p llmtest.Prompt) any {
		var in reader.PlacingInput
		p.Data(&in)
		return reader.PlacingAnswer{Fits: fitting(len(in.Intents))}
	}
}

// Read takes each statement that the grammar finds as a new, clear goal that fits every network.
func Read(p llmtest.Prompt) (answer reader.Answer) {
	var in reader.Input
	p.Data(&in)
	statements := wording.Read(intent.Answer{Text: in.Text, Asked: in.Asked}, spelling{})
	if len(statements) == 0 {
		statements = []intent.Statement{{Text: in.Text, Side: intent.Seeks}}
	}
	for _, statement := range statements {
		part := reader.Part{
			Words: strings.Fields(statement.Text), Act: "directive", Side: statement.Side, Relation: "new",
			Clarity: new(80.0), Authority: new(80.0), Sincerity: new(90.0), Entropy: new(0.3), Breadth: intent.Moderate,
			Missing: []intent.Gap{}, Fits: fitting(len(in.Networks)), Question: intent.Query{Options: []question.Option{}},
		}
		if strings.Contains(in.Text, statement.Text) {
			part.Words = []string{statement.Text}
		}
		if statement.Side == intent.Offers {
			part.Act = "commissive"
		}
		answer.Parts = append(answer.Parts, part)
	}
	return answer
}

func fitting(count int) []reader.Fit {
	fits := make([]reader.Fit, count)
	for i := range fits {
		fits[i] = reader.Fit{ID: i + 1, Purpose: new(0.9), Own: new(0.9), Reason: "It suits the network."}
	}
	return fits
}

// spelling knows a word's kind only if it is one of the examples.
type spelling struct{}

func (spelling) Is(word string, concept *wording.Concept) bool {
	return slices.Contains(concept.Like, word) || slices.Contains(concept.Like, strings.TrimSuffix(word, "s"))
}
