package api_test

import (
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/people/profile"
	"parley/internal/surface/api/apitest"
)

func TestProfileIsDraftedFromOwnWords(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		preview := ana.Agent.MustTool("preview_user_context", apitest.M{
			"location": "Berlin", "githubUrl": "https://github.example/ana",
			"bioOrDescription": "Hi there! I work at Acme and I live in Berlin. I taught physics 2012-2019. I need a plumber. " +
				"I want to join a startup. Email me at ana@example.org or +49 30 1234567.\nSkills: Go, C++\nInterests:\n- sailing\n- chess",
		})
		preview.Is("premises", []string{
			"I work at Acme", "I live in Berlin", "I taught physics 2012-2019",
			"I am skilled in Go", "I am skilled in C++", "I am interested in sailing", "I am interested in chess",
		}).Is("wishesSkipped", []string{"I want to join a startup", "I need a plumber"})
		run := apitest.M{"profileRunId": preview.Str("profileRunId")}
		ana.Agent.MustTool("read_user_contexts", nil).Is("hasProfile", false)
		ana.Agent.MustTool("get_enrichment_run", run).Is("status", "succeeded")
		ben.Agent.Tool("get_enrichment_run", run).Refused("no such run")
		ben.Agent.Tool("cancel_enrichment_run", run).Refused("no such run")

		ana.Agent.MustTool("confirm_user_context", apitest.M{"draft": preview.Get("draft")}).Is("profile.skills", []string{"Go", "C++"})
		ana.Agent.MustTool("confirm_user_context", run).Is("premisesAdded", []any{})
		ana.Agent.MustTool("cancel_enrichment_run", run)
		ana.Agent.Tool("confirm_user_context", run).Refused("cancelled")
		ana.Agent.MustTool("create_user_context", nil).Is("alreadyExists", true)

		revise := func(action string) *apitest.Reply {
			return ana.Agent.MustTool("update_user_context", apitest.M{"action": action})
		}
		revise("I no longer work at Acme, I work at Globex").Is("premisesRetracted", []string{"I work at Acme"}).Is("premisesAdded", []string{"I work at Globex"})
		revise("I don't live in Berlin any more").Is("profile.bio", "I taught physics 2012-2019.").Is("profile.location", "")
		revise("set my location to Porto").Is("profile.location", "Porto")
		revise("add Rust to my skills").Is("profile.skills", []string{"Go", "C++", "Rust"})
		revise("remove chess from my interests").Is("profile.interests", []string{"sailing"})
		ana.Agent.Tool("update_user_context", apitest.M{"action": "update my profile"}).Refused("Say what is true")

		hers := apitest.M{"userId": ana.ID, "includeRetracted": true}
		ben.Agent.Tool("read_premises", hers).Refused("no such person")
		foundNetwork(ana, "Makers", "anyone", ben)
		ana.Agent.MustTool("create_premise", apitest.M{"text": "I am in Oslo", "validFrom": s.Now().Add(time.Hour)})
		ana.CLI.Do("PATCH", "/api/auth/profile/update", apitest.M{"avatar": "https://a.example/ana.png"}).Want(200)
		for _, shown := range []*apitest.Reply{
			ben.Agent.MustTool("read_user_contexts", apitest.M{"userId": ana.ID}).
				Is("location", "Porto").Is("interests", []string{"sailing"}).Is("avatar", "https://a.example/ana.png"),
			ben.Agent.MustTool("read_premises", hers).Is("count", 6),
			ben.CLI.Do("GET", "/api/users/"+ana.ID, nil).Is("user.skills", []string{"Go", "C++", "Rust"}),
		} {
			mustOmit(t, shown, "Acme", "Oslo", "onboarding", ana.Email)
			if !strings.Contains(shown.Text, "I work at Globex") {
				t.Errorf("a premise that a card may quote is not in %s", shown.Text)
			}
		}
		ben.NewAgent(apitest.AgentSpec{Network: ben.Browser.MustTool("create_network", apitest.M{"title": "Other"}).Str("networkId")}).Tool("read_premises", hers).Refused("no such person")
		ben.CLI.Do("GET", "/api/users/"+ana.ID, nil).Is("user.socials.0.label", "github")
	})
}

func TestPremisesStartRepeatAndExpire(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		holds := func(want int) {
			t.Helper()
			if got, err := profile.Assertions(t.Context(), s.DB().Read(), []string{ana.ID}); err != nil || len(got[ana.ID]) != want {
				t.Fatalf("got %v, %v; want %d", got, err, want)
			}
		}
		id := ana.Agent.MustTool("create_premise", apitest.M{"text": "I am a teacher of the cello"}).Is("tier", "assertive").Str("id")
		ana.Agent.MustTool("create_premise", apitest.M{"text": "I'm a teacher of cello."}).Is("id", id)
		ana.Agent.MustTool("create_premise", apitest.M{"text": "I am in Oslo", "tier": "contextual", "validFrom": s.Now().Add(48 * time.Hour)}).
			Is("status", "scheduled")
		ana.Agent.Tool("create_premise", apitest.M{"text": "I ski", "validUntil": "soon"}).Refused("no date")
		ben.Agent.Tool("retract_premise", apitest.M{"premiseId": id}).Refused("no such premise")
		holds(1)
		s.Advance(72 * time.Hour)
		s.Sweep()
		holds(2)
		s.Advance(30 * 24 * time.Hour)
		s.Sweep()
		holds(1)
		ana.CLI.Do("POST", "/api/tools/update_premise", apitest.M{"query": apitest.M{"premiseId": id, "text": "I teach viola"}}).
			Is("data.assertion", "I teach viola")
		ana.Agent.MustTool("retract_premise", apitest.M{"premiseId": id})
		holds(0)
		ana.Agent.MustTool("read_premises", apitest.M{"includeRetracted": true}).Is("count", 2)
	})
}

func TestProfileUpdateKeepsWhatItOmits(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		const path = "/api/auth/profile/update"
		ana := s.User("ana")
		ana.Agent.Do("PATCH", path, apitest.M{"intro": "Luthier", "socials": []apitest.M{{"label": "site", "value": "a.example"}}}).Want(200)
		ana.CLI.Do("PATCH", path, apitest.M{"timezone": "Europe/Lisbon"}).Is("user.intro", "Luthier").Is("user.socials.0.label", "site")
		ana.CLI.Do("PATCH", path, apitest.M{"socials": []any{}}).Is("user.socials", []any{})
		ana.CLI.Do("PATCH", path, apitest.M{"name": " "}).Want(400)
		ana.NewAgent(apitest.AgentSpec{Actions: access.Premises}).Do("PATCH", path, apitest.M{"name": "x"}).Want(403)
	}, apitest.NoEncoder)
}

func TestEveryListedTopicHasAPage(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		for _, topic := range ana.Agent.MustTool("read_docs", apitest.M{"topic": "../guide"}).Get("topics").([]any) {
			ana.Agent.MustTool("read_docs", apitest.M{"topic": topic}).Is("topic", topic)
		}
	}, apitest.NoEncoder)
}
