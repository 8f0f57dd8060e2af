package place

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The data is adapted from GeoNames, CC BY 4.0: see gazetteer.LICENSE. A line is
// names, areas, latitude, longitude, radius and weight, separated by tabs. Names
// are separated by "|", and "*" marks one that is also an English word.
//
//go:embed gazetteer.tsv.gz
var compressed string

// reading is one place that a name may mean.
type reading struct {
	Place
	// weight is thousands of inhabitants for a city, and fixed for wider areas.
	// It is zero for a name that can only qualify another.
	weight   float64
	everyday bool // the name is also an English word
}

// gazetteer indexes lines by name and parses them only when asked, which keeps
// loading short.
type gazetteer struct {
	text    string
	last    map[string]int32 // folded name -> its last entry
	entries []entry          // entry 0 ends every chain
}

type entry struct {
	line, previous  int32
	alias, everyday bool
}

var loaded = sync.OnceValue(func() *gazetteer {
	var text strings.Builder
	text.Grow(4 * len(compressed))
	unzipped, err := gzip.NewReader(strings.NewReader(compressed))
	if err == nil {
		_, err = io.Copy(&text, unzipped)
	}
	if err != nil {
		panic("place: the embedded gazetteer is corrupt: " + err.Error())
	}
	return index(text.String())
})

func index(text string) *gazetteer {
	size := strings.Count(text, "\n") + strings.Count(text, "|")
	g := &gazetteer{text, make(map[string]int32, size), make([]entry, 1, size+1)}
	var offset int32
	for line := range strings.Lines(text) {
		names, _, _ := strings.Cut(line, "\t")
		alias := false
		for name := range strings.SplitSeq(names, "|") {
			key := fold(name)
			g.entries = append(g.entries, entry{offset, g.last[key], alias, strings.HasSuffix(name, "*")})
			g.last[key] = int32(len(g.entries) - 1)
			alias = true
		}
		offset += int32(len(line))
	}
	return g
}

// lookup returns every reading of a name, the weightiest first.
func lookup(name string) []reading {
	g := loaded()
	var found []reading
	for i := g.last[fold(name)]; i != 0; i = g.entries[i].previous {
		found = append(found, g.read(g.entries[i]))
	}
	slices.SortStableFunc(found, func(a, b reading) int { return cmp.Compare(b.weight, a.weight) })
	return found
}

func (g *gazetteer) read(e entry) reading {
	line, _, _ := strings.Cut(g.text[e.line:], "\n")
	fields := strings.Split(line, "\t")
	number := func(i int) float64 {
		n, _ := strconv.ParseFloat(fields[i], 64) // an empty field is zero
		return n
	}
	name, _, _ := strings.Cut(fields[0], "|")
	p := Place{strings.TrimSuffix(name, "*"), fields[1], number(2), number(3), number(4)}
	r := reading{p, number(5), e.everyday}
	if e.alias && p.isCity() {
		r.weight /= 3 // many aliases are historical or foreign
	}
	return r
}

// plausible keeps the readings that someone could mean without saying which:
// Portland may be in Maine, but Paris is not in Texas.
func plausible(readings []reading) []reading {
	const ratio = 15
	n := 0
	for n < len(readings) && readings[n].weight > 0 && readings[n].weight*ratio >= readings[0].weight {
		n++
	}
	return readings[:n]
}

// Letters that do not decompose into a plain letter and an accent.
var plainLetters = strings.NewReplacer(
	"ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i")

// fold drops case, accents, spaces and punctuation, and shortens "Saint".
func fold(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		name = plainLetters.Replace(norm.NFD.String(strings.ToLower(name)))
	}
	key := make([]byte, 0, 64)
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			key = utf8.AppendRune(key, unicode.ToLower(r))
		}
	}
	if rest, ok := bytes.CutPrefix(key, []byte("saint")); ok {
		return "st" + string(rest)
	}
	return string(key)
}
