package plain

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Kind is what a message asks for. phrasings.txt has examples of each.
type Kind string

const (
	Wish          Kind = "wish"
	Hide          Kind = "hide"
	Undo          Kind = "undo"
	Intents       Kind = "intents"
	Introductions Kind = "introductions"
	Accept        Kind = "accept"
	Pass          Kind = "pass"
	Radar         Kind = "radar"
	Answer        Kind = "answer"
	Search        Kind = "search"
	Progress      Kind = "progress"
	Cancel        Kind = "cancel"
	Introduce     Kind = "introduce"
	Approve       Kind = "approve"
	Drop          Kind = "drop"
	Pause         Kind = "pause"
	Resume        Kind = "resume"
	Remember      Kind = "remember"
	Memories      Kind = "memories"
	Forget        Kind = "forget"
	Weather       Kind = "weather"
	Summary       Kind = "summary"
	Help          Kind = "help"
	Greeting      Kind = "greeting"
	Thanks        Kind = "thanks"
	Yes           Kind = "yes"
	No            Kind = "no"
	Other         Kind = "other"

	// These two end up as a Wish.
	post      Kind = "post"
	incognito Kind = "incognito"
	// suggestions is the list that Approve and Drop draw on.
	suggestions Kind = "suggestions"
)

// Request is a message as it was understood.
type Request struct {
	Kind Kind
	// About is the person's own words for what it concerns.
	About     string
	Incognito bool
	// Unsure means that nothing may change before the person confirms it.
	Unsure bool
	// Loose means that no phrasing fits closely, so the message may be the answer to a question.
	Loose bool
}

// Encoder turns texts into unit vectors.
type Encoder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Wording is what the grammar of intents makes of a message.
type Wording struct {
	// Wish means that it is plainly worded as a wish or an offer, and Perhaps that it could be one.
	Wish, Perhaps bool
	Offers        bool
}

// Reader tells what a message asks for.
type Reader struct {
	// Encoder may be nil, to go by shared words alone.
	Encoder Encoder
	Grammar func(ctx context.Context, text string) (Wording, error)

	mutex   sync.Mutex
	vectors [][]float32 // of the phrasings, from the first message that needs them
}

// The likeness to a phrasing from which a message is taken to ask the same.
const (
	near = 0.55
	// veryNear is needed to change something, or to outweigh the wording of a wish.
	veryNear = 0.75
	// longestCommand is in words. A longer message is compared with no phrasing but to the letter.
	longestCommand = 14
)

const slot = "_"

// phrasing is an example of a request. If it is open, something stands between before and after.
type phrasing struct {
	kind          Kind
	before, after words
	open          bool
}

//go:embed phrasings.txt
var phrasingsFile string

var phrasings = func() (all []phrasing) {
	for line := range strings.Lines(phrasingsFile) {
		if kind, examples, found := strings.Cut(line, ": "); found && line[0] != '#' {
			for example := range strings.SplitSeq(examples, "|") {
				before, after, open := strings.Cut(example, slot)
				all = append(all, phrasing{Kind(kind), scan(before), scan(after), open})
			}
		}
	}
	return all
}()

func (p phrasing) size() int { return len(p.before) + len(p.after) }

func (p phrasing) words() words {
	if !p.open {
		return p.before
	}
	return slices.Concat(p.before, words{{text: "it"}}, p.after)
}

// Read returns Other for what it cannot follow.
func (r *Reader) Read(ctx context.Context, message string) (Request, error) {
	message = strings.TrimSpace(message)
	text, private, err := r.privacy(ctx, message)
	if err != nil {
		return Request{}, err
	}
	if private {
		request, err := r.read(ctx, text)
		if request.Kind == Other && !asks(text) {
			request = Request{Kind: Wish, About: text, Unsure: true, Loose: request.Loose}
		}
		if request.Incognito = true; err != nil || request.Kind == Wish {
			return request, err
		}
	}
	request, err := r.read(ctx, message)
	if request.Kind == Wish && mayBeSecret(message) {
		request.Unsure = true
	}
	return request, err
}

