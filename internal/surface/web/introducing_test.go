package web_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestAnOrganiserReviewsIntroducesAndHearsOfAMeeting(t *testing.T) {
	s := start(t)
	olga, ana, bo := s.User("Olga Berg"), s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	club := olga.Browser.MustTool("create_network", apitest.M{"title": "Alfama Neighbours", "joinPolicy": "anyone"}).Str("networkId")
	for _, member := range []*apitest.User{ana, bo, s.User("Cy Okafor")} {
		member.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
	}
	matching := "/networks/" + club + "/matching"
	tab := webtest.Open(s, olga).Go(matching).Press("Review new matches").See("0 matches wait")
	tab.Fill("One person", "Cy Okafor").Fill("The other", "Zed").Enter().See("No member is called")
	tab.Fill("The other", bo.Email).Enter().See("will not be introduced here")

	bo.Browser.Do("PATCH", "/api/auth/profile/update", apitest.M{"intro": "Chartered accountant"}).Want(200)
	bo.Agent.MustTool("create_intent", apitest.M{"description": "I offer heart surgery", "networkId": club})
	ana.Agent.MustTool("create_intent", apitest.M{"description": "I need heart surgery", "networkId": club})
	s.Drain()
	tab.Press("Dashboard").See("Review is on").Press("1 match waits for you").See("I need heart surgery").Check("matching")
	s.Write(func(tx *store.Tx) error {
		finds, err := opportunity.Seeking(t.Context(), tx, []string{ana.ID})
		if err != nil {
			return err
		}
		return s.Opportunities.Suggest(t.Context(), tx, olga.ID, finds[0])
	})
	tab.Go("/introductions").Press("You could introduce 1 pair of people").See("Suggested to you").Check("introductions-made")
	tab.Press("Not these two").See("You chose not to introduce")
	tab.Press("Introduce two people").Press("Ana Ruiz").Press("Cy Okafor").Fill("Why they should meet", "You both keep bees")
	tab.Check("introductions-new").Press("Introduce them").See("Under way")
	tab.Go(matching).Press("Release all").See("0 matches wait")
	s.Drain()

	page := "/o/"
	for i := range 2 {
		if found := ana.CLI.Do("GET", fmt.Sprint("/api/opportunities?limit=1&offset=", i), nil); found.Str("opportunities.0.counterpartName") == bo.Name {
			page += found.Str("opportunities.0.id")
		}
	}
	hers := webtest.Open(s, ana).Go(page).See("local judge").See("Before a yes").Check("introduction-uptake").Press("Accept").Miss("Before a yes")
	bo.Browser.Do("POST", page+"/accept", url.Values{}).Want(303)
	hers.See("Did you meet?").Press("We met").See("Thanks for telling")
	hers.Go("/introductions/limits").Press("Snooze").See("Resume now").Fill("Name or email address", "olga berg").Enter()
	hers.See("You will not be introduced to Olga Berg").Check("introductions-limits")
	s.Advance(time.Minute) // the dashboard keeps its figures for a while
	tab.Go("/networks/" + club + "/dashboard").See("100% say that they met").Check("dashboard-met")
}
