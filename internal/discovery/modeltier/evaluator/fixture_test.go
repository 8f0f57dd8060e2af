package evaluator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/modeltier/evaluator"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/roster/rostertest"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/surface/api/apitest"
)

var seeker, provider = rostertest.Seeker, rostertest.Provider

var (
	ana = seeker("Ana", "I need a plumber")
	bo  = provider("Bo", "I am a plumber")
	cy  = provider("Cy", "Wedding photography")
	// Zed shares no word with Ana, so by keywords the local tier neither finds nor passes him.
	zed = provider("Zed", "Boilers and drains")
)

// nearMisses outrank Zed by keywords, and are more than a shortlist holds.
func nearMisses() (people []roster.Person) {
	for i := range 14 {
		people = append(people, provider(fmt.Sprint("Poet", i), "Plumber poems"), provider(fmt.Sprint("Baker", i), "Sourdough loaves"))
	}
	return people
}

// judging is a model that passes whoever wrote one of the words.
func judging(words ...string) func(llmtest.Prompt) llmtest.Answer {
	return scripted.Except(evaluator.Evaluating, func(p llmtest.Prompt) llmtest.Answer { return llmtest.JSON(passing(p, words...)) })
}

func passing(p llmtest.Prompt, words ...string) scripted.Evaluation {
	return scripted.Verdicts(p, func(_, theirs string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(theirs, word) })
	})
}

// club is a network on a running server.
type club struct {
	*apitest.Server
	network string
	ids     map[string]string // by name
}

func enrol(s *apitest.Server, people ...roster.Person) *club {
	s.T.Helper()
	enrolled, err := s.Enrolment.Enrol(s.T.Context(), access.System, "club", network.DefaultCap, people)
	c := &club{s, enrolled.ID, map[string]string{}}
	c.must(err)
	s.Drain()
	ids, err := network.Members(s.T.Context(), s.DB().Read(), c.network)
	c.must(err)
	members, err := account.List(s.T.Context(), s.DB().Read(), ids)
	c.must(err)
	for _, member := range members {
		c.ids[member.Name] = member.ID
	}
	return c
}

func (c *club) must(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// want checks whom Ana's searches have found, each as "name by tier".
func (c *club) want(finds ...string) {
	c.T.Helper()
	found, err := opportunity.Seeking(c.T.Context(), c.DB().Read(), []string{c.ids["Ana"]})
	c.must(err)
	var got []string
	for name, id := range c.ids {
		for _, o := range found {
			if o.Provider == id {
				got = append(got, name+" by "+o.Tier)
			}
		}
	}
	if slices.Sort(got); !slices.Equal(got, finds) {
		c.T.Fatalf("Ana has %q, want %q", got, finds)
	}
}

// searching reports whether Ana is told that a search still goes on.
func (c *club) searching() bool {
	c.T.Helper()
	all, err := c.Matching.Progress(c.T.Context(), access.Person(c.ids["Ana"]))
	c.must(err)
	for _, progress := range all {
		return progress.Searching
	}
	return false
}

func (c *club) again() {
	c.T.Helper()
	c.Write(func(tx *store.Tx) error { return c.Matching.Again(c.T.Context(), tx, c.ids["Ana"]) })
	c.Drain()
}

func (c *club) count(from string) (n int) {
	c.T.Helper()
	c.must(c.DB().Read().QueryRowContext(c.T.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func asked(fake *llmtest.Server, purpose string) []llmtest.Prompt {
	return slices.DeleteFunc(fake.Prompts(), func(p llmtest.Prompt) bool { return p.Shape != purpose })
}

func wantCalls(t *testing.T, fake *llmtest.Server, sketches, checks, evaluations int) {
	t.Helper()
	got := []int{fake.Count(evaluator.Sketching), fake.Count(evaluator.Checking), fake.Count(evaluator.Evaluating)}
	if want := []int{sketches, checks, evaluations}; !slices.Equal(got, want) {
		t.Fatalf("the calls to sketch, check and evaluate are %v, want %v", got, want)
	}
}

// shownIn returns what each candidate of an evaluation wrote.
func shownIn(p llmtest.Prompt) (texts []string) {
	var data struct {
		Candidates []struct{ Intents []struct{ Text string } }
	}
	p.Data(&data)
	for _, candidate := range data.Candidates {
		texts = append(texts, fmt.Sprint(candidate.Intents))
	}
	return texts
}

func start(t *testing.T, options ...apitest.Option) *apitest.Server {
	t.Helper()
	return apitest.Start(t, store.Config{Dir: t.TempDir()}, append(options, apitest.NoEncoder)...)
}
