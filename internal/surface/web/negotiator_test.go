package web_test

import (
	"errors"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestSeeingWhatMyAgentKnowsAndSaid(t *testing.T) {
	s := start(t, apitest.NoEncoder, apitest.ModelTier(llmtest.Start(t, scripted.Agreeable)))
	ana, ben, cy := s.User("Ana Ruiz"), s.User("Ben Okafor"), s.User("Cy Lindqvist")
	club := ana.Browser.MustTool("create_network", apitest.M{"title": "Club", "joinPolicy": "anyone"}).Str("networkId")
	tab := webtest.Open(s, ana).Go("/settings/negotiator").See("No negotiations yet")
	tab.Fill("Tell your agent", "Up to £40 an hour <b>").Enter().See("Your agent will keep to it.").See("Up to £40 an hour <b>")

	for _, u := range []*apitest.User{ben, cy} {
		u.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
	}
	s.Write(func(tx *store.Tx) error {
		say := func(u *apitest.User, side intent.Side, text string) error {
			return intent.New(s.Bus).Replace(t.Context(), tx, access.System, u.ID, club, []intent.Statement{{Text: text, Side: side}})
		}
		return errors.Join(say(ana, intent.Seeks, "Cello lessons"), say(ben, intent.Offers, "Cello lessons, £35 an hour"), say(cy, intent.Offers, "Cello lessons, £90 an hour"))
	})
	s.Drain()
	s.Sweep()

	tab.Go("/settings/negotiator").See("Screened out").See("Learnt from").Miss("Lindqvist").Check("negotiator")
	tab.Press("With someone in your network").See("Nothing was sent").See("£40").See("by Parley’s own rules").Miss("£90").Check("negotiator-screened")
	tab.Go("/settings/negotiator").Press("With Ben Okafor").See("reached out, by the language model").See("Why, for you alone").Check("negotiator-turns")
	tab.Go("/settings/negotiator").Press("Edit Up to £40 an hour <b>").Fill("What to keep in mind", "Mornings only").Press("Save").See("Saved.")
	tab.Press("Forget Mornings only").See("Forgotten.").Miss("Mornings only")
	id := ana.Browser.MustTool("list_opportunities", nil).Str("opportunities.0.opportunityId")
	tab.Go("/o/" + id).See("Ben Okafor may have what Ana Ruiz is looking for.").Check("introduction-by-model")
}
