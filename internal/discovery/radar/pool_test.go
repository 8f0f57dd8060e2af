package radar_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/discovery/modeltier/miner"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

const lessons = "Looking for piano lessons"

func TestAnAnswerReordersOnlyThatPersonsRadarForThatIntent(t *testing.T) {
	mechanics := []roster.Person{
		person("Lev", "Lisbon", "", "I repair bicycles"), person("Lou", "Lisbon", "", "I repair bicycles"),
		person("Pat", "Porto", "", "I repair bicycles"), person("Pim", "Porto", "", "I repair bicycles"),
	}
	inTown(t, func(t *testing.T, w *town) {
		piano, bicycle, bos := w.want(w.ana, lessons), w.want(w.ana, "I need someone to repair bicycles"), w.want(w.bo, lessons)
		radarOf(w.ana, bicycle).Is("questions", []any{}) // four are no pool
		before, otherIntent, otherPerson := order(w.ana, piano), order(w.ana, bicycle), order(w.bo, bos)
		label, preferred := "In Porto", inPorto
		if slices.Contains(inPorto, before[0]) {
			label, preferred = "In Lisbon", inLisbon
		}
		scores := w.count("opportunities WHERE score > 0")

		answer(w.ana, piano, label)
		same(t, "the first three", sorted(order(w.ana, piano)[:3]), preferred)
		same(t, "everyone stays", sorted(order(w.ana, piano)), sorted(before))
		same(t, "Index's route", sorted(column(w.ana.CLI.Do("GET", "/api/opportunities/radar?scopeId="+piano, nil), "items", "name")[:3]), preferred)
		same(t, "her other intent", order(w.ana, bicycle), otherIntent)
		for u, want := range map[*apitest.User]int{w.ana: len(preferred), w.bo: 0} { // a factor on all of a list would not show in its order
			factors, err := w.Radar.Pools.Weigh(t.Context(), access.Person(u.ID))
			maps.DeleteFunc(factors, func(_ string, factor float64) bool { return factor == 1 })
			same(t, "cards that weigh less for "+u.Name, []any{len(factors), err}, []any{want, nil})
		}
		same(t, "Bo's radar", order(w.bo, bos), otherPerson)
		answer(w.bo, bos, "Both")
		same(t, "after both", order(w.bo, bos), otherPerson)

		text := func(id string) string {
			return w.ana.CLI.Do("GET", "/api/intents/"+id, nil).Str("intent.payload")
		}
		w.Sweep()
		same(t, "the intent within the minute", text(piano), lessons)
		w.Advance(time.Minute)
		w.Sweep()
		same(t, "the intent after it", text(piano), lessons+". Preferably i"+label[1:]+".")
		same(t, "the first three after the new search", sorted(order(w.ana, piano)[:3]), preferred)
		same(t, "everyone still", sorted(order(w.ana, piano)), sorted(before))
		same(t, "opportunities", w.count("opportunities WHERE score > 0"), scores)
		same(t, "premises", w.count("premises"), 0)
		w.bo.CLI.Do("GET", "/api/intents/"+bos, nil).Is("intent.payload", lessons)
		w.ana.Browser.Do("GET", "/api/auth/export", nil).Is("radar.preferences.0.prefers", "i"+label[1:])
		elsewhere(w.ana).MustTool("read_radar", nil).Is("cards", []any{}).Is("preferences", []any{})

		w.ana.Browser.MustTool("update_intent", M{"intentId": piano, "description": "I want piano lessons soon"})
		radarOf(w.ana, piano).Is("preferences", []any{})
	}, append(teachers(), mechanics...)...)
}

func TestAQuestionIsWithdrawnWhenItsPoolHasMovedOn(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		piano := w.want(w.ana, lessons)
		radarOf(w.ana, piano).Is("questions.0.title", "Place")
		same(t, "questions pushed for a pool of six", w.events("pool.pushed"), 0)
		for _, id := range column(radarOf(w.ana, piano), "cards", "opportunityId")[:2] {
			w.ana.Browser.MustTool("update_opportunity", M{"opportunityId": id, "status": "rejected"})
		}
		w.Drain()
		radarOf(w.ana, piano).Is("questions", []any{})

		w.enrol(person("Lev", "Lisbon", "", "I give piano lessons"), person("Pat", "Porto", "", "I give piano lessons"))
		w.want(w.bo, lessons)
		same(t, "questions pushed for a pool of eight", w.events("pool.pushed"), 1)
	}, teachers()...)
}

