package place

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"hash/maphash"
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

// gazetteer is a hash table over the text of the file. It keeps no keys and
// parses a line only when asked, which makes loading twice as quick as a map.
type gazetteer struct {
	text    string
	seed    maphash.Seed
	last    []int32 // hash of a folded name -> its last entry
	entries []entry // entry 0 ends every chain
}

// entry is one name, as offsets into the text.
type entry struct{ line, start, end, previous int32 }

var loaded = sync.OnceValue(load)

func load() *gazetteer {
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
}

func index(text string) *gazetteer {
	size := strings.Count(text, "\n") + strings.Count(text, "|")
	g := &gazetteer{text, maphash.MakeSeed(), make([]int32, 2*size), make([]entry, 1, size+1)}
	var offset int32
	for line := range strings.Lines(text) {
		names, _, _ := strings.Cut(line, "\t")
		start := offset
		for name := range strings.SplitSeq(names, "|") {
			last, end := g.chain(fold(name)), start+int32(len(name))
			g.entries = append(g.entries, entry{offset, start, end, *last})
			*last = int32(len(g.entries) - 1)
			start = end + 1
		}
		offset += int32(len(line))
	}
	return g
}

func (g *gazetteer) chain(key string) *int32 {
	return &g.last[maphash.String(g.seed, key)%uint64(len(g.last))]
}

// lookup returns every reading of a name, the weightiest first.
func lookup(name string) []reading {
	g, key := loaded(), fold(name)
	var found []reading
	for i := *g.chain(key); i != 0; i = g.entries[i].previous {
		if e := g.entries[i]; fold(g.text[e.start:e.end]) == key {
			found = append(found, g.read(e))
		}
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
	r := reading{p, number(5), g.text[e.end-1] == '*'}
	if isAlias := e.start > e.line; isAlias && p.isCity() {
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
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i",
}

// fold drops case, accents, spaces and punctuation, and shortens "Saint".
func fold(name string) string {
	key := make([]byte, 0, 64)
	for at, r := range name {
		if r >= utf8.RuneSelf {
			if parts := norm.NFD.PropertiesString(name[at:]).Decomposition(); parts != nil {
				r, _ = utf8.DecodeRune(parts) // the letter comes before its accents
			}
		}
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		if r = unicode.ToLower(r); r >= utf8.RuneSelf && plainLetters[r] != "" {
			key = append(key, plainLetters[r]...)
		} else {
			key = utf8.AppendRune(key, r)
		}
	}
	if rest, ok := bytes.CutPrefix(key, []byte("saint")); ok {
		return "st" + string(rest)
	}
	return string(key)
}
