package radar_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// person is a roster's row. The matches are blatant, so that keywords find them.
func person(name, location, seeks, offers string) roster.Person {
	p := roster.Person{Name: name, Email: strings.ToLower(name) + "@example.org", Location: location}
	if seeks != "" {
		p.LookingFor = []roster.Answer{{Text: seeks}}
	}
	if offers != "" {
		p.Offering = []roster.Answer{{Text: offers}}
	}
	return p
}

var inLisbon, inPorto = []string{"Lara", "Leon", "Lila"}, []string{"Paco", "Pia", "Piet"}

// teachers differ by place for the local tier, and by level for the scripted model.
func teachers() (people []roster.Person) {
	for i := range inLisbon {
		people = append(people,
			person(inLisbon[i], "Lisbon", "", "I give piano lessons for beginners"),
			person(inPorto[i], "Porto", "", "I give piano lessons for advanced players"))
	}
	return people
}

// town is a network with Ana and Bo in it, who have yet to ask for anything.
type town struct {
	*apitest.Server
	ana, bo *apitest.User
	network string
	places  int
	people  []roster.Person
}

func settle(s *apitest.Server, people ...roster.Person) *town {
	w := &town{Server: s, places: 10, people: []roster.Person{person("Ana", "", "", ""), person("Bo", "", "", "")}}
	w.enrol(people...)
	w.ana, w.bo = s.User("Ana"), s.User("Bo")
	s.Drain()
	return w
}

func (w *town) enrol(more ...roster.Person) {
	w.T.Helper()
	w.people = append(w.people, more...)
	community, err := w.Enrolment.Enrol(w.T.Context(), access.System, "Town", w.places, w.people)
	if err != nil {
		w.T.Fatal(err)
	}
	w.network = community.ID
	w.Drain()
}

func inTown(t *testing.T, test func(t *testing.T, w *town), people ...roster.Person) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { test(t, settle(s, people...)) }, apitest.NoEncoder)
}

// withModel settles the teachers on the model tier, with another script for one purpose.
func withModel(t *testing.T, purpose string, script func(llmtest.Prompt) llmtest.Answer) (*town, *llmtest.Server) {
	t.Parallel()
	fake := llmtest.Start(t, scripted.Except(purpose, script))
	return settle(apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, apitest.ModelTier(fake)), teachers()...), fake
}

func (w *town) want(u *apitest.User, text string) (intentID string) {
	w.T.Helper()
	defer w.Drain()
	return u.Agent.MustTool("create_intent", M{"description": text, "networkId": w.network, "autoApprove": true}).Str("intents.0.id")
}

func radarOf(u *apitest.User, intentID string) *apitest.Reply {
	return u.CLI.Do("GET", "/api/radar?intentId="+intentID, nil).Want(200)
}

// column returns one field of each item of a list.
func column(reply *apitest.Reply, list, field string) (values []string) {
	for i := range reply.Len(list) {
		values = append(values, reply.Str(fmt.Sprint(list, ".", i, ".", field)))
	}
	return values
}

func order(u *apitest.User, intentID string) []string {
	return column(radarOf(u, intentID), "cards", "name")
}

func answer(u *apitest.User, intentID, label string) {
	id := radarOf(u, intentID).Str("questions.0.id")
	u.Browser.MustTool("answer_pending_question", M{"questionId": id, "selectedOptions": []string{label}})
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }

func (w *town) count(rows string) (count int) {
	w.T.Helper()
	if err := w.DB().Read().QueryRowContext(w.T.Context(), "SELECT COUNT(*) FROM "+rows).Scan(&count); err != nil {
		w.T.Fatal(err)
	}
	return count
}

func (w *town) events(kind string) int { return w.count("events WHERE type = '" + kind + "'") }

// elsewhere returns an agent of u's that is limited to another network.
func elsewhere(u *apitest.User) *apitest.Client {
	return u.NewAgent(apitest.AgentSpec{Network: u.Browser.MustTool("create_network", M{"title": "Elsewhere"}).Str("networkId")})
}
