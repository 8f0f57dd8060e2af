package reader

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/outline"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
)

// What a model answers. Numbers are pointers, so that a missing one is not read as zero.
type (
	Answer struct {
		Parts []Part `json:"parts"`
	}
	Part struct {
		Words     []string        `json:"words"`
		Act       string          `json:"act" enum:"directive,commissive,declaration,assertive,expressive,unknown"`
		Side      intent.Side     `json:"side" enum:"seeks,offers,peer,limit"`
		Clarity   *float64        `json:"clarity"`
		Authority *float64        `json:"authority"`
		Sincerity *float64        `json:"sincerity"`
		Entropy   *float64        `json:"entropy"`
		Breadth   intent.Breadth  `json:"breadth" enum:"narrow,moderate,broad"`
		Missing   []intent.Gap    `json:"missing" enum:"role,outcome,place,time,domain,need"`
		Anchor    string          `json:"anchor"`
		Relation  intent.Relation `json:"relation" enum:"new,repeats,extends,replaces,ends"`
		Intent    int             `json:"intent"`
		Fits      []Fit           `json:"fits"`
		Question  intent.Query    `json:"question"`
	}
	PlacingAnswer struct {
		Fits []Fit `json:"fits"`
	}
	Fit struct {
		ID      int      `json:"id"`
		Purpose *float64 `json:"purpose"`
		Own     *float64 `json:"whatIShareHere"`
		Reason  string   `json:"reason"`
	}
)

// A goal outside these bounds is clarified first.
const leastClarity, mostEntropy = 40, 0.75

// reading checks an answer against its case. Its errors are for the model.
func (a Answer) reading(c intent.Case) (intent.Reading, error) {
	reading := intent.Reading{Found: map[intent.Statement]*intent.Finding{}}
	if len(a.Parts) == 0 {
		return reading, errors.New("give at least one part")
	}
	for i, part := range a.Parts {
		if part.Intent != 0 && slices.ContainsFunc(a.Parts[:i], func(other Part) bool { return other.Intent == part.Intent }) {
			return reading, fmt.Errorf("two parts name intent %d", part.Intent)
		}
		if err := part.addTo(&reading, c); err != nil {
			return reading, fmt.Errorf("part %d: %w", i+1, err)
		}
	}
	return reading, nil
}

func (p Part) addTo(reading *intent.Reading, c intent.Case) error {
	ask := p.query()
	switch p.Act {
	case "directive", "commissive", "declaration":
	case "assertive", "expressive", "unknown":
		if reading.Query == nil {
			reading.Query = ask
		}
		return nil
	default:
		return errors.New("its act is missing or unknown")
	}
	text, err := quoted(c.Text, p.Words)
	if err != nil {
		return err
	}
	if !slices.Contains([]intent.Side{intent.Seeks, intent.Offers, intent.Peer, intent.Limit}, p.Side) {
		return errors.New("its side is missing or unknown")
	}
	statement, found := intent.Statement{Text: text, Side: p.Side}, &intent.Finding{Side: p.Side}
	if reading.Found[statement] != nil {
		return errors.New("it has the same words as another")
	}
	if found.Anchor, err = quoted(text, []string{p.Anchor}); err != nil {
		found.Anchor = "" // it names nothing that the person did
	}
	if err := p.relate(found, c.Author.Intents); err != nil {
		return err
	}
	if p.Act == "declaration" {
		reading.Ended, reading.Found[statement] = append(reading.Ended, statement), found
		return nil
	}
	if err := p.measure(found); err != nil {
		return err
	}
	// A limit is matched with nobody, so it cannot be too broad.
	if found.Clarity < leastClarity || found.Entropy > mostEntropy && p.Side != intent.Limit {
		if reading.Vague = append(reading.Vague, statement); len(reading.Vague) == 1 {
			reading.Query = ask
		}
		return nil
	}
	fits, err := fitsOf(p.Fits, len(c.Networks), func(i int) network.Membership { return c.Networks[i] })
	found.Fits = map[string]intent.Fit{}
	for i, fit := range fits {
		found.Fits[c.Networks[i].Network] = fit
	}
	if len(found.Missing) > 0 {
		found.Query = ask
	}
	reading.Statements, reading.Found[statement] = append(reading.Statements, statement), found
	return err
}

