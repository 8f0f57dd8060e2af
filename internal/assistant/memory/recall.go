package memory

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/core/access"
)

const (
	// mostAsked is how much of a message's start and end is read for ranking, in characters.
	mostAsked = 400
	// keywordWeight lets a shared name or rare word count beside the cosine.
	keywordWeight = 0.25
	// related is the cosine below which two texts are taken to be about different things.
	related = 0.3
)

// Recall returns as many entries as fit the limit, each as a line, the most
// relevant to a message first. It is untrusted text, and empty if there is none.
func (s *Service) Recall(ctx context.Context, who access.Actor, about string) (string, error) {
	rows, err := read(ctx, s.DB.Read(), who)
	if err != nil {
		return "", err
	}
	if len(rows) > 1 {
		if rows, _, err = s.rank(ctx, rows, about); err != nil {
			return "", err
		}
	}
	var lines strings.Builder
	room := s.Limits.RecallCharacters
	for _, r := range rows {
		line := "- " + r.Text + "\n"
		if length := utf8.RuneCountInString(line); length <= room {
			lines.WriteString(line)
			room -= length
		}
	}
	return lines.String(), nil
}

// Found is what a description fits.
type Found struct {
	// Entries has the best first.
	Entries []Entry `json:"memories"`
	// Certain means that the first says what the description does and little
	// else, and no other does. Otherwise, ask before removing one.
	Certain bool `json:"certain,omitempty"`
}

var forgetting = regexp.MustCompile(`(?i)^\s*(please\s+)?forget\s+(that\s+|about\s+)?`)

// Find returns the entries that words such as "forget that I'm vegetarian" may mean.
func (s *Service) Find(ctx context.Context, who access.Actor, description string) (Found, error) {
	description = oneLine(forgetting.ReplaceAllString(description, ""))
	rows, err := read(ctx, s.DB.Read(), who)
	if err != nil || len(rows) == 0 {
		return Found{Entries: []Entry{}}, err
	}
	wanted := gist(description)
	if i := slices.IndexFunc(rows, func(r row) bool { return gist(r.Text) == wanted }); i >= 0 {
		return Found{entriesOf(rows[i : i+1]), true}, nil
	}
	rows, relevant, err := s.rank(ctx, rows, description)
	if err != nil {
		return Found{}, err
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return !relevant[r.ID] })
	words := keywords(description)
	holdsAll := func(r row) bool {
		own := keywords(r.Text)
		return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(own, word) })
	}
	saysTheSame := func(r row) bool {
		own := keywords(r.Text)
		return holdsAll(r) && 2*len(words) > len(own) && slices.Contains(own, denial) == slices.Contains(words, denial)
	}
	certain := len(rows) > 0 && saysTheSame(rows[0]) && !slices.ContainsFunc(rows[1:], holdsAll)
	return Found{entriesOf(rows), certain}, nil
}

// rank orders rows by their bearing on a text, the newer first among equals, and says which have any.
func (s *Service) rank(ctx context.Context, rows []row, about string) (ranked []row, relevant map[string]bool, err error) {
	if letters := []rune(about); len(letters) > mostAsked {
		about = string(letters[:mostAsked/2]) + " " + string(letters[len(letters)-mostAsked/2:])
	}
	// Until all of a person's vectors are this encoder's, keywords alone rank them.
	var asked []byte
	if strings.TrimSpace(about) != "" && !slices.ContainsFunc(rows, func(r row) bool { return r.Model != s.model() }) {
		vectors, err := s.embed(ctx, []string{about})
		if err != nil {
			return nil, nil, err
		}
		asked = vectors[0]
	}
	scores, relevant := map[string]float64{}, map[string]bool{}
	for i, share := range keywordShares(rows, keywords(about)) {
		closeness := cosine(asked, rows[i].Vector)
		scores[rows[i].ID], relevant[rows[i].ID] = closeness+keywordWeight*share, share > 0 || closeness >= related
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	return rows, relevant, nil
}

// keywordShares returns the share of the words that each row holds, a rare word counting for more.
func keywordShares(rows []row, words []string) []float64 {
	holders := map[string][]int{}
	for i, r := range rows {
		for _, word := range keywords(r.Text) {
			if slices.Contains(words, word) {
				holders[word] = append(holders[word], i)
			}
		}
	}
	shares, total := make([]float64, len(rows)), 0.0
	weight := func(word string) float64 { return math.Log(1 + float64(len(rows))/float64(max(1, len(holders[word])))) }
	for _, word := range words {
		total += weight(word)
	}
	for _, word := range words {
		for _, i := range holders[word] {
			shares[i] += weight(word) / total
		}
	}
	return shares
}
