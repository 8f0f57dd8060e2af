package cli_test

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"parley/internal/adapter/encoder"
	"parley/internal/adapter/encoder/encodertest"
)

func TestExampleRoster(t *testing.T) {
	encodertest.Load(t)
	example, err := filepath.Abs("../../../examples/roster.csv")
	must(t, err)
	d := newDesk(t)
	t.Setenv("PARLEY_ENCODER", "")
	first := d.report(example, "--scores", "scores.csv")
	on := func(t *testing.T) *desk { return &desk{T: t, temporary: d.temporary} }

	t.Run("the right people meet", func(t *testing.T) {
		relations := map[string]string{}
		for _, p := range first.Introductions {
			if relations[p.String()] != "" {
				t.Errorf("%v is listed twice", p)
			}
			relations[p.String()] = p.Relation
		}
		for pair, want := range map[string]string{
			"Idris+Saoirse":     "seeker-provider",
			"Kaveh+Oskar":       "peers",
			"Henrike+Saoirse":   "", // weekdays against weekends
			"Bea+Jun":           "", // "No weddings"
			"Cordelia+Pip":      "", // £8,000 against £400
			"Dmitri+Priyamvada": "", // colleagues
		} {
			if relations[pair] != want {
				t.Errorf("%s: got %q, want %q", pair, relations[pair], want)
			}
		}
		wantText(t, first.why("Ottoline"), "glassblower")
		wantText(t, first.why("Elspeth"), "named nothing")
		wantList(t, []string{first.Judge}, encoder.Default.Name)
	})
	t.Run("the cap holds", func(t *testing.T) {
		if most := first.busiest(); most < 2 || most > 3 {
			t.Errorf("the busiest person has %d introductions, want 2 or 3", most)
		}
		if most := on(t).report(example, "--top", "1").busiest(); most != 1 {
			t.Errorf("with --top 1 the busiest person has %d", most)
		}
	})
	t.Run("scores come best first, before the threshold", func(t *testing.T) {
		last := map[string]float64{}
		for _, row := range readCSV(t, "scores.csv")[1:] {
			score, err := strconv.ParseFloat(row[2], 64)
			if before, seen := last[row[0]]; err != nil || row[0] == row[1] || seen && score > before {
				t.Fatalf("row %q, after a score of %v", row, before)
			}
			last[row[0]] = score
		}
		if worst, listed := last["ottoline.hargreave@example.org"]; !listed || worst >= 50 {
			t.Errorf("Ottoline, whom nobody fits: listed %v, down to %v", listed, worst)
		}
	})
	t.Run("a second run gives the same pairs", func(t *testing.T) {
		wantList(t, on(t).report(example).pairs(), first.pairs()...)
	})
	t.Run("a shuffled roster gives the same pairs", func(t *testing.T) {
		rows := readCSV(t, example)
		people := rows[1:]
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(people), func(i, j int) { people[i], people[j] = people[j], people[i] })
		var shuffled bytes.Buffer
		must(t, csv.NewWriter(&shuffled).WriteAll(rows))
		on(t).write("shuffled.csv", shuffled.String())
		wantList(t, on(t).report("shuffled.csv").pairs(), first.pairs()...)
	})
}

func TestKeywordsStandInUntilTheEncoderComes(t *testing.T) {
	encodertest.Load(t)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer hub.Close()
	d := newDesk(t)
	t.Setenv("PARLEY_ENCODER", "")
	t.Setenv("HF_ENDPOINT", hub.URL)
	// Ed and Flo share no word.
	d.write("guests.csv", header+ana+ben+
		"Ed,ed@example.org,,,Someone to mend my sofa,\n"+
		"Flo,flo@example.org,,,,Couch repairs\n")

	without := d.match("guests.csv", "--data", "store", "--out", "out.json", "--model-dir", "empty")
	wantText(t, without.stderr, "the sentence encoder is unavailable", "503")
	wantText(t, without.stdout, "Matched by keywords only")
	got := readReport(t, "out.json")
	wantList(t, slices.Concat([]string{got.Judge}, got.pairs()), "keywords only", "Ana+Ben")

	with := d.match("guests.csv", "--data", "store", "--out", "out.json")
	wantText(t, with.stderr, "4 people are indexed again")
	wantNoText(t, with.stdout+with.stderr, "keywords only")
	got = readReport(t, "out.json")
	wantList(t, slices.Concat([]string{got.Judge}, got.pairs()), encoder.Default.Name, "Ana+Ben", "Ed+Flo")
}
