package place_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/discovery/place"
)

var locations = rapid.Custom(func(t *rapid.T) string {
	known := rapid.SampledFrom(strings.Split("London|Cambridge|MA|UK|Europe|Africa|Bay Area|Oakland|Georgia|"+
		"Texas|Portland|OR|Devon|München|East|greater|and|or|Remote|,|/|(|)|-|10115", "|"))
	piece := rapid.OneOf(known, known, known, rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	return strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), rapid.SampledFrom([]string{" ", ", "}).Draw(t, "separator"))
})

func TestComparingAnyLocations(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			first := locations.Draw(t, "a")
			place.IsName(first)
			a, b := place.Parse(first), place.Parse(locations.Draw(t, "b"))
			if place.Apart(a, b) != place.Apart(b, a) {
				t.Fatal("Apart is not symmetric")
			}
			if place.Apart(a, a) {
				t.Fatal("a place is apart from itself")
			}
			there, _ := place.Distance(a, b)
			if back, _ := place.Distance(b, a); there != back || !(there >= 0) {
				t.Fatalf("%v km there, %v km back", there, back)
			}
		}
	})
}

func TestUnknownPlaceIsNeverAMismatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unknown := place.Parse(rapid.StringMatching(`Qx[a-z]{4,10}( Qx[a-z]{4,10})?`).Draw(t, "unknown"))
		other := place.Parse(locations.Draw(t, "other"))
		if len(unknown) > 0 || place.Apart(unknown, other) || place.Apart(other, unknown) {
			t.Fatalf("read as %v", unknown)
		}
	})
}
