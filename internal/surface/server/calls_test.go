package server_test

import (
	"fmt"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/surface/api/apitest"
)

// With -v, this prints the figures in docs/benchmarks.md.
func TestModelCallsFromAnIntentToFiveIntroductions(t *testing.T) {
	storetest.Each(t, func(t *testing.T, config store.Config) {
		fake := llmtest.Start(t, scripted.Agreeable)
		s := apitest.Start(t, config, apitest.ModelTier(fake))
		ana := s.User("Ana")
		// One intent leaves its person's last place free.
		club := ana.Browser.MustTool("create_network", apitest.M{"title": "Club", "prompt": "Music and its teaching", "joinPolicy": "anyone", "introductionCap": 6}).Str("networkId")
		for i, offer := range []string{"for beginners", "for adults", "with a focus on jazz", "with a focus on baroque music", "for exam candidates"} {
			teacher := s.User(fmt.Sprint("Teacher", i))
			teacher.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
			teacher.Browser.MustTool("create_intent", apitest.M{"description": "I offer cello lessons " + offer, "networkId": club})
		}
		counted := 0
		calls := func() (total int, byPurpose map[string]int) {
			s.Drain()
			s.Sweep()
			s.Advance(5 * time.Minute) // past every debounce
			s.Sweep()
			prompts, byPurpose := fake.Prompts(), map[string]int{}
			for _, prompt := range prompts[counted:] {
				if prompt.Shape != "reflect" {
					total, byPurpose[prompt.Shape] = total+1, byPurpose[prompt.Shape]+1
				}
			}
			counted = len(prompts)
			return total, byPurpose
		}
		calls()

		id := ana.Agent.MustTool("create_intent", apitest.M{"description": "Looking for a cello teacher for weekly lessons"}).Str("intents.0.id")
		total, byPurpose := calls()
		t.Log("a new intent:", total, byPurpose)
		if found := ana.Browser.MustTool("list_opportunities", nil).Len("opportunities"); found != 5 || total > 12 || byPurpose["card"] != 5 {
			t.Errorf("%d introductions took %d calls", found, total)
		}

		for _, status := range []string{"PAUSED", "ACTIVE"} {
			ana.Browser.Do("PATCH", "/api/intents/"+id+"/status", apitest.M{"status": status}).Want(200)
		}
		s.Drain()
		ana.Agent.MustTool("discover_opportunities", apitest.M{"intentId": id})
		s.Drain()
		s.Restart()
		s.Advance(25 * time.Hour)
		s.Sweep()
		ana.Browser.Do("GET", "/radar", nil).Want(200)
		if total, byPurpose = calls(); total != 0 {
			t.Error("rediscovery made calls:", byPurpose)
		}
		t.Log("rediscovery:", total)
	})
}