func TestTheModelMinesOnceFromShareableFactsAndPlacesLatecomersBlind(t *testing.T) {
	w, fake := withModel(t, "", nil)
	lara := w.User("Lara")
	lara.Agent.MustTool("create_intent", M{"description": "I need a vet for my quokka", "networkId": w.network, "incognito": true, "autoApprove": true})
	piano := w.want(w.ana, lessons)
	same(t, "mining calls", fake.Count(miner.Mining), 1)
	radarOf(w.ana, piano).Is("questions.0.title", "Level")

	calls := fake.Count()
	w.ana.Browser.MustTool("discover_opportunities", nil)
	w.Drain()
	same(t, "calls after a search with nothing changed", fake.Count(), calls)

	answer(w.ana, piano, "At an advanced level")
	w.enrol(person("Zed", "", "", "I give piano lessons for advanced players"))
	same(t, "mining and placing calls", []int{fake.Count(miner.Mining), fake.Count(miner.Placing)}, []int{1, 1})
	same(t, "the first four", sorted(order(w.ana, piano)[:4]), append(inPorto, "Zed"))
	for _, p := range fake.Prompts() {
		for _, word := range slices.Concat(inLisbon, inPorto, []string{"quokka", "Zed", "example.org", "Preferably a", lara.ID}) {
			if (p.Shape == miner.Mining || p.Shape == miner.Placing) && p.Contains(word) {
				t.Errorf("%s is shown %q", p.Shape, word)
			}
		}
	}
}

func TestAnAxisThatBreaksARuleIsNotAsked(t *testing.T) {
	t.Parallel()
	spoilt := func(spoil func(*miner.Proposed)) func(llmtest.Prompt) llmtest.Answer {
		return func(p llmtest.Prompt) llmtest.Answer {
			var in miner.Input
			p.Data(&in)
			axis := miner.Proposed{Title: "Level", Question: "Which level?", Sides: []string{"easy", "hard"}, About: "work"}
			for i, person := range in.People {
				axis.Placements = append(axis.Placements, miner.Placement{Person: person.Number, Side: 1 + i%2, Quote: "piano"})
			}
			spoil(&axis)
			return llmtest.JSON(miner.Mined{Axes: []miner.Proposed{axis}})
		}
	}
	each := func(spoil func(int, *miner.Placement)) func(llmtest.Prompt) llmtest.Answer {
		return spoilt(func(a *miner.Proposed) {
			for i := range a.Placements {
				spoil(i, &a.Placements[i])
			}
		})
	}
	// Where the model fails outright, the local tier asks about the place.
	for name, c := range map[string]struct {
		script func(llmtest.Prompt) llmtest.Answer
		asked  string
	}{
		"sound":           {spoilt(func(*miner.Proposed) {}), "Level"},
		"a trait":         {spoilt(func(a *miner.Proposed) { a.Sides = []string{"a woman", "a man"} }), ""},
		"a name":          {spoilt(func(a *miner.Proposed) { a.Sides[0] = "like Lara" }), ""},
		"hearsay":         {spoilt(func(a *miner.Proposed) { a.Question = "They all attended the summit. Which level?" }), ""},
		"a side of one":   {each(func(i int, p *miner.Placement) { p.Side = min(i+1, 2) }), ""},
		"invented quotes": {each(func(_ int, p *miner.Placement) { p.Quote = "harpsichord" }), "Place"},
		"copying":         {llmtest.Copying(scripted.Agreeable), "Place"},
		"down":            {llmtest.InTurn(llmtest.Answer{Status: http.StatusBadRequest}), "Place"},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := withModel(t, miner.Mining, c.script)
			same(t, "asked", strings.Join(column(radarOf(w.ana, w.want(w.ana, lessons)), "questions", "title"), ","), c.asked)
		})
	}
}
