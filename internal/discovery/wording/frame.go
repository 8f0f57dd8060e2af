package wording

import (
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/terms"
)

// Gist is a thing that someone names, without the words around it.
type Gist struct {
	Text  string
	Words []string // those that mean something alone
}

func gistOf(text string, clauses ...phrase) Gist {
	var (
		gist  Gist
		parts []string
	)
	for _, clause := range clauses {
		if words := clause.content(); len(words) > 0 {
			gist.Words, parts = append(gist.Words, words...), append(parts, clause.spell(text))
		}
	}
	gist.Text = strings.Join(parts, ", ")
	return gist
}

// spell returns p as written, closing the gaps where words were taken out.
func (p phrase) spell(text string) string {
	for len(p) > 0 && !p[len(p)-1].isContent() && (functionWords[p.at(len(p)-1)] || p[len(p)-1].isMark()) {
		p = p[:len(p)-1]
	}
	var spelled strings.Builder
	for i, w := range p {
		switch {
		case i > 0 && w.start == p[i-1].start: // a contraction's second half
			continue
		case i > 0 && w.start > p[i-1].end:
			spelled.WriteByte(' ')
		}
		spelled.WriteString(text[w.start:w.end])
	}
	return spelled.String()
}

// Denial is something that a person rules out.
type Denial struct {
	Gist
	Quote string // the sentence in which they do
}

// Frame is a statement or a bio, taken apart.
type Frame struct {
	// Gist is what is sought, offered or done, without terms and denials.
	Gist
	// Focus is the clause of a longer request that names the thing sought.
	Focus Gist
	// Nouns name the thing sought, offered or been; the last is the head of the phrase.
	Nouns []string
	// Served are kinds of people or things that are mentioned only as those
	// whom the work is for or about.
	Served []string
	// Topic is what the writer comments on, and Past what they once were.
	Topic, Past Gist
	// MovedOn means that they name a present role beside the past one.
	MovedOn bool
	Denials []Denial
	// Unwanted means that the denials are of things to get, and not of things to do.
	Unwanted bool
	// Busy quotes them saying that they take on nobody now.
	Busy  string
	Terms terms.Terms
	// Audience means that an offer says whom it is for, and perhaps not what it is.
	Audience bool
	Prose    bool
}

var (
	busy = compile(
		"fully booked", "booked up|solid|out", "at full? capacity", "waitlist|waiting list? only", "books are? closed|full",
		"not currently? taking|accepting on? any? new|more|anyone", "no availability|capacity", "not currently? available now|until|at", "unavailable",
		"on sabbatical", "on maternity|paternity|parental leave until",
	)
	refusing  = compile("no longer", "any more|longer", "do|am|are not", "please", "not taking|offering|available")
	frequency = compile(
		"* day|days|hour|hours|times|morning|mornings|afternoon|afternoons|evening|evenings a|per|each week|month",
		"once|twice a|per week|month",
	)
	unwanted   = compile("looking|seeking|need|want|hiring|interested|please")
	lightVerbs = setOf("go going play playing do doing")
	articles   = setOf("a an the some also and plus but")
)

// Parse takes a statement apart.
func Parse(statement intent.Statement, meanings Meanings) Frame {
	return parse(statement.Text, statement.Side, meanings)
}

// ParseBio takes apart one passage of a bio.
func ParseBio(text string, meanings Meanings) Frame { return parse(text, "", meanings) }

func parse(text string, side intent.Side, meanings Meanings) Frame {
	if IsProse(text) {
		return Frame{Gist: Gist{text, Words(text)}, Prose: true}
	}
	var (
		frame            Frame
		spans            []terms.Span
		kept             []phrase
		topic, past      []phrase
		cued, commenting bool
	)
	frame.Terms, spans = terms.Read(text)
	for _, whole := range scan(text).sentences() {
		sentence := whole.without(spans).less(frequency)
		if !side.Wants() && busy.within(whole) {
			frame.Busy = whole.in(text)
		}
		affirmed, denied := sentence.denials(side.Wants())
		for _, thing := range denied {
			// A bio's "no balcony" and "never learnt" rule nothing out.
			if side != "" || refusing.within(whole) {
				frame.addDenials(text, thing, whole)
			}
		}
		frame.Unwanted = frame.Unwanted || side == intent.Limit && unwanted.within(whole)
		listing := false
		for _, clause := range affirmed {
			own, rest := cue(clause, side, meanings)
			if side == "" && own.Wants() {
				continue // a wish says nothing of what its writer is
			}
			if side == "" || len(rest.content()) == 0 && len(affirmed) == 1 && own == "" {
				rest = clause
			}
			rest = rest.after(articles)
			if side == intent.Peer {
				rest = activity(rest, meanings)
			}
			if side.Wants() {
				if nouns, _ := rest.nounPhrase(); !cued && (own != "" || kept == nil && !rest.has(subjects)) {
					frame.Nouns, frame.Focus, cued = nouns, gistOf(text, rest), own != ""
				}
				kept = append(kept, rest)
				continue
			}
			if side == intent.Offers && (isAudience(rest, meanings) || vacancy.within(rest)) {
				rest, frame.Audience = field(rest, meanings), true
			}
			role := describe(rest, side == "", commenting, meanings)
			if listing && len(clause) > 0 && !clause.has(narration) { // "I blog about beans, cafés and suppliers"
				role.present, role.topic, role.served = nil, rest, nil
			}
			commenting, listing = role.comments, len(role.topic) > 0 && role.topic[len(role.topic)-1] == clause[len(clause)-1]
			if nouns, _ := role.present.nounPhrase(); frame.Nouns == nil && !role.present.has(subjects) {
				frame.Nouns = nouns
			}
			kept, topic, past = append(kept, role.present), append(topic, role.topic), append(past, role.past)
			frame.Served = append(frame.Served, role.served...)
			frame.MovedOn = frame.MovedOn || role.movedOn
		}
	}
	frame.Gist, frame.Topic, frame.Past = gistOf(text, kept...), gistOf(text, topic...), gistOf(text, past...)
	if frame.Focus.Text == frame.Text {
		frame.Focus = Gist{}
	}
	return frame
}

// activity returns a wish for company without the words for that company, which
// would make a tennis partner and a running partner seem alike.
func activity(wish phrase, meanings Meanings) phrase {
	kept := slices.DeleteFunc(slices.Clone(wish.less(together)), func(w word) bool {
		return people[w.text] || lightVerbs[w.text] || w.isContent() && meanings.Is(w.text, companions)
	})
	if len(kept.content()) == 0 {
		return wish
	}
	return kept.after(functionWords)
}

// field returns what "new clients" or "small film projects" tells of a trade.
func field(audience phrase, meanings Meanings) phrase {
	return slices.DeleteFunc(slices.Clone(audience.less(vacancy)), func(w word) bool {
		return w.isContent() && (meanings.Is(w.text, patrons) || meanings.Is(w.text, engagements) || meanings.Is(w.text, Sizes))
	}).after(functionWords)
}

// addDenials records each choice of "bookkeeping or sales tax".
func (f *Frame) addDenials(text string, thing, sentence phrase) {
	for len(thing) > 0 {
		end := thing.index(alternative)
		if end < 0 {
			end = len(thing)
		}
		if gist := gistOf(text, thing[:end]); gist.Text != "" {
			f.Denials = append(f.Denials, Denial{gist, sentence.in(text)})
		}
		thing = thing[min(end+1, len(thing)):]
	}
}
