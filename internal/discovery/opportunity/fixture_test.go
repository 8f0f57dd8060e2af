package opportunity_test

import (
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// person is a roster's row. The matches are blatant, so that keywords find them.
func person(name, seeks, offers string) roster.Person {
	p := roster.Person{Name: name, Email: strings.ToLower(name) + "@example.org"}
	if seeks != "" {
		p.LookingFor = []roster.Answer{{Text: seeks}}
	}
	if offers != "" {
		p.Offering = []roster.Answer{{Text: offers}}
	}
	return p
}

var (
	seeker   = person("Ana", "I need a plumber", "")
	provider = person("Bo", "", "I am a plumber")
	pianist  = person("Cy", "", "I give piano lessons")
	mutual   = []roster.Person{person("Ana", "I need a plumber", "I give piano lessons"), person("Bo", "Looking for piano lessons", "I am a plumber"), person("Cy", "", "")}
)

// town is a network in which Ana has one pending introduction.
type town struct {
	*apitest.Server
	ana, bo, cy *apitest.User
	network     string
	id, path    string
}

func inTown(t *testing.T, test func(t *testing.T, w town), people ...roster.Person) {
	t.Helper()
	if people == nil {
		people = []roster.Person{seeker, provider, pianist}
	}
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		community, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 1, people)
		if err != nil {
			t.Fatal(err)
		}
		s.Drain()
		w := town{Server: s, ana: s.User("Ana"), bo: s.User("Bo"), cy: s.User("Cy"), network: community.ID}
		s.Drain()
		w.id = listed(w.ana.CLI, "", 1).Str("opportunities.0.id")
		w.path = "/api/opportunities/" + w.id
		test(t, w)
	}, apitest.NoEncoder)
}

// listed ends the test unless the client sees that many introductions.
func listed(c *apitest.Client, status string, want int) *apitest.Reply {
	reply := c.Do("GET", "/api/opportunities?status="+status, nil).Want(200)
	if reply.Len("opportunities") != want {
		reply.Is("opportunities", want)
	}
	return reply
}

func (w town) answer(c *apitest.Client, status string) *apitest.Reply {
	return c.Do("PATCH", w.path+"/status", M{"status": status})
}

// meet has both say yes, and returns their conversation's path.
func (w town) meet() string {
	w.answer(w.ana.CLI, "accepted").Want(200)
	return "/api/conversations/" + w.answer(w.bo.CLI, "accepted").Want(200).Str("conversationId")
}

// searchAgain changes a bio, which starts a search for that person.
func (w town) searchAgain(u *apitest.User, bio string) {
	u.CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": bio}).Want(200)
	w.Drain()
}

func wantRows(s *apitest.Server, rows string, want int) {
	s.T.Helper()
	var got int
	if err := s.DB().Read().QueryRowContext(s.T.Context(), "SELECT COUNT(*) FROM "+rows).Scan(&got); err != nil || got != want {
		s.T.Fatalf("%s: %d rows, want %d (%v)", rows, got, want, err)
	}
}

// elsewhere returns an agent of u's that is limited to another network.
func elsewhere(u *apitest.User) *apitest.Client {
	other := u.Browser.MustTool("create_network", M{"title": "Elsewhere"}).Str("networkId")
	return u.NewAgent(apitest.AgentSpec{Network: other, Relays: true})
}
