package intent_test

import (
	"fmt"
	"testing"

	"parley/internal/core/access"
	"parley/internal/discovery/opportunity"
	"parley/internal/surface/api/apitest"
)

func TestRoomSetsHowManyPeopleAnIntentGets(t *testing.T) {
	for name, texts := range map[string][2]string{
		"offer": {offer, need}, "request": {need, offer}, "peers": {"Looking for a tennis partner", "Looking for a tennis partner"},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, s *apitest.Server) {
				users := []*apitest.User{s.User("ana")}
				ana := users[0]
				for i := range 6 {
					users = append(users, s.User(fmt.Sprint("guest", i)))
				}
				// Each guest has a network of their own with her, or peers would pair off among themselves.
				if name == "peers" {
					for _, guest := range users[1:] {
						community(ana, guest)
					}
				} else {
					community(users...)
				}
				id := idOf(say(ana, texts[0]))
				want := func(room, count int) (taken []opportunity.Opportunity) {
					t.Helper()
					ana.Browser.MustTool("update_intent", M{"intentId": id, "room": room}).Is("room", room)
					s.Drain()
					seeking, _ := opportunity.Seeking(t.Context(), s.DB().Read(), []string{ana.ID})
					providing, _ := opportunity.Providing(t.Context(), s.DB().Read(), []string{ana.ID})
					for _, o := range append(seeking, providing...) {
						if o.Status == opportunity.Pending || o.Status == opportunity.Accepted {
							taken = append(taken, o)
						}
					}
					if len(taken) != count {
						t.Fatalf("with room for %d she has %d introductions, want %d", room, len(taken), count)
					}
					return taken
				}
				want(1, 0)
				for _, guest := range users[1:] {
					say(guest, texts[1])
				}
				first := want(1, 1)[0]
				for _, person := range []string{first.Seeker, first.Provider} {
					if _, err := s.Opportunities.Decide(t.Context(), access.Person(person), first.ID, opportunity.Accepted); err != nil {
						t.Fatal(err)
					}
				}
				want(1, 1)
				want(5, 5)
				want(2, 5)
				ana.Browser.Tool("update_intent", M{"intentId": id, "room": 21}).Refused("room")
			}, apitest.NoEncoder)
		})
	}
}
