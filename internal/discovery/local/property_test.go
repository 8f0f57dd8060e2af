package local_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/wording"
)

// TestMain fixes rapid's seed. The flag -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "20"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var fragments = strings.Split("looking for|I need|happy to|we are hiring|anyone up for|open to work|I am|can offer|to|with|for|a|and|or|but|also|who|my|"+
	"no|not|don't|any more|former|now|write about|fully booked|wanted|other|plumber|clients|tennis|partner|co-founder|mentor|Spanish|piano|lessons|"+
	"investors|at Acme Mills|in Leeds|online|$50|budget|on Mondays|,|,|.|.|;|:|?|(|)|/|-|•|\n|\n\n|🙂|日本語|'s|\xff", "|")

func texts(most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, most), func(parts []string) string { return strings.Join(parts, " ") })
}

var people = rapid.Custom(func(t *rapid.T) person {
	location := rapid.SampledFrom([]string{"", "Leeds", "Lima", "Remote"})
	return person{texts(3).Draw(t, "bio"), location.Draw(t, "location"), texts(6).Draw(t, "seeks"), texts(3).Draw(t, "offers")}
})

func TestReadingNeitherInventsNorLosesWords(t *testing.T) {
	t.Parallel()
	// These say only which side a statement is on, and may go as a heading does.
	cues := wording.Words("looking need happy hiring open work offer wanted")
	for _, j := range []judge{byKeywords(t), withEncoder(t)} {
		rapid.Check(t, func(t *rapid.T) {
			for range 10 {
				text, asked := texts(25).Draw(t, "text"), rapid.SampledFrom([]intent.Side{intent.Seeks, intent.Offers, unknown}).Draw(t, "asked")
				written, statements := wording.Words(text), j.read(asked, text)
				var kept []string
				for _, statement := range statements {
					if statement.Text == "" || statement.Side == "" {
						t.Fatalf("got %q", statements)
					}
					kept = append(kept, wording.Words(statement.Text)...)
				}
				for _, word := range slices.Concat(kept, written) {
					if !slices.Contains(written, word) || !slices.Contains(kept, word) && !slices.Contains(cues, word) {
						t.Fatalf("%q is invented or lost in %q", word, statements)
					}
				}
			}
		})
	}
}

func TestVerdictsAreInRangeAndIndependent(t *testing.T) {
	t.Parallel()
	// Two judges, so that one never meets the other candidate.
	for _, judges := range [][2]judge{{byKeywords(t), byKeywords(t)}, {withEncoder(t), withEncoder(t)}} {
		j, apart := judges[0], judges[1]
		rapid.Check(t, func(t *rapid.T) {
			seeker, candidate, other := j.party("Ada", people.Draw(t, "seeker")), j.party("Ben", people.Draw(t, "candidate")), j.party("Cy", people.Draw(t, "other"))
			for _, wish := range j.wishes(seeker) {
				got, alone := j.evaluate(seeker, wish, other, candidate)[1], apart.evaluate(seeker, wish, candidate)[0]
				if !(got.Score >= 0 && got.Score <= 100) || got.Broken != "" && got.Score >= 30 {
					t.Fatalf("got %+v", got)
				}
				if math.Abs(got.Score-alone.Score) > 0.01 || got.Broken != alone.Broken || got.Relation != alone.Relation || got.Intent != alone.Intent {
					t.Fatalf("got %+v in company, and %+v alone", got, alone)
				}
			}
			j.negotiate(seeker, candidate)
		})
	}
}

func TestOneJudgeServesManyCallers(t *testing.T) {
	j := byKeywords(t)
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			learner := person{fmt.Sprint("Nurse ", i%2), "", "Hungarian lessons", ""}
			if got := j.verdict(learner, learner); got.Score >= 30 {
				t.Errorf("two learners got %+v", got)
			}
		})
	}
	callers.Wait()
}
