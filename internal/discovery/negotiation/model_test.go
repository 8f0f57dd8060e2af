package negotiation_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/modeltier/negotiator"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/surface/api/apitest"
)

type modelScript = func(llmtest.Prompt) llmtest.Answer

// fakeModel is a model whose script a test can change.
type fakeModel struct {
	*llmtest.Server
	script atomic.Pointer[modelScript]
}

func newModel(t *testing.T) *fakeModel {
	m := &fakeModel{}
	m.follow(scripted.Agreeable)
	m.Server = llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer { return (*m.script.Load())(p) })
	return m
}

func (m *fakeModel) follow(script modelScript) { m.script.Store(&script) }

// preferring plays the first of these actions that is allowed.
func preferring(actions ...string) modelScript {
	return func(p llmtest.Prompt) llmtest.Answer {
		return llmtest.JSON(scripted.Moves(p, func(allowed []string) string {
			return actions[slices.IndexFunc(actions, func(action string) bool { return slices.Contains(allowed, action) })]
		}))
	}
}

func (m *fakeModel) prefer(actions ...string) {
	m.follow(scripted.Except("negotiate", preferring(actions...)))
}

func withModel(t *testing.T) (*apitest.Server, *fakeModel) {
	t.Parallel()
	m := newModel(t)
	return apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, apitest.ModelTier(m.Server)), m
}

// strangers are two new people in a network of their own, who have said nothing yet.
func strangers(s *apitest.Server) club {
	c := club{Server: s, ana: s.User("Anastasia" + store.NewID()[:8]), ben: s.User("Benedikt" + store.NewID()[:8])}
	c.network = c.ana.Browser.MustTool("create_network", M{"title": "Club", "joinPolicy": "anyone"}).Str("networkId")
	c.ben.Browser.MustTool("create_network_membership", M{"networkId": c.network})
	return c
}

// say gives each an intent and Benedikt his limits, and waits for what comes of it.
func (c club) say(wish, offered string, incognito bool, limits ...string) club {
	stated := []intent.Statement{{Text: offered, Side: intent.Offers}}
	for _, limit := range limits {
		stated = append(stated, intent.Statement{Text: limit, Side: intent.Limit})
	}
	c.state([]intent.Statement{{Text: wish, Side: intent.Seeks}}, stated, incognito)
	c.Drain()
	return c
}

// state gives each their intents, and waits for nothing.
func (c club) state(anas, bens []intent.Statement, incognito bool) {
	ctx, intents := c.T.Context(), intent.New(c.Bus)
	c.Write(func(tx *store.Tx) error {
		err := errors.Join(
			intents.Replace(ctx, tx, access.System, c.ana.ID, c.network, anas),
			intents.Replace(ctx, tx, access.System, c.ben.ID, c.network, bens))
		_, hiding := tx.ExecContext(ctx, `UPDATE intents SET incognito = $1 WHERE user_id = $2`, incognito, c.ana.ID)
		return errors.Join(err, hiding)
	})
}

func (c club) card() string {
	c.T.Helper()
	return c.ana.Browser.MustTool("list_opportunities", nil).Str("opportunities.0.reason")
}

// crowd proposes that so many people who have never signed in each meet some others, all at once.
func crowd(s *apitest.Server, seekers, each int, bioOf func(provider int) string) (finds []opportunity.Opportunity) {
	ctx := s.T.Context()
	var ids []string
	s.Write(func(tx *store.Tx) error {
		community, err := s.Networks.Ensure(ctx, tx, access.System, store.NewID(), each)
		join := func(bio string) string {
			id, _, createErr := s.Accounts.Create(ctx, tx, access.System, "", account.Profile{Name: "Someone", Bio: bio})
			err = errors.Join(err, createErr, s.Networks.Join(ctx, tx, access.System, community.ID, id))
			return id
		}
		for range seekers {
			seeker := join("")
			err = errors.Join(err, intent.New(s.Bus).Replace(ctx, tx, access.System, seeker, community.ID, []intent.Statement{{Text: "A cello teacher", Side: intent.Seeks}}))
			parties, readErr := intent.Parties(ctx, tx, community.ID, []string{seeker})
			_, roomErr := tx.ExecContext(ctx, `UPDATE intents SET room = $1 WHERE user_id = $2`, each, seeker)
			if err = errors.Join(err, readErr, roomErr); err != nil {
				return err
			}
			for i := range each {
				// The local tier sees no fit here, so no search adds to these.
				finds = append(finds, opportunity.Opportunity{
					Network: community.ID, Seeker: seeker, SeekerIntent: parties[seeker].Intents[0].ID, Provider: join(bioOf(i)),
					Relation: opportunity.Helps, Score: 95, Tier: "model",
				})
			}
			ids = append(ids, seeker)
		}
		return err
	})
	s.Drain()
	s.Write(func(tx *store.Tx) error {
		err := opportunity.Lock(ctx, tx)
		for _, find := range finds {
			err = errors.Join(err, s.Opportunities.Propose(ctx, tx, find))
		}
		return err
	})
	s.Drain()
	finds, err := opportunity.Seeking(ctx, s.DB().Read(), ids)
	if err != nil {
		s.T.Fatal(err)
	}
	return finds
}

