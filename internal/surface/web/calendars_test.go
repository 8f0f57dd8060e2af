package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/fetch"
	"parley/internal/adapter/google/googletest"
	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

// eventFeed is a calendar's secret address, for an event that lasts one day.
type eventFeed struct {
	url   string
	day   time.Time
	allow apitest.Option
	body  atomic.Value // "" answers 503
	reads atomic.Int32
}

const feedSecret = "private-s3cr3t"

func newEventFeed(t *testing.T, titles ...string) *eventFeed {
	f := &eventFeed{day: time.Now().UTC().AddDate(0, 0, 7)}
	f.lists(titles...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		f.reads.Add(1)
		body := f.body.Load().(string)
		if body == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	allowed, err := fetch.ParseAllowed(server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	f.url, f.allow = server.URL+"/"+feedSecret+"/basic.ics", apitest.Configure(func(c *app.Config) { c.Fetch.Allow, c.Connection.SecretKey = allowed, contactsKey })
	return f
}

func (f *eventFeed) lists(titles ...string) {
	body := "BEGIN:VCALENDAR\r\n"
	for i, title := range titles {
		body += fmt.Sprintf("BEGIN:VEVENT\r\nUID:%d\r\nSUMMARY:%s\r\nDTSTART:%sT1%d0000Z\r\nDURATION:PT45M\r\nLOCATION:Hall\r\nDESCRIPTION:<b>Bring</b> a pen.\r\n"+
			"ATTENDEE;CN=Guest Listed;PARTSTAT=ACCEPTED:mailto:bo.lindqvist@example.org\r\nEND:VEVENT\r\n", i, title, f.day.Format("20060102"), i)
	}
	f.body.Store(body + "END:VCALENDAR\r\n")
}

// event gives a network its event, and returns the path of that in the API.
func (f *eventFeed) event(owner *apitest.User, networkID string) string {
	path, day := "/api/networks/"+networkID+"/event", f.day.Format(time.DateOnly)
	owner.CLI.Do("PUT", path, apitest.M{"startDate": day, "endDate": day, "timezone": "UTC", "place": "Reykjavik", "themes": []string{"Repair"}}).Want(200)
	return path
}

func TestAScheduleFollowsItsFeedAndOutlivesItsFailures(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		feed := newEventFeed(t, "Glazing <img src=x>", "Beekeeping")
		s := apitest.Start(t, config, apitest.NoEncoder, feed.allow)
		ana, bo, cy := s.User("ana"), s.User("bo"), s.User("cy")
		club := ana.Browser.MustTool("create_network", apitest.M{"title": "Club", "joinPolicy": "anyone"}).Str("networkId")
		bo.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
		path := feed.event(ana, club)
		ana.CLI.Do("PUT", path, apitest.M{"startDate": "2030-03-02", "endDate": "2030-03-01", "timezone": "UTC"}).Refused("before the first")
		bo.CLI.Do("PUT", path+"/calendar", apitest.M{"feedUrl": feed.url}).Want(403)
		ana.Agent.Do("PUT", path+"/calendar", apitest.M{"feedUrl": feed.url}).Want(403)
		ana.CLI.Do("PUT", path+"/calendar", apitest.M{"feedUrl": feed.url}).Want(200)
		s.Drain()
		bo.Agent.Do("GET", path, nil).Is("phase", "upcoming").Is("totalSessions", 2).Is("sessions.0.description", "Bring a pen.").Is("calendar", nil)
		bo.Agent.Do("GET", path+"?topic=beekeepers", nil).Is("sessions.0.title", "Beekeeping").Is("sessions.1", nil)
		cy.CLI.Do("GET", path, nil).Is("place", "Reykjavik").Is("sessions", []any{})
		agentsPage(t, bo.Browser.Do("GET", "/networks/"+club+"/event", nil).Want(200), "Glazing &lt;img", "10:00–10:45", "!Sync now")

		// synced lets half an hour pass.
		synced := func(problem string) *apitest.Reply {
			t.Helper()
			s.Advance(31 * time.Minute)
			s.Sweep()
			reply := ana.CLI.Do("GET", path, nil).Is("calendar.syncing", false)
			if got, _ := reply.Get("calendar.problem").(string); !strings.Contains(got, problem) || problem == "" && got != "" || strings.Contains(reply.Text, feedSecret) {
				t.Fatalf("want the problem %q in %s", problem, reply.Text)
			}
			return reply
		}
		for body, problem := range map[string]string{"": "answered 503", "<p>Sign in": "no iCal calendar", "BEGIN:VCALENDAR\r\n": "cut off"} {
			feed.body.Store(body)
			synced(problem).Is("totalSessions", 2)
		}
		feed.lists("Weaving")
		synced("").Is("totalSessions", 1).Is("sessions.0.title", "Weaving")
		agentsPage(t, ana.CLI.Do("GET", "/api/auth/export", nil).Is("calendars.0.kind", "ical"), "!"+feedSecret)

		// The dates bound what is read of Ana's calendar, so another owner cannot widen them.
		ana.CLI.Do("PATCH", "/api/networks/"+club+"/members/"+bo.ID, apitest.M{"permissions": []string{"owner"}}).Want(200)
		wider := apitest.M{"startDate": feed.day.AddDate(0, -1, 0).Format(time.DateOnly), "endDate": feed.day.Format(time.DateOnly), "timezone": "UTC"}
		bo.CLI.Do("PUT", path, wider).Refused("another owner connected")
		ana.CLI.Do("PUT", path, wider).Want(200)
		feed.event(bo, club)
		s.Drain()

		unallowed := newEventFeed(t, "Inside")
		ana.CLI.Do("PUT", path+"/calendar", apitest.M{"feedUrl": unallowed.url}).Want(200)
		s.Drain()
		synced("not on the public internet").Is("sessions.0.title", "Weaving")

		ana.CLI.Do("PUT", path+"/calendar", apitest.M{"feedUrl": feed.url}).Want(200)
		s.Drain()
		s.Advance(9 * 24 * time.Hour)
		synced("").Is("phase", "over").Is("totalSessions", 0)
		reads := feed.reads.Load()
		if synced(""); feed.reads.Load() != reads || unallowed.reads.Load() != 0 {
			t.Error("a feed was read after its event, or past the guard")
		}
		bo.CLI.Do("GET", path+"?includePast=true", nil).Is("totalSessions", 1)
		ana.CLI.Do("DELETE", path+"/calendar", nil).Want(200)
		bo.CLI.Do("GET", path+"?includePast=true", nil).Is("totalSessions", 0)
		ana.CLI.Do("DELETE", path, nil).Want(200)
		bo.CLI.Do("GET", path, nil).Want(404)
	})
}

