package plain

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

var clauseEnd = regexp.MustCompile(`[.,;:!?()\n]+(?:\s+|$)|\s+[-–—(]\s*|\s+(?:but|and)\s+`)

var denying = setOf("not never nobody no none without")

// mayBeSecret reports whether a wish comes with a label before it, or with a further clause that
// forbids something. Either may ask for secrecy in words that privacy does not know.
func mayBeSecret(message string) bool {
	const longestLabel = 3
	if label, _, found := strings.Cut(message, ": "); found && len(scan(label)) <= longestLabel && !scan(label).has(setOf("for post intent")) {
		return true
	}
	clauses := clauseEnd.Split(strings.TrimRight(message, " .!?"), -1)
	return len(clauses) > 1 && slices.ContainsFunc(clauses, func(clause string) bool { return scan(clause).has(denying) })
}

// privacy finds a request for secrecy in a message, and returns the message without it.
func (r *Reader) privacy(ctx context.Context, message string) (rest string, private bool, err error) {
	const loose = " \n.,;:!-–—()"
	said := scan(message)
	for at := range said {
		for _, p := range phrasings {
			end := at + p.size()
			if p.kind != incognito || end > len(said) || said[at:end].String() != p.before.String() {
				continue
			}
			if at > 0 && negations[said[at-1].text] {
				return message, false, nil
			}
			before := strings.TrimSpace(message[:said[at].start])
			for _, link := range []string{"please", "Please", "but", "and"} {
				before = strings.TrimSuffix(strings.TrimRight(" "+before, loose), " "+link)
			}
			after := strings.TrimLeft(message[said[end-1].end:], loose)
			if scan("_ "+after).without(nil, closings).String() == slot {
				after = ""
			}
			rest = strings.Trim(strings.Trim(before, loose)+" "+after, loose)
			return rest, rest != "", nil
		}
	}
	// In other words, it is a clause of its own, at either end.
	breaks := clauseEnd.FindAllStringIndex(strings.TrimRight(message, loose+"?"), -1)
	if len(breaks) == 0 {
		return message, false, nil
	}
	first, last := breaks[0], breaks[len(breaks)-1]
	rests := []string{message[first[1]:], message[:last[0]]}
	forms := []words{scan(message[:first[0]]).without(courtesies, closings), scan(message[last[1]:]).without(courtesies, closings)}
	likeness, err := r.compare(ctx, forms)
	least := float32(near)
	if r.Encoder == nil { // one shared word would do
		least = veryNear
	}
	for i := 0; i < len(forms) && err == nil; i++ {
		for n, p := range phrasings {
			// One word is too little: "private lessons" is near to "privately".
			if p.kind == incognito && p.size() > 2 && len(forms[i]) > 2 && len(forms[i]) <= longestCommand && likeness(i, n) >= least {
				return strings.Trim(rests[i], loose), true, nil
			}
		}
	}
	return message, false, err
}
