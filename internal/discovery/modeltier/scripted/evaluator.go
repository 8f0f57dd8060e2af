package scripted

import (
	"slices"
	"strings"
	"unicode"

	"parley/internal/adapter/llm/llmtest"
)

func init() {
	answers["sketch"] = func(p llmtest.Prompt) any {
		var wish struct{ Text string }
		p.Data(&wish)
		return Sketches(wish.Text)
	}
	answers["check-sketch"] = func(p llmtest.Prompt) any {
		var data struct{ Documents []struct{ ID int } }
		p.Data(&data)
		results := []map[string]any{}
		for _, document := range data.Documents {
			results = append(results, map[string]any{"id": document.ID, "fault": "none"})
		}
		return map[string]any{"results": results}
	}
	answers["evaluate"] = func(p llmtest.Prompt) any { return Verdicts(p, shareAWord) }
}

// Sketches answers "sketch" with these documents.
func Sketches(documents ...string) map[string]any {
	lenses := []map[string]any{}
	for _, text := range documents {
		lenses = append(lenses, map[string]any{"counterpart": "someone who can help", "corpus": "supply", "document": text})
	}
	return map[string]any{"frame": []any{}, "lenses": lenses}
}

// Evaluation is an answer to "evaluate".
type Evaluation struct {
	Verdicts []Verdict `json:"verdicts"`
}

// Verdict is a part of an Evaluation.
type Verdict struct {
	ID       int    `json:"id"`
	Intent   int    `json:"intent"`
	Rule     string `json:"rule"`
	Relation string `json:"relation"`
	Score    int    `json:"score"`
}

// Verdicts gives 90 to each candidate whose offer, wish for company or background fits, and 10 to the rest.
func Verdicts(p llmtest.Prompt, fits func(wish, theirs string) bool) Evaluation {
	type statement struct {
		ID         int
		Side, Text string
	}
	var data struct {
		Wish       statement
		Candidates []struct {
			ID         int
			Background string
			Intents    []statement
		}
	}
	p.Data(&data)
	var all Evaluation
	for _, c := range data.Candidates {
		v := Verdict{ID: c.ID, Rule: "none", Relation: "helps", Score: 10}
		for _, theirs := range append(c.Intents, statement{0, "offers", c.Background}) {
			if (theirs.Side == "offers" || theirs.Side == "peer" && data.Wish.Side == "peer") && theirs.Text != "" && fits(data.Wish.Text, theirs.Text) {
				v.Intent, v.Score = theirs.ID, 90
				break
			}
		}
		all.Verdicts = append(all.Verdicts, v)
	}
	return all
}

// shareAWord goes by the first four letters, and skips those of words that only ask.
func shareAWord(wish, theirs string) bool {
	starts := func(text string) (all []string) {
		for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len(word) >= 4 && !strings.Contains("need look want with some help that from have", word[:4]) {
				all = append(all, word[:4])
			}
		}
		return all
	}
	return slices.ContainsFunc(starts(wish), func(start string) bool { return slices.Contains(starts(theirs), start) })
}
