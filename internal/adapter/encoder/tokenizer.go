package encoder

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	unicodenorm "golang.org/x/text/unicode/norm"
)

const (
	// markers counts the [CLS] and [SEP] around every window.
	markers = 2
	// maxWordRunes is the length beyond which BERT calls a word unknown.
	maxWordRunes = 100
)

// specialTokens stand for themselves when a text spells them exactly.
var specialTokens = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}

// tokenizer is uncased BERT's WordPiece, as Hugging Face's tokenizers runs it.
type tokenizer struct {
	size              int
	starts, continues map[string]int32 // the pieces that begin a word, and the "##" ones
	isContinuation    []bool
	longestPiece      int
}

// readTokenizer reads a vocabulary of one piece a line.
func readTokenizer(r io.Reader) (*tokenizer, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	pieces := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	t := &tokenizer{size: len(pieces), starts: make(map[string]int32, len(pieces)), continues: map[string]int32{}}
	for id, piece := range pieces {
		rest, continues := strings.CutPrefix(piece, "##")
		if continues {
			t.continues[rest] = int32(id)
		} else {
			t.starts[piece] = int32(id)
		}
		t.isContinuation = append(t.isContinuation, continues)
		t.longestPiece = max(t.longestPiece, len(rest))
	}
	for _, special := range specialTokens {
		if _, ok := t.starts[special]; !ok {
			return nil, fmt.Errorf("the vocabulary lacks %s", special)
		}
	}
	return t, nil
}

// windows cuts a text's tokens into runs of about equal length, between words
// where it can. With its markers, each run has at most size tokens.
func (t *tokenizer) windows(text string, size int) [][]int32 {
	tokens, room := t.tokenize(text), size-markers
	var windows [][]int32
	for {
		end := len(tokens)
		if end > room {
			count := (end + room - 1) / room
			end = t.wordStartNear(tokens, (end+count-1)/count, room)
		}
		windows = append(windows, slices.Concat([]int32{t.starts["[CLS]"]}, tokens[:end], []int32{t.starts["[SEP]"]}))
		if tokens = tokens[end:]; len(tokens) == 0 {
			return windows
		}
	}
}

// wordStartNear looks forward from at as far as limit, and then backward.
func (t *tokenizer) wordStartNear(tokens []int32, at, limit int) int {
	for i := at; i <= limit; i++ {
		if !t.isContinuation[tokens[i]] {
			return i
		}
	}
	for i := at - 1; i > 0; i-- {
		if !t.isContinuation[tokens[i]] {
			return i
		}
	}
	return at
}

// tokenize returns the ids of a text, without markers.
func (t *tokenizer) tokenize(text string) []int32 {
	var tokens []int32
	start := 0
	for i := range len(text) {
		if text[i] != '[' {
			continue
		}
		for _, special := range specialTokens {
			if strings.HasPrefix(text[i:], special) {
				tokens = append(t.appendText(tokens, text[start:i]), t.starts[special])
				start = i + len(special)
			}
		}
	}
	return t.appendText(tokens, text[start:])
}

func (t *tokenizer) appendText(tokens []int32, text string) []int32 {
	var word []byte
	for _, r := range unicodenorm.NFD.String(text) {
		switch {
		case isDropped(r):
		case unicode.IsSpace(r):
			tokens, word = t.appendWord(tokens, word), word[:0]
		case isPunctuation(r) || unicode.Is(ideographs, r):
			tokens = t.appendWord(tokens, word)
			tokens, word = t.appendWord(tokens, utf8.AppendRune(word[:0], r)), word[:0]
		default:
			word = utf8.AppendRune(word, unicode.ToLower(r))
		}
	}
	return t.appendWord(tokens, word)
}

// appendWord takes the longest known piece again and again. If that fails
// anywhere, the whole word is unknown.
func (t *tokenizer) appendWord(tokens []int32, word []byte) []int32 {
	if utf8.RuneCount(word) > maxWordRunes {
		return append(tokens, t.starts["[UNK]"])
	}
	before := len(tokens)
	for pieces := t.starts; len(word) > 0; pieces = t.continues {
		n := min(len(word), t.longestPiece)
		for ; n > 0; n-- {
			if id, ok := pieces[string(word[:n])]; ok {
				tokens = append(tokens, id)
				break
			}
		}
		if n == 0 {
			return append(tokens[:before], t.starts["[UNK]"])
		}
		word = word[n:]
	}
	return tokens
}

// isDropped reports accents, control characters and bytes that are not UTF-8.
func isDropped(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Mn, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation includes ASCII's symbols, such as $ and +, but no others.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// ideographs are the characters that BERT reads as a word each.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
