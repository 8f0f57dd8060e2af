package negotiation_test

import (
	"errors"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

const (
	need  = "Looking for a senior React developer to build our zebrafish web app in TypeScript"
	offer = "I am a senior React developer offering to build a web app in TypeScript"
)

// club is a network in which Ana needs what Benedikt offers.
type club struct {
	*apitest.Server
	network  string
	ana, ben *apitest.User
}

func inClub(t *testing.T, test func(*testing.T, club)) {
	t.Helper()
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := club{Server: s, ana: s.User("Anastasia"), ben: s.User("Benedikt")}
		c.network = c.ana.Browser.MustTool("create_network", M{"title": "Club", "joinPolicy": "anyone"}).Str("networkId")
		c.ben.Browser.MustTool("create_network_membership", M{"networkId": c.network})
		test(t, c)
	}, apitest.NoEncoder)
}

// begin starts the negotiation, with those agents polling.
func (c club) begin(polling ...*apitest.Client) { c.T.Helper(); c.beginWith(false, polling...) }

func (c club) beginWith(incognito bool, polling ...*apitest.Client) {
	c.T.Helper()
	for _, agent := range polling {
		pickup(agent).Want(204)
	}
	ctx, intents := c.T.Context(), intent.New(c.Bus)
	c.Write(func(tx *store.Tx) error {
		err := errors.Join(
			intents.Replace(ctx, tx, access.System, c.ana.ID, c.network, []intent.Statement{{Text: need, Side: intent.Seeks}}),
			intents.Replace(ctx, tx, access.System, c.ben.ID, c.network, []intent.Statement{{Text: offer, Side: intent.Offers}}))
		_, hiding := tx.ExecContext(ctx, `UPDATE intents SET incognito = $1 WHERE user_id = $2`, incognito, c.ana.ID)
		return errors.Join(err, hiding)
	})
	c.Drain()
}

// only returns a person's one negotiation.
func (c club) only(u *apitest.User) *apitest.Reply {
	c.T.Helper()
	id := u.Browser.MustTool("list_negotiations", nil).Is("count", 1).Str("negotiations.0.id")
	return u.Browser.MustTool("get_negotiation", M{"negotiationId": id})
}

// everything returns all that a person can read of their negotiations.
func (c club) everything(u *apitest.User) string {
	c.T.Helper()
	return c.only(u).Text + u.Agent.MustTool("list_negotiations", M{"detail": "narrative"}).Text +
		u.Browser.Do("GET", "/api/users/"+u.ID+"/negotiations", nil).Want(200).Text +
		u.Agent.MustTool("read_activity_summary", nil).Text + u.Agent.MustTool("list_opportunities", nil).Text +
		u.Agent.MustTool("read_pending_questions", nil).Text
}

func (c club) count(query string) (n int) {
	c.T.Helper()
	if err := c.DB().Read().QueryRowContext(c.T.Context(), "SELECT count(*) FROM "+query).Scan(&n); err != nil {
		c.T.Fatal(err)
	}
	return n
}

func pickup(agent *apitest.Client) *apitest.Reply {
	return agent.Do("POST", "/api/agents/"+agent.AgentID+"/negotiations/pickup", nil)
}

func send(agent *apitest.Client, turn *apitest.Reply, verb string, body M) *apitest.Reply {
	return agent.Do("POST", "/api/agents/"+agent.AgentID+"/negotiations/"+turn.Str("negotiationId")+"/"+verb, body)
}

func move(action string) M {
	return M{"action": action, "message": nil, "assessment": M{"reasoning": "It fits.", "suggestedRoles": M{"ownUser": "peer", "otherUser": "peer"}}}
}

// play picks up a turn and answers it.
func play(agent *apitest.Client, action string) *apitest.Reply {
	return send(agent, pickup(agent).Want(200), "respond", move(action)).Want(200)
}

func lacks(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q is in %s", word, text)
		}
	}
}