// relate notes which of their intents a part is about, if any.
func (p Part) relate(found *intent.Finding, held []intent.Intent) error {
	ends := p.Act == "declaration"
	switch {
	case p.Intent < 0 || p.Intent > len(held):
		return fmt.Errorf("there is no intent %d", p.Intent)
	case !slices.Contains([]intent.Relation{"new", intent.Repeats, intent.Extends, intent.Replaces, intent.Ends}, p.Relation):
		return errors.New("its relation is missing or unknown")
	case p.Relation == intent.Ends && !ends:
		return errors.New("only a declaration ends an intent")
	case p.Relation == "new", ends && p.Intent == 0:
		return nil
	case p.Intent == 0:
		return errors.New("its relation names no intent")
	case ends && p.Relation != intent.Ends:
		return errors.New("a declaration can only end an intent")
	}
	found.Relation, found.Held, found.Was = p.Relation, held[p.Intent-1].ID, held[p.Intent-1].Fingerprint()
	return nil
}

func (p Part) measure(found *intent.Finding) error {
	if !within(p.Clarity, 100) || !within(p.Authority, 100) || !within(p.Sincerity, 100) || !within(p.Entropy, 1) {
		return errors.New("give clarity, authority and sincerity from 0 to 100, and entropy from 0 to 1")
	}
	if !slices.Contains([]intent.Breadth{intent.Narrow, intent.Moderate, intent.Broad}, p.Breadth) {
		return errors.New("its breadth is missing or unknown")
	}
	gaps := []intent.Gap{intent.NoRole, intent.NoDomain, intent.NoNeed, intent.NoOutcome, intent.NoPlace, intent.NoTime}
	found.Entropy, found.Measures = *p.Entropy, intent.Measures{
		Clarity: int(*p.Clarity), Authority: int(*p.Authority), Sincerity: int(*p.Sincerity), Breadth: p.Breadth,
		Missing: slices.DeleteFunc(gaps, func(gap intent.Gap) bool { return !slices.Contains(p.Missing, gap) }),
	}
	return nil
}

func within(score *float64, most float64) bool { return score != nil && *score >= 0 && *score <= most }

// query returns nil for a question that cannot be asked. That spoils no reading: the local tier has its own.
func (p Part) query() *intent.Query {
	q := question.Question{Kind: question.Clarify, Title: "Checked", Prompt: p.Question.Prompt, Options: p.Question.Options}
	if q.Check() != nil || utf8.RuneCountInString(q.Prompt) > intent.LongestQuery {
		return nil
	}
	return &p.Question
}

// fitsOf wants exactly one fit for each id from 1 to count, and returns them in that order.
func fitsOf(given []Fit, count int, in func(i int) network.Membership) ([]intent.Fit, error) {
	const longestReason = 200
	if len(given) != count {
		return nil, fmt.Errorf("give exactly %d fits", count)
	}
	fits := make([]intent.Fit, count)
	for i := range fits {
		at := slices.IndexFunc(given, func(fit Fit) bool { return fit.ID == i+1 })
		if at < 0 || !within(given[at].Purpose, 1) || !within(given[at].Own, 1) {
			return nil, fmt.Errorf("give a fit with id %d, and both its scores from 0 to 1", i+1)
		}
		fits[i] = intent.FitIn(in(i), *given[at].Purpose, *given[at].Own)
		fits[i].Reason = outline.Clip(given[at].Reason, longestReason)
	}
	return fits, nil
}

// quoted finds passages in a text, in order and as whole words, and joins them as the text has them.
func quoted(text string, passages []string) (string, error) {
	var (
		found []string
		from  int
	)
	for _, passage := range passages {
		words := strings.Fields(passage)
		if len(words) == 0 {
			continue
		}
		// Models tidy case, spacing and apostrophes.
		pattern := strings.NewReplacer(" ", `\s+`, "'", "['’]", "’", "['’]").Replace(regexp.QuoteMeta(strings.Join(words, " ")))
		search, err := regexp.Compile("(?i)" + pattern)
		if err != nil {
			return "", errors.New("its words are not in the text")
		}
		rest := text[from:]
		spans := search.FindAllStringIndex(rest, -1)
		at := slices.IndexFunc(spans, func(span []int) bool { return !splitsWord(rest, span[0]) && !splitsWord(rest, span[1]) })
		if at < 0 {
			return "", errors.New("its words are not in the text, letter for letter and in order")
		}
		found, from = append(found, rest[spans[at][0]:spans[at][1]]), from+spans[at][1]
	}
	if len(found) == 0 {
		return "", errors.New("it has no words")
	}
	return strings.Join(found, " "), nil
}

// splitsWord is false in scripts that have no case, many of which put no space between words.
func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	inWord := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r) }
	return inWord(before) && inWord(after)
}
