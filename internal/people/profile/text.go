package profile

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/fault"
)

var (
	contact = regexp.MustCompile(`(?i)[^\s@]+@[^\s@]+\.\pL+|(https?://|www\.)\S*[^\s.,;!?)]|\b[\w-]+\.\pL{2,}/\S*[^\s.,;!?)]|\B@\w{2,}`)
	// A run of digits is a phone or identity number unless it is only years, or is short.
	number = regexp.MustCompile(`\+?\(?\d[\d ()./-]{5,}\d`)
	years  = regexp.MustCompile(`^\(?((19|20)\d\d[ ()./-]*)+$`)
	// What is left of a sentence that only said how to get in touch.
	reaching = regexp.MustCompile(`(?i)^((or|and|please|you can) )*((e-?mail|call|phone|text|reach|contact|find|follow|message|dm|ping|write to) me|my \w+( \w+)? is\b|[\w -]{1,20}:)`)

	bullet      = regexp.MustCompile(`^\s*([-*–•]|\d{1,2}[.)])\s+`)
	sentenceEnd = regexp.MustCompile(`[.!?]+\s+|\s*[;•|]\s*`)
	shortened   = regexp.MustCompile(`(?i)(^|[\s.(])(dr|mr|mrs|ms|prof|st|sr|jr|vs|e\.g|i\.e|ph\.d|u\.s|u\.k)$`)
	secondFact  = regexp.MustCompile(`(?:,? (?:and|but)|,) (I(?:'m|'ve|'d)? )`)
	listed      = regexp.MustCompile(`(?i)^(?:my )?(skills|interests|hobbies)(?::| are| include)\s*(.*)`)
	listBreak   = regexp.MustCompile(`,\s*(?:and )?| and `)

	filler = regexp.MustCompile(`(?i)^((hi|hello|hey)( \w+)?|(many )?thanks( .*)?|thank you.*|cheers|(nice|pleased|glad) to (meet|be here).*|about me|n/?a|none|that'?s (all|it|me)|my name is .*)$`)
	// The reader of intents takes a wish for work as an offer, and it is still no fact.
	wishing  = regexp.MustCompile(`(?i)^(i |we )?(really |also )?(want|wish|hope|would (like|love)|'d (like|love))\b|^(i|we)'d (like|love)\b|^(i am |i'm |we are |we're )?(also |currently )?(looking|hoping) (for|to)\b`)
	erasing  = regexp.MustCompile(`(?i)^(please )?(remove|delete|forget|retract) (that |the fact that )?`)
	negation = regexp.MustCompile(`(?i)\b(do|does|did)(n't| not) |n't\b|\b(no longer|not|never) |\b(any ?more|any longer)\b`)
	// These say nothing of what a denial is about.
	hollow = strings.Fields("i we m ve d s t my our a an the am is are was be been have has do does did don doesn didn can cannot will won " +
		"not no never longer more any anymore now currently stopped quit in at on of for to as with from and or that profile bio skill skills interest interests")
)

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#' // C++ is not C#
	})
}

// stems returns the words that carry a text's meaning, less their endings.
func stems(text string) (found []string) {
	for _, word := range words(text) {
		if slices.Contains(hollow, word) {
			continue
		}
		for _, ending := range []string{"ing", "ed", "s", "e"} {
			if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) >= 3 {
				word = stem
			}
		}
		found = append(found, word)
	}
	return found
}

// covers reports whether a text holds every word of what a denial denies.
func covers(denial, text string) bool {
	denied, said := stems(erasing.ReplaceAllString(denial, "")), stems(text)
	return len(denied) > 0 && !slices.ContainsFunc(denied, func(stem string) bool { return !slices.Contains(said, stem) })
}

// affirm returns what a denial denies.
func affirm(denial string) string {
	return oneLine(negation.ReplaceAllString(erasing.ReplaceAllString(denial, ""), ""))
}

