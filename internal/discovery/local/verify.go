package local

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/wording"
)

// generic words could stand in anybody's request, and so say nothing of this one.
var generic = &wording.Concept{
	Like: strings.Fields(`help assistance advice support thing stuff people person folks others connect connection contact meet
		network networking opportunity idea interesting interested cool good great nice new useful
		need want look looking seek seeking find get offer offering open happy`),
	Least: 0.85,
}

// ending matches a clause that takes something back. Its groups are the verb and the thing, in either wording.
var ending = func() *regexp.Regexp {
	const verb = `(need|want|looking for|seeking|hiring|interested in|offering|offer|teach|provide)`
	return regexp.MustCompile(`(?i)(?:^|[.;,!\n])\s*(?:(?:I|we)(?:['’]m|['’]re| am| are)? )?(?:` +
		`no longer ` + verb + ` ((?:[^.;,!\n]|\.\w)+)|(?:do not|don['’]?t|not) ` + verb + ` ((?:[^.;,!\n]|\.\w)+?) any ?(?:more|longer))`)
}()

// Verify finds what a person's text asks, offers and takes back.
func (j *Judge) Verify(ctx context.Context, answer intent.Answer) (intent.Reading, error) {
	var reading intent.Reading
	if err := j.learn(ctx, []string{answer.Text, strings.Join(generic.Like, ", ")}); err != nil {
		return reading, err
	}
	for _, found := range ending.FindAllStringSubmatch(answer.Text, -1) {
		ended := intent.Statement{Text: found[2] + found[4], Side: intent.Seeks}
		if slices.Contains([]string{"offering", "offer", "teach", "provide"}, strings.ToLower(found[1]+found[3])) {
			ended.Side = intent.Offers
		}
		reading.Ended = append(reading.Ended, ended)
	}
	answer.Text = ending.ReplaceAllString(answer.Text, "\n")
	for _, statement := range wording.Read(answer, j.words) {
		if j.namesSomething(statement) {
			reading.Statements = append(reading.Statements, statement)
		} else {
			reading.Vague = append(reading.Vague, statement)
		}
	}
	return reading, nil
}

// acronym finds the "IT" of "IT support", which in lower case is a pronoun.
var acronym = regexp.MustCompile(`\b[A-Z]{2,4} [a-z]`)

func (j *Judge) namesSomething(statement intent.Statement) bool {
	frame := wording.Parse(statement, j.words)
	if stated := frame.Terms; statement.Side == intent.Limit {
		return len(frame.Denials) > 0 || frame.Busy+stated.Money.Quote+stated.Time.Quote != "" || stated.Remote || demandsPlace(stated)
	}
	// "A job in Berlin" says where, and leaves the trade to the bio.
	placed := frame.Audience && (frame.Terms.Remote || len(frame.Terms.Places) > 0)
	return placed || len(j.specific(frame.Words)) > 0 || acronym.MatchString(statement.Text)
}

// specific returns the stems of the words that are not generic.
func (j *Judge) specific(words []string) (stems []string) {
	for _, word := range words {
		if !j.words.Is(word, generic) {
			stems = append(stems, stem(word))
		}
	}
	return stems
}

// Ends reports whether what a person took back names this intent of theirs.
func (j *Judge) Ends(ended, held intent.Statement) bool {
	named, has := j.specific(wording.Words(ended.Text)), j.specific(wording.Parse(held, j.words).Words)
	written := j.specific(wording.Words(held.Text))
	// Every word must be there, and one of them in what is sought: not only in its place or its denials.
	return held.Side != intent.Limit && ended.Side.Wants() == held.Side.Wants() &&
		!slices.ContainsFunc(named, func(word string) bool { return !slices.Contains(written, word) }) &&
		slices.ContainsFunc(named, func(word string) bool { return slices.Contains(has, word) })
}

// Refines reports whether next is held with a detail added: it has all of its
// words in their order, and names the same thing.
func (j *Judge) Refines(next, held intent.Statement) bool {
	const mostAdded = 2 // words of the gist; times, places and prices are free
	if next.Side != held.Side || !inOrder(tokens(held.Text), tokens(next.Text)) {
		return false
	}
	now, before := wording.Parse(next, j.words), wording.Parse(held, j.words)
	size := func(noun string) bool { return j.words.Is(noun, wording.Sizes) }
	return len(now.Words) <= len(before.Words)+mostAdded && slices.Equal(slices.DeleteFunc(now.Nouns, size), slices.DeleteFunc(before.Nouns, size))
}

func tokens(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\n.,;:!?", r) })
}

func inOrder(few, many []string) bool {
	for _, word := range many {
		if len(few) > 0 && few[0] == word {
			few = few[1:]
		}
	}
	return len(few) == 0
}

// Relevance returns how near each text is to each prompt: 1 if they share a
// keyword, or if there is no encoder to tell, and otherwise their cosine.
func (j *Judge) Relevance(ctx context.Context, texts, prompts []string) ([][]float32, error) {
	all := slices.Concat(texts, prompts)
	if err := j.learn(ctx, append(all, strings.Join(generic.Like, ", "))); err != nil {
		return nil, err
	}
	vectors, err := j.words.embed(ctx, all)
	if err != nil {
		return nil, err
	}
	scores := make([][]float32, len(texts))
	for i, text := range texts {
		own := j.specific(wording.Words(text))
		for n, prompt := range prompts {
			score, topics := cosine(vectors[i], vectors[len(texts)+n]), j.specific(wording.Words(prompt))
			shared := slices.ContainsFunc(topics, func(word string) bool { return slices.Contains(own, word) })
			if shared || len(topics) == 0 || j.words.encoder == nil {
				score = 1
			}
			scores[i] = append(scores[i], score)
		}
	}
	return scores, nil
}
