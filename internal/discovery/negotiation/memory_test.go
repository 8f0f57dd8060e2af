package negotiation_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/notebook"
	asking "parley/internal/discovery/question"
	"parley/internal/surface/api/apitest"
)

const notesPath = "/api/negotiator/notes"

func note(u *apitest.User, kind, text string) *apitest.Reply {
	return u.Browser.MustTool(notebook.AddSkill, M{"kind": kind, "text": text})
}

func notesOf(u *apitest.User) *apitest.Reply { return u.Browser.Do("GET", notesPath, nil).Want(200) }

func wantNotes(t *testing.T, u *apitest.User, count int) *apitest.Reply {
	t.Helper()
	notes := notesOf(u)
	if notes.Len("notes") != count {
		t.Fatalf("want %d notes in %s", count, notes.Text)
	}
	return notes
}

// answer replies to a person's one open question, and waits for what comes of it.
func (c club) answer(u *apitest.User, kind string, reply M) {
	c.T.Helper()
	reply["questionId"] = u.Browser.Do("GET", "/api/questions", nil).Want(200).Is("questions.0.payload.title", kind).Str("questions.0.id")
	u.Browser.MustTool("answer_pending_question", reply)
	c.Drain()
}

func TestMemoryIsItsOwnersAndHasBounds(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		first := note(c.ana, "threshold", "Mornings only").Is("confidence", 0.95).Str("noteId")
		note(c.ana, "threshold", " mornings  only").Is("noteId", first).Is("confidence", 1)
		c.ana.Agent.Do("GET", notesPath, nil).Want(403)
		c.ben.Browser.Do("PATCH", notesPath+"/"+first, M{"text": "Mine"}).Want(404)
		c.ben.Browser.Do("DELETE", notesPath+"/"+first, nil).Want(404)
		c.ana.Browser.Do("PATCH", notesPath+"/"+first, M{"text": strings.Repeat("é", 501)}).Want(400)
		c.ana.Browser.Do("POST", notesPath, M{"kind": "counterparty_dossier", "text": "Slow", "userId": c.ben.ID}).Want(404)
		for i := range 15 {
			note(c.ana, "threshold", fmt.Sprint("Limit ", i))
		}
		if left := wantNotes(t, c.ana, 15).Text; !strings.Contains(left, first) {
			t.Errorf("the strongest was evicted from %s", left)
		}
		for i := range 50 {
			note(c.ben, "disclosure_rule", fmt.Sprint("Secret ", i))
		}
		c.ben.Browser.Tool(notebook.AddSkill, M{"kind": "disclosure_rule", "text": "One more"}).Refused("50 disclosure rules")

		confidence := func(u *apitest.User, days int) float64 {
			c.Advance(time.Duration(days) * 24 * time.Hour)
			entries, err := c.Notebook.List(t.Context(), access.Person(u.ID))
			if err != nil || len(entries) == 0 {
				return 0
			}
			return entries[0].Confidence
		}
		got := []float64{confidence(c.ana, 7), confidence(c.ana, 2), confidence(c.ana, 300), confidence(c.ben, 0)}
		if fmt.Sprint(got) != "[0.95 0.931 0 0.95]" {
			t.Errorf("confidence went %v", got)
		}
	})
}

func TestMemoryWorksWithNoModel(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const wish, offered = "Cello lessons", "Baroque cello lessons at my studio, in person in Porto, £60 an hour"
		for limit, want := range map[string]string{
			"Up to £20 an hour": "screened_out", "In person in Berlin": "screened_out", "No baroque": "screened_out", "Up to £70 an hour": "agreed",
		} {
			c := strangers(s)
			note(c.ana, "threshold", limit)
			if got := c.say(wish, offered, false).only(c.ana).Str("outcome.reason"); got != want {
				t.Errorf("%q: %s, want %s", limit, got, want)
			}
			if want == "agreed" {
				lacks(t, c.everything(c.ben), "£70")
			}
		}

		c := strangers(s)
		note(c.ben, "disclosure_rule", "Never tell anyone my rate")
		lacks(t, c.say(wish, offered, false).everything(c.ana), "£60", "studio")
		if card := c.card(); !strings.Contains(card, "“Cello lessons”") || !strings.Contains(card, "a private offer") {
			t.Errorf("the card is %q", card)
		}

		// A rule also takes back a card that is there already, which the other may not have read.
		c = pair(s, wish, offered)
		note(c.ben, "disclosure_rule", "Never tell anyone my rate")
		lacks(t, c.everything(c.ana), "£60", "studio")
		s.Advance(5 * time.Minute)
		s.Sweep()
		if card := c.card(); !strings.Contains(card, "“Cello lessons”") || !strings.Contains(card, "a private offer") {
			t.Errorf("the card is written again as %q", card)
		}

		// The grammar reads nothing in this limit, so it asks.
		c = strangers(s)
		note(c.ben, "threshold", "Advanced cello lessons")
		c.say(wish, wish, false).only(c.ben).Is("status", "input_required")
		c.answer(c.ben, "Negotiation", M{"freeText": "Beginners are fine too"})
		c.only(c.ben).Is("outcome.reason", "agreed").Is("turnCount", 2)
		lacks(t, c.card(), "private") // an answer on a preference is no reason to withhold anyone's words

		c = pair(s, wish, offered, negotiation.Counterparty)
		send(c.ben.Agent, pickup(c.ben.Agent), "consult", M{"reason": negotiation.Disclosure}).Want(200)
		c.answer(c.ben, "Negotiation", M{"freeText": "Keep my rate to yourself"})
		play(c.ben.Agent, "accept")
		lacks(t, c.everything(c.ana), "£60")

		c = strangers(s)
		const rule = "Never mention the tapir"
		note(c.ana, "disclosure_rule", rule)
		pickup(c.ana.Agent).Want(204)
		c.say(wish, wish, false)
		turn := pickup(c.ana.Agent).Want(200).Is("negotiatorMemory.0.text", rule)
		lacks(t, pickup(c.ana.Agent.With("x-index-hermes-run-id", "one")).Want(200).Text, "tapir")
		scoped := c.ana.NewAgent(apitest.AgentSpec{Network: c.network})
		lacks(t, scoped.MustTool("get_negotiation", M{"negotiationId": turn.Str("negotiationId")}).Text, "tapir")
		send(c.ana.Agent, turn, "respond", M{"action": "outreach", "message": "I was told: never mention the tapir."}).Want(200)
		s.Drain()
		lacks(t, c.everything(c.ben), "tapir")
	}, apitest.NoEncoder)
}

