package plain

import (
	"context"
	"slices"

	"parley/internal/core/linalg"
)

// nearest returns the request whose phrasing is most like a message.
func (r *Reader) nearest(ctx context.Context, text string, said words) (request Request, best float32, err error) {
	if len(said) == 0 || len(said) > longestCommand {
		return request, 0, nil
	}
	// The message is compared whole, without its place, and with "it" for each stretch that may be its object.
	type reading struct {
		phrasing
		object words
	}
	question := asks(text)
	readings := []reading{{phrasing{before: said}, nil}}
	if at := slices.IndexFunc(said, func(w word) bool { return placing[w.text] }); at > 0 {
		readings = append(readings, reading{phrasing{kind: Weather, before: said[:at]}, said[at:]})
	}
	const longestHead, longestTail = 4, 2
	for start := 1; start <= longestHead && !question; start++ {
		for end := len(said); end > start && end >= len(said)-longestTail; end-- {
			// What follows an object is a particle, as in "switch it off".
			if len(said[end:].stems()) == 0 {
				readings = append(readings, reading{phrasing{"", said[:start], said[end:], true}, said[start:end]})
			}
		}
	}
	forms := make([]words, len(readings))
	for i, one := range readings {
		forms[i] = one.words()
	}
	likeness, err := r.compare(ctx, forms)
	if err != nil {
		return request, 0, err
	}
	for i, one := range readings {
		for n, p := range phrasings {
			score := likeness(i, n)
			if score <= best || one.open != p.open || one.kind != "" && one.kind != p.kind || forms[i].has(negations) != p.words().has(negations) ||
				changes[p.kind] && (score < veryNear || question) || p.open && slices.Contains(literal, p.kind) {
				continue
			}
			if read, fits := p.about(text, one.object); fits {
				request, best = read, score
				request.Unsure = changes[p.kind]
			}
		}
	}
	return request, best, nil
}

// literal are the requests whose open phrasings count only to the letter.
var literal = []Kind{Wish, post, Weather, Answer, Search, Introduce, Approve, Drop}

var changes = map[Kind]bool{
	Hide: true, incognito: true, Undo: true, Accept: true, Pass: true, Pause: true, Resume: true, Remember: true, Forget: true, Yes: true,
	Search: true, Cancel: true,
}

// compare returns how like each phrasing each form is: their cosine, or the share of their words that they have in common.
func (r *Reader) compare(ctx context.Context, forms []words) (func(form, phrasing int) float32, error) {
	if r.Encoder == nil {
		return func(i, n int) float32 { return overlap(forms[i].stems(), phrasings[n].words().stems()) }, nil
	}
	known, err := r.examples(ctx)
	if err != nil {
		return nil, err
	}
	vectors, err := r.embed(ctx, forms)
	return func(i, n int) float32 { return linalg.Dot(vectors[i], known[n]) }, err
}

func (r *Reader) examples(ctx context.Context) (_ [][]float32, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.vectors == nil {
		forms := make([]words, len(phrasings))
		for n, p := range phrasings {
			forms[n] = p.words()
		}
		r.vectors, err = r.embed(ctx, forms)
	}
	return r.vectors, err
}

func (r *Reader) embed(ctx context.Context, forms []words) ([][]float32, error) {
	texts := make([]string, len(forms))
	for i, form := range forms {
		texts[i] = form.String()
	}
	vectors, err := r.Encoder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	return vectors, nil
}

// overlap is Dice's coefficient.
func overlap(a, b []string) float32 {
	return 2 * float32(shared(a, b)) / float32(max(1, len(a)+len(b)))
}

func shared(a, b []string) (count int) {
	for _, stem := range a {
		if slices.Contains(b, stem) {
			count++
		}
	}
	return count
}
