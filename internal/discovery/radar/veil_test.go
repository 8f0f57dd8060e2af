package radar_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/discovery/modeltier/miner"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/surface/api/apitest"
)

func TestAThirdPersonIsNotShownWhatAModelMayHaveFoundByAnIncognitoOffer(t *testing.T) {
	w, fake := withModel(t, "evaluate", func(p llmtest.Prompt) llmtest.Answer {
		all := scripted.Verdicts(p, func(_, theirs string) bool { return strings.Contains(theirs, "piano") })
		for i := range all.Verdicts {
			all.Verdicts[i].Intent = 0 // it credits their profile, whatever it went by
		}
		return llmtest.JSON(all)
	})
	owner := w.User("Olga")
	club := owner.Browser.MustTool("create_network", M{"title": "Club", "joinPolicy": "anyone"}).Str("networkId")
	post := func(u *apitest.User, text string, incognito bool) (intentID string) {
		defer w.Drain()
		return u.Agent.MustTool("create_intent", M{"description": text, "networkId": club, "incognito": incognito, "autoApprove": true}).Str("intents.0.id")
	}
	w.ana.Browser.MustTool("create_network_membership", M{"networkId": club})
	members := map[string]*apitest.User{}
	for _, name := range []string{"Cy", "Di", "Ed", "Flo", "Gus"} {
		members[name] = w.User(name)
		members[name].Browser.MustTool("create_network_membership", M{"networkId": club})
		members[name].CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": "Keeps " + strings.ToLower(name) + "bees"}).Want(http.StatusOK)
		post(members[name], "I give piano lessons", name == "Cy")
	}
	review := "/api/match-reviews/" + club
	owner.CLI.Do("PUT", review, M{"enabled": true}).Want(http.StatusOK)
	w.ana.Browser.MustTool("update_intent", M{"intentId": post(w.ana, lessons, false), "room": len(members)})
	w.Drain()

	same(t, "held matches", w.count("opportunities WHERE queued_at > 0 AND provider_intent_id = ''"), len(members))
	same(t, "Cy is in the review", strings.Contains(owner.CLI.Do("GET", review, nil).Is("total", 4).Text, members["Cy"].ID), false)
	same(t, "mining calls", fake.Count(miner.Mining), 1)
	for _, p := range fake.Prompts() {
		if p.Shape == miner.Mining {
			same(t, "Cy and Di are mined", []bool{p.Contains("cybees"), p.Contains("dibees")}, []bool{false, true})
		}
	}

	owner.CLI.Do("PUT", review, M{"enabled": false}).Want(http.StatusOK)
	w.Drain()
	same(t, "introductions", len(order(w.ana, "")), len(members))
	w.Advance(time.Second)
	post(members["Di"], "I repair bicycles", true) // too late to matter, so her row must not vanish
	export := owner.Browser.Do("GET", "/networks/"+club+"/export/introductions.csv", nil).Want(http.StatusOK).Text
	same(t, "Cy and Di are exported", []bool{strings.Contains(export, "Cy"), strings.Contains(export, "Di")}, []bool{false, true})
}