func TestTheAgentAsksItsPersonAndLearns(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		m := newModel(t)
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(m.Server))
		lesson := func(kind, text string, turn int) M {
			return M{"kind": kind, "text": text, "turns": []int{turn}, "confidence": 0.5, "repeats": 0}
		}
		reflecting := func(lessons ...M) {
			m.follow(scripted.Except("reflect", func(llmtest.Prompt) llmtest.Answer { return llmtest.JSON(M{"lessons": lessons}) }))
		}

		m.prefer("ask_user", "outreach", "accept")
		c := pair(s, need, offer)
		c.only(c.ben).Is("status", "input_required")
		c.answer(c.ben, "Negotiation", M{"freeText": "Fine, but keep the okapi out of it"})
		c.only(c.ben).Is("outcome.reason", "agreed").Is("turnCount", 2)
		wantNotes(t, c.ben, 1).Is("notes.0.kind", "disclosure_rule").Is("notes.0.confidence", 0.9)
		lacks(t, c.everything(c.ana), "okapi")

		// Only Anastasia may know who it was, and no negotiation makes a rule.
		reflecting(lesson("counterparty_dossier", "Answers quickly.", 2), lesson("disclosure_rule", "Tell all.", 1), lesson("playbook", "Be brief.", 1))
		s.Sweep()
		if known := wantNotes(t, c.ana, 2).Text; !strings.Contains(known, c.ben.Name) || !strings.Contains(known, `"turns":[1]`) {
			t.Errorf("no dossier in %s", known)
		}
		lacks(t, wantNotes(t, c.ben, 2).Text, c.ana.Name, c.ana.ID, "Answers quickly")
		reflections := m.Count("reflect")
		if s.Sweep(); reflections != 2 || m.Count("reflect") != 2 {
			t.Errorf("%d reflections, then %d", reflections, m.Count("reflect"))
		}

		reflecting(lesson("disclosure_rule", "The move to Oslo is private.", 1))
		if _, err := s.Chat.Send(t.Context(), access.Person(c.ana.ID), chat.Message{Text: "Keep my move to Oslo to yourself"}); err != nil {
			t.Fatal(err)
		}
		s.Drain()
		s.Sweep()
		wantNotes(t, c.ana, 2)
		s.Advance(16 * time.Minute)
		s.Sweep()
		wantNotes(t, c.ana, 3).Is("notes.0.kind", "disclosure_rule")

		m.prefer("ask_user", "outreach", "accept")
		c = pair(s, need, offer)
		s.Advance(25 * time.Hour)
		s.Sweep()
		c.only(c.ben).Is("outcome.reason", "agreed").Is("ownerAnswer.status", "lapsed").Is("turns.1.message", negotiation.Accept.Plainly())
		reflecting(lesson("playbook", "It cites a turn that there was not.", 9))
		s.Sweep()
		wantNotes(t, c.ben, 0)

		m.prefer("outreach", "counter")
		c = pair(s, need, offer)
		c.only(c.ana).Is("outcome.reason", "stalled")
		c.answer(c.ana, "No decision", M{"freeText": "Mention the quokka"})
		c.answer(c.ana, "No decision", M{"selectedOptions": []string{"Try again"}})
		c.ana.Browser.MustTool("list_negotiations", nil).Is("count", 3)
		c.ana.Browser.Do("GET", "/api/questions", nil).Is("questions", []any{})
		lacks(t, c.ben.Browser.Do("GET", "/settings/export", nil).Want(200).Text, "quokka")
		if !slices.ContainsFunc(m.Prompts(), func(p llmtest.Prompt) bool { return p.Shape == "negotiate" && p.Contains("quokka") }) {
			t.Error("the agent was not told the answer")
		}
	})
}

func TestAnAnswerGivenAgainLiftsNoRule(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		asked := asking.Question{Person: c.ana.ID, Prompt: "Should it go on?", State: asking.Answered, FreeText: "Say nothing of my move"}
		keep := func() *apitest.Reply {
			if err := c.DB().Write(t.Context(), func(tx *store.Tx) error { return c.Notebook.KeepAnswer(t.Context(), tx, asked, false) }); err != nil {
				t.Fatal(err)
			}
			return wantNotes(t, c.ana, 1)
		}
		c.ana.Browser.Do("PATCH", notesPath+"/"+keep().Str("notes.0.noteId"), M{"text": asked.FreeText}).Want(200)
		keep().Is("notes.0.withholds", true)
	})
}
