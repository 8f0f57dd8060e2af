package profile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"parley/internal/core/store"
	"parley/internal/people/profile/internal/query"
)

// Contexts returns a paragraph about each person, in the third person and without their name, from the
// premises that they share in a network. Someone who shares none there has none. It checks no permission.
func Contexts(ctx context.Context, from store.Querier, networkID string, userIDs []string) (map[string]string, error) {
	shared, err := SharedIn(ctx, from, networkID, userIDs)
	if err != nil || len(shared) == 0 {
		return map[string]string{}, err
	}
	written, err := readWritten(ctx, from, slices.Collect(maps.Keys(shared))...)
	contexts := make(map[string]string, len(shared))
	for userID, premises := range shared {
		contexts[userID] = written.context(userID, premises).Text
	}
	return contexts, err
}

// written holds the paragraphs that a model wrote, by person and basis.
type written map[[2]string]string

func readWritten(ctx context.Context, from store.Querier, userIDs ...string) (written, error) {
	rows, err := query.New(from).ListContexts(ctx, store.List(userIDs))
	if err != nil {
		return nil, fmt.Errorf("read contexts: %w", err)
	}
	all := written{}
	for _, row := range rows {
		all[[2]string{row.UserID, row.Basis}] = row.Text
	}
	return all, nil
}

func basisOf(premises []string) string {
	sum := sha256.Sum256([]byte(strings.Join(premises, "\n")))
	return hex.EncodeToString(sum[:16])
}

// context returns the model's paragraph on exactly these premises, or else derives one.
func (w written) context(userID string, premises []string) Context {
	if text, found := w[[2]string{userID, basisOf(premises)}]; found {
		return Context{text, ByModel}
	}
	return Context{describe(premises), ByLocal}
}

var (
	firstPerson = regexp.MustCompile(`\b(?:(?:War|Part|Phase|Level|Grade|Type|Class) I|I am|I'm|I was|I|[Mm]y|me|myself|[Ww]e|[Oo]ur)\b[/.-]?`)
	// "They" takes the verbs that "I" does, but for these.
	thirdPerson = map[string]string{
		"I am": "they are", "I'm": "they are", "I was": "they were", "I": "they", "My": "their", "my": "their", "me": "them", "me.": "them.",
		"myself": "themselves", "We": "they", "we": "they", "Our": "their", "our": "their",
	}
)

// describe joins premises into a paragraph in the third person.
func describe(premises []string) string {
	var facts []string
	for _, text := range premises {
		if !strings.HasPrefix(text, skilledIn) && !strings.HasPrefix(text, interestedIn) {
			facts = append(facts, strings.TrimRight(text, ".!"))
		}
	}
	listed := AttributesOf(premises)
	if len(listed.Skills) > 0 {
		facts = append(facts, skilledIn+series(listed.Skills))
	}
	if len(listed.Interests) > 0 {
		facts = append(facts, interestedIn+series(listed.Interests))
	}
	for i, fact := range facts {
		facts[i] = capitalised(firstPerson.ReplaceAllStringFunc(strings.ReplaceAll(fact, "’", "'"), func(said string) string {
			if turned, known := thirdPerson[said]; known {
				return turned
			}
			return said
		}))
	}
	return WithoutContacts(paragraph(facts))
}

// series writes "a, b and c".
func series(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func capitalised(text string) string {
	for i := range text {
		if i > 0 {
			return strings.ToUpper(text[:i]) + text[i:]
		}
	}
	return strings.ToUpper(text)
}
