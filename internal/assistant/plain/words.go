package plain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// word is in lower case, and knows where it stands in its message.
type word struct {
	text       string
	start, end int
}

func (w word) stem() string { return english.Stem(w.text, true) }

type words []word

var (
	wordPattern  = regexp.MustCompile(`[\pL\pN\pM_]+(?:['’-][\pL\pN]+)*`)
	contractions = strings.NewReplacer("can't", "can not", "won't", "will not", "n't", " not", "'m", " am", "'re", " are", "'ve", " have",
		"'ll", " will", "'d", " would", "what's", "what is", "how's", "how is", "that's", "that is", "it's", "it is", "let's", "let us", "'s", "")
)

func scan(text string) (found words) {
	for _, at := range wordPattern.FindAllStringIndex(text, -1) {
		spelt := contractions.Replace(strings.ReplaceAll(strings.ToLower(text[at[0]:at[1]]), "’", "'"))
		for part := range strings.FieldsSeq(spelt) {
			found = append(found, word{part, at[0], at[1]})
		}
	}
	return found
}

func (w words) String() string {
	texts := make([]string, len(w))
	for i := range w {
		texts[i] = w[i].text
	}
	return strings.Join(texts, " ")
}

// in returns the stretch of the message that the words come from.
func (w words) in(message string) string {
	if len(w) == 0 {
		return ""
	}
	return message[w[0].start:w[len(w)-1].end]
}

func (w words) has(among set) bool {
	return slices.ContainsFunc(w, func(one word) bool { return among[one.text] })
}

func (w words) opens(among set) bool { return len(w) > 0 && among[w[0].text] }

// stems returns those of the words that mean something alone.
func (w words) stems() (stems []string) {
	for _, one := range w {
		if stem := one.stem(); !english.IsStopWord(one.text) && !light[one.text] && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}

// without takes set phrases off the start, and others off the end, but never all the words.
func (w words) without(opening, closing []words) words {
	for _, phrase := range opening {
		if len(w) > len(phrase) && w[:len(phrase)].String() == phrase.String() {
			return w[len(phrase):].without(opening, closing)
		}
	}
	for _, phrase := range closing {
		if kept := len(w) - len(phrase); kept > 0 && w[kept:].String() == phrase.String() {
			return w[:kept].without(opening, closing)
		}
	}
	return w
}

type set map[string]bool

func setOf(list string) set {
	all := set{}
	for text := range strings.FieldsSeq(list) {
		all[text] = true
	}
	return all
}

func phrases(list string) (all []words) {
	for text := range strings.SplitSeq(list, "|") {
		all = append(all, scan(text))
	}
	return all
}

var (
	courtesies = phrases("please|pls|hi|hey|hello|ok|okay|sure|yes please|oh|so|and|but|also|now|just|actually|can you|could you|would you|will you|can i|let us|i will|i want you to|i need you to|i would like you to")
	closings   = phrases("please|pls|thanks|thank you|for me|for now|now|then")
	// wishing may open a command, or a wish: "I want to pause it", "I want to remember names".
	wishing = phrases("i want to|i would like to|i would love to|i need to")

	// light words may stand in any request.
	light       = setOf("_ show list tell give see get got yet still everything")
	negations   = setOf("not never")
	questioning = setOf("what who whom which when where why how whether is are do does did will would should")
	indefinite  = setOf("a an some someone somebody anyone anybody people")
)
