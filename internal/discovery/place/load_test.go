package place

import (
	"strings"
	"testing"
)

// A damaged rebuild would otherwise show only when someone names the damaged line.
func TestEveryLineIsSound(t *testing.T) {
	g := loaded()
	for _, e := range g.entries[1:] {
		if e.start != e.line {
			continue
		}
		r := g.read(e)
		if fold(r.Name) == "" || r.Areas == "" || r.Lat < -90 || r.Lat > 90 || r.Lon < -180 || r.Lon > 180 {
			line, _, _ := strings.Cut(g.text[e.line:], "\n")
			t.Errorf("bad line %q", line)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load()
	}
}