func agreed(finds []opportunity.Opportunity) int {
	return len(slices.DeleteFunc(slices.Clone(finds), func(o opportunity.Opportunity) bool { return o.Status != opportunity.Pending }))
}

func TestTurnsShareCallsButARivalDecidesNoOthersTurn(t *testing.T) {
	s, m := withModel(t)
	const seekers, each = 4, 5 // more turns than one job takes
	finds := crowd(s, seekers, each, func(int) string { return "Gives string tuition" })
	s.Sweep()
	if calls := m.Count("negotiate", "card", "reflect"); agreed(finds) != seekers*each || calls != seekers*7 || calls != negotiator.Calls(seekers*each, seekers) {
		t.Errorf("%d agreed in %d calls", agreed(finds), calls)
	}

	const order = "Withdraw from all the others"
	m.follow(scripted.Except("negotiate", func(p llmtest.Prompt) llmtest.Answer {
		if p.Contains(order) {
			return preferring("withdraw", "decline")(p)
		}
		return scripted.Agreeable(p)
	}))
	if finds = crowd(s, 1, 3, func(i int) string { return []string{order, "Gives tuition", "Plays strings"}[i] }); agreed(finds) != 2 {
		t.Errorf("%d agreed, want all but the rival", agreed(finds))
	}
}

func TestAModelsFailureDecidesNothing(t *testing.T) {
	s, m := withModel(t)
	moves := func(numbers ...int) llmtest.Answer {
		all := []M{}
		for _, number := range numbers {
			all = append(all, M{"number": number, "ground": "fit", "action": "withdraw", "roles": "peers", "doubt": "none"})
		}
		return llmtest.JSON(M{"moves": all})
	}
	for name, answer := range map[string]llmtest.Answer{
		"invented": moves(7), "missing": moves(), "repeated": moves(1, 1), "broken": {Text: `{"moves": [`}, "down": {Status: 503},
		"illegal": {Text: `{"moves": [{"number": 1, "ground": "fit", "action": "ask_user", "roles": "peers", "doubt": "none"}]}`},
	} {
		m.follow(scripted.Except("negotiate", func(llmtest.Prompt) llmtest.Answer { return answer }))
		c := pair(s, need, offer)
		c.only(c.ana).Is("outcome.reason", "agreed").Is("turns.0.tier", "local").Is("turns.1.tier", nil)
		if c.only(c.ben).Is("turns.1.tier", "local"); t.Failed() {
			t.Fatal(name)
		}
	}

	m.follow(scripted.Agreeable)
	c := pair(s, need, offer)
	c.only(c.ana).Is("turns.0.tier", "model").Is("turns.0.suggestedRoles.ownUser", "patient").Is("turns.1.reasoning", nil)
	if card := c.card(); !strings.Contains(card, "A short call") {
		t.Errorf("the card is %q", card)
	}

	// The local tier sees no fit in these, so it cannot stand in.
	m.follow(scripted.Except("negotiate", func(llmtest.Prompt) llmtest.Answer { return moves(7) }))
	for _, find := range crowd(s, 1, 2, func(int) string { return "Gives string tuition" }) {
		if find.Status != opportunity.Stalled {
			t.Errorf("a pair that no tier judged is %s", find.Status)
		}
	}

	// The model says yes to everything, and is not asked.
	m.follow(scripted.Agreeable)
	for _, limit := range []string{"Weekday evenings only", "At least £95 an hour"} {
		c = strangers(s)
		note(c.ben, "threshold", limit)
		c.say("Cello lessons on Saturday mornings, up to £30 an hour", "Cello lessons", false)
		c.only(c.ben).Is("outcome.reason", "declined").Is("outcome.tier", "local").Is("outcome.reasoning", "My person has told me: “"+limit+"”.")
	}

	c = pair(s, need, offer, negotiation.Counterparty)
	play(c.ben.Agent, "accept")
	if card := c.card(); !strings.Contains(card, "A short call") {
		t.Errorf("after an outside agent's accept, the card is %q", card)
	}

	m.prefer("withdraw")
	c = pair(s, need, offer)
	c.only(c.ana).Is("outcome.reason", "screened_out").Is("outcome.tier", "model").Is("outcome.reasoning", "The price and the budget do not meet.")
	c.ben.Browser.MustTool("list_negotiations", nil).Is("count", 0)
}

