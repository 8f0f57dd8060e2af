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
	for len(p) > 0 && (functionWords[p.last()] || p[len(p)-1].isMark()) {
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
	Busy string
	// Settled quotes them saying that they want no work, which leaves their offers standing.
	Settled string
	Terms   terms.Terms
	// Audience means that an offer says whom it is for, and perhaps not what it is.
	Audience bool
	Prose    bool
}

var (
	busy = compile(
		"fully booked", "booked up|solid|out", "at full? capacity", "waitlist|waiting list? only", "books|schedule|diary|calendar is|are? closed|full",
		"no new|more clients|customers|students|bookings|commissions",
		"not currently? taking|accepting on? any? new|more|anyone", "no availability|capacity", "not currently? available now|until|at|right|currently", "unavailable",
		"not currently? taking|accepting on? any? clients|customers|students|bookings|commissions|work|projects",
		"on sabbatical", "on maternity|paternity|parental leave until",
	)
	away      = compile("i|we? am|are? currently? not currently? available")
	forNow    = compile("at the? moment|present", "right now", "this year|month")
	refusing  = compile("no longer", "any more|longer", "do|am|are not", "please", "not taking|offering|available|open|looking")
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
	p := parser{text: text, side: side, meanings: meanings}
	var spans []terms.Span
	p.Terms, spans = terms.Read(text)
	for _, sentence := range scan(text).sentences() {
		affirmed, denied := sentence.without(spans).less(frequency).denials(side.Wants())
		p.readLimits(sentence, denied)
		p.listing = false
		for _, clause := range affirmed {
			p.readClause(clause)
		}
	}
	p.Gist, p.Topic, p.Past = gistOf(text, p.kept...), gistOf(text, p.topics...), gistOf(text, p.pasts...)
	if p.Focus.Text == p.Text {
		p.Focus = Gist{}
	}
	return p.Frame
}

// parser fills a Frame, clause by clause.
type parser struct {
	Frame
	text     string
	side     intent.Side // empty for a bio
	meanings Meanings

	kept, topics, pasts []phrase
	// cued means that a clause has asked in so many words, and is the Focus.
	cued bool
	// commenting means that a clause has called the writer a commentator, and
	// listing that the last clause ended in their topic.
	commenting, listing bool
}

// readLimits records what a sentence rules out.
func (p *parser) readLimits(sentence phrase, denied []phrase) {
	if !p.side.Wants() && (busy.within(sentence) || slices.ContainsFunc(sentence.clauses(), away.match)) {
		p.Busy = sentence.in(p.text)
	}
	p.Unwanted = p.Unwanted || p.side == intent.Limit && unwanted.within(sentence)
	if p.side == "" && !refusing.within(sentence) {
		return // a bio's "no balcony" and "never learnt" rule nothing out
	}
	for _, thing := range denied {
		p.addDenials(thing, sentence)
		if !p.side.Wants() && isAudience(thing, p.meanings) && len(field(thing.less(forNow), p.meanings).content()) == 0 {
			p.Settled = sentence.in(p.text)
		}
	}
}

// readClause reads what a clause affirms.
func (p *parser) readClause(clause phrase) {
	own, rest := cue(clause, p.side, p.meanings)
	if p.side == "" && own.Wants() {
		return // a wish says nothing of what its writer is
	}
	if p.side == "" {
		rest = clause
	}
	rest = rest.after(articles)
	if p.side.Wants() {
		p.readWish(rest, own != "")
	} else {
		p.readRole(clause, rest)
	}
}

func (p *parser) readWish(thing phrase, cued bool) {
	if p.side == intent.Peer {
		thing = activity(thing, p.meanings)
	}
	if !p.cued && (cued || p.kept == nil && !thing.has(subjects)) {
		p.Nouns, _ = thing.nounPhrase()
		p.Focus, p.cued = gistOf(p.text, thing), cued
	}
	p.kept = append(p.kept, thing)
}

// readRole reads a clause of an offer or a bio. thing is the clause less its cue.
func (p *parser) readRole(clause, thing phrase) {
	if p.side == intent.Offers && (isAudience(thing, p.meanings) || vacancy.within(thing) || jobSeeking.within(thing)) {
		thing, p.Audience = field(thing, p.meanings), true
	}
	role := describe(thing, p.side == "", p.commenting, p.meanings)
	if p.listing && !clause.has(narration) { // "I blog about beans, cafés and suppliers"
		role.present, role.topic, role.served = nil, thing, nil
	}
	p.commenting = role.comments
	p.listing = len(role.topic) > 0 && role.topic[len(role.topic)-1] == clause[len(clause)-1]
	if p.Nouns == nil && !role.present.has(subjects) {
		p.Nouns, _ = role.present.nounPhrase()
	}
	p.kept, p.topics, p.pasts = append(p.kept, role.present), append(p.topics, role.topic), append(p.pasts, role.past)
	p.Served = append(p.Served, role.served...)
	p.MovedOn = p.MovedOn || role.movedOn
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
	return slices.DeleteFunc(slices.Clone(audience.less(vacancy).less(jobSeeking)), func(w word) bool {
		return w.isContent() && (meanings.Is(w.text, patrons) || meanings.Is(w.text, engagements) || meanings.Is(w.text, Sizes) || chances[w.text])
	}).after(functionWords)
}

// addDenials records each choice of "bookkeeping or sales tax".
func (p *parser) addDenials(thing, sentence phrase) {
	for len(thing) > 0 {
		end := thing.index(alternative)
		if end < 0 {
			end = len(thing)
		}
		if gist := gistOf(p.text, thing[:end]); gist.Text != "" {
			p.Denials = append(p.Denials, Denial{gist, sentence.in(p.text)})
		}
		thing = thing[min(end+1, len(thing)):]
	}
}