func (r *Reader) read(ctx context.Context, text string) (Request, error) {
	whole := scan(text)
	polite := whole.without(courtesies, closings)
	bare := polite.without(wishing, nil)
	wording, err := r.Grammar(ctx, text)
	if err != nil {
		return Request{}, err
	}
	for _, said := range []words{whole, polite, bare} {
		if request, found := toTheLetter(text, said); found {
			wished := len(said) < len(polite)
			if request.Kind == Wish && wording.Wish && (wished || request.Unsure) && !said.opens(setOf("post")) {
				return Request{Kind: Wish, About: text}, nil
			}
			request.Unsure = request.Unsure || wished && (request.Kind == Remember || request.Kind == Forget)
			return request, nil
		}
	}
	request, likeness, err := r.nearest(ctx, text, bare)
	switch {
	case err != nil || likeness >= veryNear && !(wording.Wish && request.Unsure):
		return request, err
	case wording.Wish:
		return Request{Kind: Wish, About: text}, nil
	case likeness >= near:
		request.Loose = request.Kind != Other
		return request, nil
	case wording.Perhaps:
		return Request{Kind: Wish, About: text, Unsure: true, Loose: true}, nil
	}
	return Request{Kind: Other, About: text, Loose: true}, nil
}

// toTheLetter finds the longest phrasing that a message follows word for word.
func toTheLetter(text string, said words) (request Request, found bool) {
	longest := 0
	for _, p := range phrasings {
		if p.size() <= longest || len(said) < p.size() || p.open == (len(said) == p.size()) {
			continue
		}
		end := len(said) - len(p.after)
		if said[:len(p.before)].String() == p.before.String() && said[end:].String() == p.after.String() {
			if read, fits := p.about(text, said[len(p.before):end]); fits {
				request, longest = read, p.size()
			}
		}
	}
	return request, longest > 0
}

// about returns the request that a phrasing makes of an object, if that is the sort of thing that it takes.
func (p phrasing) about(text string, object words) (_ Request, fits bool) {
	request := Request{Kind: p.kind, About: object.without(nil, closings).in(text)}
	switch {
	case p.kind == Weather:
		request.About = placeIn(text, object)
		return request, !p.open || len(object.without(nil, times)) <= 3 && (len(p.before) > 0 || len(object.stems()) == len(object))
	case p.kind == incognito:
		return Request{Kind: Hide}, true
	case !p.open:
		return request, true
	}
	// With the marks around its words, as in "€50" or "(for now)".
	rest := strings.TrimLeft(text[len(strings.TrimRightFunc(text[:object[0].start], func(r rune) bool { return !unicode.IsSpace(r) && r != ':' && !unicode.IsLetter(r) })):], " ")
	switch p.kind {
	case Wish: // "find my keys" and "find out why" are none
		request.About, request.Unsure = "Looking for "+request.About, !object.opens(indefinite)
		return request, object.opens(indefinite) || len(object[:1].stems()) > 0
	case post:
		return Request{Kind: Wish, About: rest, Unsure: p.size() == 1 && !strings.Contains(text[:object[0].start], ":")}, true
	case Remember:
		request.About = rest
		return request, !asks(text)
	case Introduce:
		_, _, fits = twoNames(object.without(nil, closings))
		return request, fits
	case Accept, Pass, Answer, Approve, Drop:
		return request, isReference(object.without(nil, closings))
	}
	return request, true
}

// isReference tells "Bo" and "the second one" from "a plumber" and "other designers".
func isReference(object words) bool {
	const longest = 6
	return len(object) <= longest && !object.opens(indefinite) && !object.has(negations)
}

// asks tells a question from a polite command, such as "can you pause it?".
func asks(text string) bool {
	whole := scan(text)
	bare := whole.without(courtesies, nil)
	return bare.opens(questioning) && !bare[:min(2, len(bare))].has(negations) || strings.HasSuffix(text, "?") && len(bare) == len(whole)
}

var (
	placing = setOf("in for at")
	times   = phrases("today|tomorrow|tonight|now|right|later|please|like|forecast|this morning|this afternoon|this evening|this week|this weekend|the weekend|the moment|here|outside|for|at|in")
)

// placeIn returns the "Porto" of "in Porto tomorrow".
func placeIn(text string, object words) string {
	// The mark keeps a last word from being spared.
	rest := append(words{{text: slot}}, object...).without(nil, times)[1:]
	return rest.without(times, nil).in(text)
}
