package evaluator

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/model"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
)

const sketchJob = `Someone has written what they are looking for. Help to search a community for the people who would meet that wish.

First give the frame: what the text itself fixes. Each item has a kind, a value, and a span copied word for word from the text, which holds the value.
- own-role: what the writer is
- counterpart-role: what the other person must be. Only this may be inferred, as a plain lower-case role: "the tap drips" calls for a "plumber".
- constraint: a place, date, amount, scale, credential or exclusion that must hold
- entity: a named person, organisation, product or place
- term: a word of the field

Then give up to three lenses, each a different kind of counterpart, with a document: one or two sentences that such a person might have written about themselves, in the first person and in the text's language. The corpus is "supply" if it tells what they are or offer, and "demand" if it tells what they seek.
Write as the counterpart, never as someone with the same need, unless the side is "peer". Use the words of their trade. Keep the frame's constraints as they are, and add no name, place, number, date or credential.`

const checkJob = `Each document was written to stand for a person who would meet the wish. Check it against the wish and its frame, and give exactly one result for each id.
- none: it is sound. General detail of the trade is fine.
- entity: it has a name or place that the wish has not, or swaps one
- constraint: it changes or adds a date, an amount or a scale
- credential: it adds or loses a credential, an organisation or an exclusion
- direction: its writer has the same need instead of meeting it. That is fine if the side is "peer".`

const mostLenses, longestDocument = 3, 600

type wish struct {
	Side intent.Side `json:"side"`
	Text string      `json:"text"`
}

type frameItem struct {
	Kind  string `json:"kind" enum:"own-role,counterpart-role,constraint,entity,term"`
	Value string `json:"value"`
	Span  string `json:"span"`
}

type sketched struct {
	Frame  []frameItem `json:"frame"`
	Lenses []struct {
		Counterpart string       `json:"counterpart"`
		Corpus      match.Corpus `json:"corpus" enum:"supply,demand"`
		Document    string       `json:"document"`
	} `json:"lenses"`
}

type document struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
}

type check struct {
	ID    int    `json:"id"`
	Fault string `json:"fault" enum:"none,entity,constraint,credential,direction"`
}

type checked struct {
	Results []check `json:"results"`
}

// Sketch imagines a wish's counterparts from its text alone, so that nothing of its writer's
// background gets into them. If the check fails, it returns them unchecked with the error.
func (e *Evaluator) Sketch(ctx context.Context, seekerID string, statement intent.Statement) ([]match.Sketch, error) {
	wanted := wish{statement.Side, statement.Text}
	answer, err := ask[sketched](ctx, e, seekerID, model.Query{Purpose: Sketching, Job: sketchJob, Data: wanted}, nil)
	if errors.Is(err, model.ErrUnusable) {
		return nil, nil // asking again would go the same way, and a search can do without
	} else if err != nil {
		return nil, err
	}
	var (
		sketches  []match.Sketch
		documents []document
	)
	for _, lens := range answer.Lenses {
		text := strings.TrimSpace(lens.Document)
		if text != "" && len([]rune(text)) <= longestDocument && !addsNumber(text, wanted.Text) && len(sketches) < mostLenses {
			sketches = append(sketches, match.Sketch{Corpus: lens.Corpus, Text: text})
			documents = append(documents, document{len(sketches), text})
		}
	}
	if len(sketches) == 0 {
		return nil, nil
	}
	frame := slices.DeleteFunc(answer.Frame, func(item frameItem) bool { return !item.restsOn(wanted.Text) })
	query := model.Query{Purpose: Checking, Job: checkJob, Data: map[string]any{"wish": wanted, "frame": frame, "documents": documents}}
	checks, err := ask(ctx, e, seekerID, query, func(c checked) error {
		return eachOnce(c.Results, len(documents), func(c check) int { return c.ID })
	})
	if err != nil {
		return sketches, err
	}
	var sound []match.Sketch
	for i, sketch := range sketches {
		if slices.Contains(checks.Results, check{i + 1, "none"}) {
			sound = append(sound, sketch)
		}
	}
	return sound, nil
}

// restsOn reports whether the item's span is in the text, and holds its value or calls for a generic role.
func (item frameItem) restsOn(text string) bool {
	generic := item.Kind == "counterpart-role" && len(words(item.Value)) <= 4 &&
		!strings.ContainsFunc(item.Value, func(r rune) bool { return unicode.IsUpper(r) || unicode.IsDigit(r) })
	return holds(text, item.Span) && (generic || holds(item.Span, item.Value))
}

// holds reports whether part occurs in text, as whole words in any case.
func holds(text, part string) bool {
	spaced := func(s string) string { return " " + strings.Join(words(s), " ") + " " }
	return len(words(part)) > 0 && strings.Contains(spaced(text), spaced(part))
}

func addsNumber(document, text string) bool {
	return slices.ContainsFunc(words(document), func(word string) bool {
		return strings.TrimFunc(word, unicode.IsDigit) == "" && !holds(text, word)
	})
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