// sentences cuts a text at lines, list items and the ends of sentences.
func sentences(text string) (all []string) {
	add := func(sentence string) {
		if sentence = strings.Trim(oneLine(sentence), " ,.!"); len(words(sentence)) > 0 {
			all = append(all, sentence)
		}
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "’", "'")) {
		line = bullet.ReplaceAllString(line, "")
		start := 0
		for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
			switch mark := line[end[0]]; {
			case mark == '.' && shortened.MatchString(line[start:end[0]]):
				continue
			case mark == '?':
				add(line[start : end[0]+1])
			default:
				add(line[start:end[0]])
			}
			start = end[1]
		}
		add(line[start:])
	}
	return all
}

func paragraph(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	return strings.ReplaceAll(strings.Join(sentences, ". ")+".", "?.", "?")
}

// clauses is sentences, with "I teach and I write" as two.
func clauses(text string) []string { return sentences(secondFact.ReplaceAllString(text, "\n$1")) }

// without returns a text less some of its clauses, and untouched if there are none.
func without(text string, drop func(clause string) bool) string {
	all := clauses(text)
	if !slices.ContainsFunc(all, drop) {
		return text
	}
	return paragraph(slices.DeleteFunc(all, drop))
}

// withoutContacts removes addresses, links, handles and long numbers.
func withoutContacts(text string) string {
	strip := func(text string) string {
		return number.ReplaceAllStringFunc(contact.ReplaceAllString(text, ""), func(digits string) string {
			const shortest = 7
			if years.MatchString(digits) || len(strings.Join(words(strings.TrimPrefix(digits, "+")), "")) < shortest {
				return digits
			}
			return ""
		})
	}
	if strip(text) == text {
		return text
	}
	var kept []string
	for _, sentence := range sentences(text) {
		if bare := strip(sentence); bare == sentence || !reaching.MatchString(bare) {
			kept = append(kept, sentences(bare)...)
		}
	}
	return paragraph(kept)
}

// reading is what a text says about its writer.
type reading struct{ facts, skills, interests, denials, wishes []string }

// decompose sorts a text's clauses, and drops its filler and contact details.
func (s *Service) decompose(ctx context.Context, text string) (r reading, err error) {
	var (
		unsorted []string
		list     *[]string // the one that a heading has opened
	)
	for _, clause := range clauses(withoutContacts(text)) {
		items := clause
		if heading := listed.FindStringSubmatch(clause); heading != nil {
			if list, items = &r.interests, heading[2]; strings.EqualFold(heading[1], "skills") {
				list = &r.skills
			}
		} else if said := words(clause); len(said) > 3 || slices.Contains(said, "i") || strings.HasSuffix(clause, ":") {
			list = nil
		}
		switch {
		case filler.MatchString(clause) || list == nil && (strings.HasSuffix(clause, ":") || strings.HasSuffix(clause, "?")):
		case erasing.MatchString(clause):
			r.denials = append(r.denials, clause)
		case wishing.MatchString(clause):
			r.wishes = append(r.wishes, clause)
		case list != nil:
			*list = append(*list, sentences(listBreak.ReplaceAllString(items, "\n"))...)
		default:
			unsorted = append(unsorted, clause)
		}
	}
	if len(unsorted)+len(r.skills)+len(r.interests)+len(r.denials) > 2*mostLive {
		return r, fault.New(fault.Invalid, "That is more than the %d facts that a profile holds. Send a shorter text.", mostLive)
	}
	kinds, err := s.Classify(ctx, unsorted)
	into := map[Kind]*[]string{Fact: &r.facts, Wish: &r.wishes, Denial: &r.denials}
	for i, kind := range kinds {
		*into[kind] = append(*into[kind], unsorted[i])
	}
	return r, err
}

// How a skill and an interest are stated as premises.
const skilledIn, interestedIn = "I am skilled in ", "I am interested in "

func (r reading) premises() []string {
	premises := append([]string{}, r.facts...)
	for _, skill := range r.skills {
		premises = append(premises, skilledIn+skill)
	}
	for _, interest := range r.interests {
		premises = append(premises, interestedIn+interest)
	}
	return premises
}