func TestAScheduleFollowsAGoogleCalendar(t *testing.T) {
	const id = "en.fair#talks@group.calendar.example.org"
	fake, feed := googletest.Start(t), newEventFeed(t)
	at := func(hour string) googletest.M {
		return googletest.M{"dateTime": feed.day.Format(time.DateOnly) + "T" + hour + ":00:00+02:00"}
	}
	fake.With(func(a *googletest.Account) {
		a.Calendars = map[string][]googletest.M{id: {
			{"id": "a", "summary": "Fair", "start": googletest.M{"date": feed.day.Format(time.DateOnly)}, "end": googletest.M{"date": feed.day.AddDate(0, 0, 1).Format(time.DateOnly)}},
			{"id": "b", "summary": "Glazing", "start": at("12"), "end": at("13"), "attendees": []googletest.M{{"displayName": "Guest Listed"}}},
			{"id": "c", "summary": "Dentist", "start": at("14"), "end": at("15"), "visibility": "private"},
			{"id": "d", "status": "cancelled"},
		}}
	})
	s := start(t, apitest.NoEncoder, withGoogle(fake))
	ana := s.User("ana")
	path := feed.event(ana, ana.Browser.MustTool("create_network", apitest.M{"title": "Club"}).Str("networkId"))
	ana.CLI.Do("PUT", path+"/calendar", apitest.M{"googleCalendarId": id}).Want(409).Is("authUrl", s.URL+"/google")
	ana.Browser.Do("GET", googleConsents(s, ana, "calendar"), nil).Want(303)
	ana.CLI.Do("PUT", path+"/calendar", apitest.M{"googleCalendarId": id}).Want(200)
	s.Drain()
	event := ana.CLI.Do("GET", path, nil).Is("totalSessions", 2).Is("sessions.0.allDay", true).Is("calendar.leftOut.marked private", 1)
	agentsPage(t, event, "T10:00:00Z", "!Dentist", "!Guest Listed")

	after := func(change func(*googletest.Account)) *apitest.Reply {
		fake.With(change)
		ana.Agent.Do("POST", path+"/calendar/sync", nil).Want(200)
		s.Drain()
		return ana.CLI.Do("GET", path, nil)
	}
	agentsPage(t, after(func(a *googletest.Account) { a.Trouble = 403 }).Is("totalSessions", 2), "Quota exceeded")
	after(func(a *googletest.Account) { a.Trouble, a.Calendars[id] = 0, a.Calendars[id][:1] }).Is("totalSessions", 1).Is("calendar.problem", nil)
	agentsPage(t, after(func(a *googletest.Account) { clear(a.Grants) }).Is("totalSessions", 1), "Connect it again")
}

