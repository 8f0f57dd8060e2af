package api_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"parley/internal/app"
	"parley/internal/surface/api/apitest"
)

func TestDriftIsMeasuredOnceADayAndNotForAFew(t *testing.T) {
	const day = 24 * time.Hour
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Advance(s.Now().Truncate(day).Add(day + time.Hour).Sub(s.Now()))
		ana, bo, cy := s.Admin("ana"), s.User("bo"), s.User("cy")
		choir, _ := foundNetwork(ana, "Choir", "anyone", bo, cy)
		street, _ := foundNetwork(ana, "Street", "anyone", bo, cy)
		duo, _ := foundNetwork(ana, "Duo", "anyone", bo)
		post := func(u *apitest.User, text string, networks ...string) {
			id := u.Browser.MustTool("create_intent", apitest.M{"description": text, "networkId": networks[0]}).Str("intents.0.id")
			for _, other := range networks[1:] {
				u.Browser.MustTool("create_intent_index", apitest.M{"intentId": id, "networkId": other})
			}
			s.Drain()
		}
		nextDay := func() *apitest.Reply {
			s.Advance(day)
			s.Sweep()
			return ana.Browser.MustTool("read_frame_drift", nil)
		}
		post(ana, "Looking for marimba lessons", choir, street, duo)
		post(bo, "I offer marimba lessons", choir, street, duo)
		post(cy, "I need a roofer to fix a leak", choir, street)

		// Three intents in each make 9 pairs, of which 3 have one owner.
		first := nextDay().Is("yields.0.opportunities", 1).Is("yields.0.yield", 1.0/6).Is("yields.0.change", nil).
			Is("centroids.0.corpus", "intents").Is("centroids.0.people", 3).Is("centroids.0.drift", nil)
		if first.Len("centroids") != 2 || first.Len("yields") != 1 || strings.Contains(first.Text, "Duo") {
			t.Errorf("want the two networks of three alone: %s", first.Text)
		}

		post(cy, "Looking for a tax accountant for my bakery", street)
		s.Restart()
		s.Sweep()
		ana.Browser.MustTool("read_frame_drift", nil).Is("", first.JSON)
		second := nextDay().Is("centroids.0.network.title", "Street").Is("yields.0.yield", 0).Is("yields.0.change", -1.0/6)
		if moved, still := second.Get("centroids.0.drift").(float64), second.Get("centroids.1.drift").(float64); moved < 0.01 || math.Abs(still) > 1e-5 {
			t.Errorf("Street moved by %v, and Choir by %v", moved, still)
		}
		ana.Browser.MustTool("read_frame_drift", apitest.M{"day": first.Str("day")}).Is("", first.JSON)
		if page := ana.Browser.Do("GET", "/admin/drift", nil).Want(200).Text; !strings.Contains(page, fmt.Sprintf("%.4f", second.Get("centroids.0.drift"))) {
			t.Error("the page lacks the figure:", page)
		}

		ana.Browser.Tool("read_frame_drift", apitest.M{"day": "yesterday"}).Refused("year-month-day")
		bo.Browser.Tool("read_frame_drift", nil).Refused("Only an admin")
		bo.Browser.Do("GET", "/admin/drift", nil).Want(404)
	}, apitest.Configure(func(c *app.Config) { c.Drift = app.DriftConfig{On: true, People: 3} }))
}

func TestDriftIsOffByDefault(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		s.Sweep()
		s.Admin("ana").Browser.MustTool("read_frame_drift", nil).Is("enabled", false).Is("day", "")
	}, apitest.NoEncoder)
}