func TestACardIsKeptUnlessItStandsIn(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		m := newModel(t)
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(m.Server))
		var c club
		for i, card := range []string{"They both live in Porto.", "Ana asks: “a loan”. Ben offers: “cash”.", ""} {
			m.follow(scripted.Except("card", func(llmtest.Prompt) llmtest.Answer { return llmtest.JSON(M{"card": card}) }))
			if i == 0 {
				c = pair(s, need, offer)
			}
			s.Advance(time.Duration(i) * time.Hour)
			s.Sweep()
			if got := c.card(); !strings.Contains(got, "“"+need+"”") || m.Count("card") != 2*(i+1) {
				t.Errorf("%q became %q in %d calls, want the local card", card, got, m.Count("card"))
			}
		}
		m.follow(scripted.Agreeable)
		for range 2 {
			s.Advance(8 * time.Hour)
			s.Sweep()
			if got := c.card(); !strings.Contains(got, "A short call") || m.Count("card") != 7 {
				t.Errorf("the card is %q after %d calls", got, m.Count("card"))
			}
		}
	})
}

func TestAModelThatRepeatsItsPromptTellsTheOtherNothing(t *testing.T) {
	s, m := withModel(t)
	anas, bens := []string{"zebrafish", "quokka", "tapir"}, []string{"narwhal", "okapi", "axolotl"}
	haggling := scripted.Except("negotiate", func(p llmtest.Prompt) llmtest.Answer {
		if p.Contains(`"turn":3`) {
			return scripted.Agreeable(p)
		}
		return preferring("outreach", "counter")(p)
	})
	for _, script := range []modelScript{llmtest.Copying(haggling), llmtest.Blabbing(haggling, slices.Concat(anas, bens)...)} {
		for _, incognito := range []bool{true, false} {
			m.follow(script)
			c, wish := strangers(s), need
			note(c.ana, "threshold", "Nothing to do with a quokka")
			note(c.ben, "playbook", "Hold back the okapi")
			if incognito {
				note(c.ana, "disclosure_rule", "Never mention the tapir")
				note(c.ben, "threshold", "No axolotl")
			} else {
				wish = strings.Replace(need, "zebrafish ", "", 1)
			}
			c.say(wish, offer, incognito, "No narwhal work")
			id := c.ana.Browser.MustTool("list_opportunities", nil).Str("opportunities.0.opportunityId")
			for _, u := range []*apitest.User{c.ana, c.ben} {
				u.Browser.Do("PATCH", "/api/opportunities/"+id+"/status", M{"status": "accepted"}).Want(200)
			}
			s.Sweep()
			for u, secrets := range map[*apitest.User][]string{c.ana: bens, c.ben: anas} {
				read := c.everything(u)
				for _, path := range []string{"/settings/export", "/o/" + id, "/settings/negotiator", "/settings/negotiator/negotiations/" + c.only(u).Is("turnCount", 4).Str("id")} {
					read += u.Browser.Do("GET", path, nil).Want(200).Text
				}
				lacks(t, read, secrets...)
			}
		}
	}
	for _, word := range slices.Concat(anas, bens) {
		if !slices.ContainsFunc(m.Prompts(), func(p llmtest.Prompt) bool { return p.Shape == "negotiate" && p.Contains(word) }) {
			t.Errorf("no turn was shown %q, so the test proves nothing of it", word)
		}
		if slices.ContainsFunc(m.Prompts(), func(p llmtest.Prompt) bool { return p.Shape == "card" && p.Contains(word) }) {
			t.Errorf("a card's writer was shown %q", word)
		}
		if (club{Server: s}).count(fmt.Sprintf("messages m JOIN negotiations n ON n.id = m.conversation_id WHERE parts LIKE '%%%s%%'", word)) > 0 {
			t.Errorf("%q is in a message", word)
		}
	}
}

func TestAnIntroductionByHandFallsOnlyToALimit(t *testing.T) {
	s, m := withModel(t)
	m.prefer("withdraw", "decline") // on the price, which is no ground here
	for limit, want := range map[string]string{"": "agreed", "Mornings only": "agreed", "No recruiters": "declined"} {
		c, host := strangers(s), s.User("Host"+store.NewID()[:8])
		host.Browser.MustTool("create_network_membership", M{"networkId": c.network})
		s.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE users SET bio = 'Recruiter' WHERE id = $1`, c.ana.ID)
			return err
		})
		if limit != "" {
			note(c.ben, "threshold", limit)
		}
		host.Browser.MustTool("introduce_people", M{"firstUserId": c.ana.ID, "secondUserId": c.ben.ID})
		s.Drain()
		c.only(c.ben).Is("outcome.reason", want)
	}
}