func TestAnEventSaysNothingOfWhoAttendsLivesThereOrMet(t *testing.T) {
	feed := newEventFeed(t, "Sourdough baking", "Fixing leaking pipes", "Choir practice")
	s := start(t, feed.allow)
	c := introductionsEnrol(s, "Fond of dogs")
	network := c.ana.Browser.Do("GET", "/api/opportunities", nil).Str("opportunities.0.actors.0.networkId")
	s.Write(func(tx *store.Tx) error {
		_, err := tx.ExecContext(t.Context(), "UPDATE memberships SET role = 'owner' WHERE user_id = $1", c.cy.ID)
		return err
	})
	c.cy.CLI.Do("PUT", feed.event(c.cy, network)+"/calendar", apitest.M{"feedUrl": feed.url}).Want(200)
	s.Drain()
	// Di is introduced to Bo with the event in place. Bo is on the feed's guest list.
	di := s.User("Di Costa")
	c.cy.Browser.MustTool("create_network_membership", apitest.M{"networkId": network, "userId": di.ID})
	di.Browser.MustTool("create_network_membership", apitest.M{"networkId": network})
	di.Browser.MustTool("create_intent", apitest.M{"description": "I need a plumber", "networkId": network})
	s.Drain()
	found := di.CLI.Do("GET", "/api/opportunities", nil)
	bo := s.User("Bo Lindqvist")
	claim := regexp.MustCompile(`(?i)attend|(have|has|both) met|Reykjavik|Guest Listed|leaking`)
	for _, reply := range []*apitest.Reply{
		found, di.Agent.MustTool("list_opportunities", nil), di.Agent.MustTool("list_negotiations", nil),
		di.Browser.Do("GET", "/u/"+bo.ID, nil).Want(200), bo.CLI.Do("GET", "/api/auth/export", nil).Want(200),
	} {
		if said := claim.FindString(reply.Text); said != "" {
			t.Errorf("%q in %s", said, reply.Text)
		}
	}
	c.get(di, "/o/"+found.Str("opportunities.0.id"), "Coming up", "Fixing leaking pipes", "does not know who goes", "not Sourdough", "not Guest Listed")
	di.Agent.MustTool("list_contacts", nil).Is("count", 0)
	c.post(di, "/o/"+found.Str("opportunities.0.id")+"/accept").Want(303)
	c.post(bo, "/o/"+found.Str("opportunities.0.id")+"/accept").Want(303)
	di.Agent.MustTool("list_contacts", nil).Is("contacts.0.userId", bo.ID).Is("contacts.0.email", "")
	bo.Agent.MustTool("list_contacts", nil).Is("contacts.0.userId", di.ID)
	s.Advance(9 * 24 * time.Hour)
	c.get(di, "/o/"+found.Str("opportunities.0.id"), "not Reykjavik")
}

func TestRunningAnEventInABrowser(t *testing.T) {
	feed := newEventFeed(t, "Welcome", "Glazing for beginners", "Beekeeping in town", "Closing circle")
	s := start(t, apitest.NoEncoder, feed.allow, withGoogle(googletest.Start(t)))
	ana := s.User("Ana Ruiz")
	club := ana.Browser.MustTool("create_network", apitest.M{"title": "Spring fair"}).Str("networkId")
	ana.Browser.MustTool("create_intent", apitest.M{"description": "Looking for beekeeping lessons", "networkId": club})
	tab := webtest.Open(s, ana).Go("/networks/" + club).Press("Event").See("has no event").Press("Set up an event").See("First day")
	tab.Eval(`(day) => { document.querySelector("[name=start]").value = day }`, feed.day.Format(time.DateOnly))
	tab.Fill("Themes", "Crafts\nBees").Fill("Place", "Lisbon").Enter().See("Crafts · Bees").Press("Connect a calendar").See("Its calendar")
	tab.Fill("iCal address", "my calendar").Enter().See("starts with https://").Check("event-edit")
	tab.Fill("iCal address", feed.url).Enter().See("Closing circle").See("Nearest to your intents")
	feed.body.Store("")
	tab.Press("Sync now").See("Members still see the last schedule").See("Closing circle").Check("event")
	tab.Press("Overview").See("See the schedule")
}
