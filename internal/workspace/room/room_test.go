package room_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

func each(t *testing.T, test func(*testing.T, *apitest.Server), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, test, append(options, apitest.NoEncoder)...)
}

func open(u *apitest.User, draft M) string {
	return u.Browser.Do("POST", "/api/rooms", draft).Want(201).Str("roomId")
}

func admit(host *apitest.User, id string, guests ...*apitest.User) {
	code := host.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")
	for _, guest := range guests {
		guest.Browser.MustTool("join_room", M{"code": code}).Is("roomId", id)
	}
}

func say(c *apitest.Client, id, text string) *apitest.Reply {
	return c.Do("POST", "/api/rooms/"+id+"/messages", M{"text": text})
}

// sees checks that reading, listing and streaming all give the same answer.
func sees(t *testing.T, c *apitest.Client, id string, want bool) {
	t.Helper()
	stream := c.Open("GET", "/api/rooms/"+id+"/stream", nil)
	if err := stream.Body.Close(); err != nil {
		t.Fatal(err)
	}
	status := map[bool]int{true: 200, false: 404}[want]
	c.Do("GET", "/api/rooms/"+id, nil).Want(status)
	c.Do("GET", "/api/rooms/"+id+"/messages?limit=1", nil).Want(status)
	if listed := strings.Contains(c.Do("GET", "/api/rooms", nil).Text, `"id":"`+id); listed != want || stream.StatusCode != status {
		t.Fatalf("listed: %t, stream: %d, want %t", listed, stream.StatusCode, want)
	}
}

func TestRightsReachDownTheTreeAndStopAtAPrivateRoom(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, cy, admin := s.User("Ana"), s.User("Bo"), s.User("Cy"), s.Admin("Root")
		project := open(ana, M{"title": "Garden", "kind": "project"})
		beds := open(ana, M{"title": "Beds", "parentId": project})
		admit(ana, project, bo)
		admit(ana, beds, cy)
		aside := open(bo, M{"title": "Surprise", "parentId": project, "private": true})
		for id, readers := range map[string][4]bool{project: {true, true, false, true}, beds: {true, true, true, true}, aside: {false, true, false, false}} {
			for i, u := range []*apitest.User{ana, bo, cy, admin} {
				sees(t, u.Browser, id, readers[i])
				sees(t, u.Agent, id, readers[i])
			}
		}
		ana.Browser.MustTool("read_room", M{"roomId": project}).Is("inside.0.id", beds).Is("inside.1", nil)
		cy.Browser.MustTool("read_room", M{"roomId": beds}).Is("above", "[]")
		ana.Browser.Tool("create_room", M{"title": "Inner", "kind": "project", "parentId": project}).Refused("directly under")
		ana.Browser.Tool("create_room", M{"title": "Deep", "parentId": beds}).Refused("at most 2 deep")
		ana.Browser.Tool("create_room", M{"title": " \n"}).Refused("needs a title")
		bo.Browser.Do("DELETE", "/api/rooms/"+project, nil).Want(403)
		bo.Browser.Do("PATCH", "/api/rooms/"+project, M{"title": "Mine"}).Want(403)
		ana.Browser.Tool("delete_room", M{"roomId": project}).Refused("not yours to delete")

		ana.Browser.MustTool("remove_room_member", M{"roomId": project, "memberId": bo.ID})
		sees(t, bo.Browser, beds, false)
		sees(t, bo.Browser, aside, true)
		bo.Browser.MustTool("remove_room_member", M{"roomId": aside, "memberId": bo.ID})
		ana.Browser.MustTool("delete_room", M{"roomId": project})
		sees(t, cy.Browser, beds, false)
		var left int
		err := s.DB().Read().QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM rooms) + (SELECT count(*) FROM access_groups)
			+ (SELECT count(*) FROM access_parents) + (SELECT count(*) FROM access_rules WHERE object <> 'workspace')`).Scan(&left)
		if err != nil || left != 0 {
			t.Errorf("%d rows are left: %v", left, err)
		}
	}, apitest.Configure(func(c *app.Config) { c.RoomLimits.Depth = 2 }))
}

func TestNobodyIsInARoomWithoutTheirYes(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, cy := s.User("Ana"), s.User("Bo"), s.User("Cy")
		first, second := open(ana, M{"title": "First"}), open(ana, M{"title": "Second"})
		for _, stranger := range []M{{"roomId": first, "userId": bo.ID}, {"roomId": first, "email": bo.Email}, {"roomId": first, "email": "no@example.org"}} {
			ana.Browser.Tool("invite_to_room", stranger).Refused("the room's link")
		}
		bo.Browser.Tool("join_room", M{"roomId": first}).Refused("no such room")
		admit(ana, first, bo)
		asked := ana.Agent.Tool("invite_to_room", M{"roomId": second, "email": bo.Email}).Str("approval.interactionId")
		bo.Browser.MustTool("list_rooms", nil).Is("invitations", "[]")
		ana.Browser.MustTool("approve", M{"approvalId": asked})
		bo.Browser.MustTool("list_rooms", nil).Is("invitations.0.title", "Second").Is("invitations.0.from.name", "Ana")
		sees(t, bo.Browser, second, false)
		bo.Agent.Tool("join_room", M{"roomId": second}).Refused("owner_approval_required")
		bo.Browser.MustTool("join_room", M{"roomId": second})
		sees(t, bo.Browser, second, true)

		// A link ends with time, with its replacement, and when someone who may have kept it leaves.
		link := func() M { return M{"code": ana.Browser.MustTool("create_room_link", M{"roomId": second}).Str("code")} }
		old, kept := link(), link()
		cy.Browser.Tool("join_room", old).Refused("link is wrong")
		ana.Browser.MustTool("remove_room_member", M{"roomId": second, "memberId": bo.ID})
		bo.Browser.Tool("join_room", kept).Refused("link is wrong")
		late := link()
		s.Advance(8 * 24 * time.Hour)
		cy.Browser.Tool("join_room", late).Refused("link is wrong")

		// The last in charge hands over by leaving.
		ana.Browser.Tool("set_room_chief", M{"roomId": first, "userId": ana.ID, "chief": false}).Refused("nobody in charge")
		ana.Browser.MustTool("remove_room_member", M{"roomId": first, "memberId": ana.ID})
		bo.Browser.MustTool("read_room", M{"roomId": first}).Is("members.0.chief", true).Is("members.1", nil)
	})
}

func TestAGuestAgentReachesOnlyWhereItWasBrought(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		shared, other := open(bo, M{"title": "Shared"}), open(ana, M{"title": "Other"})
		box, box2 := open(ana, M{"title": "Box", "sandbox": true}), open(ana, M{"title": "Box 2", "sandbox": true})
		inBox := open(ana, M{"title": "In the box", "parentId": box})
		admit(bo, shared, ana)
		guest, free := ana.NewAgent(apitest.AgentSpec{NoActions: true}), ana.NewAgent(apitest.AgentSpec{Autonomy: access.FullAutoSandbox})
		sees(t, guest, shared, false)
		sees(t, free, box, false)
		bo.Browser.Tool("add_room_agent", M{"roomId": shared, "memberId": guest.AgentID}).Refused("neither an agent of yours")
		ana.Browser.MustTool("add_room_agent", M{"roomId": shared, "memberId": guest.AgentID})
		ana.Browser.MustTool("add_room_agent", M{"roomId": box, "memberId": free.AgentID})
		for _, outside := range []string{shared, box2} {
			ana.Browser.Tool("add_room_agent", M{"roomId": outside, "memberId": free.AgentID}).Refused("one sandbox")
		}
		sees(t, guest, shared, true)
		sees(t, guest, other, false)
		for id, want := range map[string]bool{box: true, inBox: true, box2: false, shared: false} {
			sees(t, free, id, want)
		}
		free.Tool("create_room", M{"title": "Out"}).Refused("only inside")
		say(guest, shared, "Hello").Want(201).Is("sender.kind", "agent").Is("sender.ownerId", ana.ID)

		// An agent that is sandboxed later loses the rooms that it was in.
		ana.Browser.Do("PATCH", "/api/agents/"+guest.AgentID, M{"autonomy": "FullAutoSandbox"}).Want(200)
		sees(t, guest, shared, false)
		ana.Browser.Do("PATCH", "/api/agents/"+guest.AgentID, M{"autonomy": "AutoWithinPolicy"}).Want(200)
		bo.Browser.MustTool("remove_room_member", M{"roomId": shared, "memberId": ana.ID})
		sees(t, guest, shared, false)
		bo.Browser.MustTool("read_room", M{"roomId": shared}).Is("members.1", nil)
	})
}

func TestMentions(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		host, ana, anaMaria, bo, boLi := s.User("Host"), s.User("Ana Ruiz"), s.User("Anabel"), s.User("Bo Ek"), s.User("Bo Li")
		id := open(host, M{"title": "Names"})
		admit(host, id, ana, anaMaria, bo, boLi)
		own := access.AgentOf(host.ID).ID
		host.Browser.MustTool("add_room_agent", M{"roomId": id, "memberId": own})
		desk := open(host, M{"title": "Front Desk", "kind": "bureau", "parentId": id})
		open(host, M{"title": "Hidden", "kind": "bureau", "parentId": id, "private": true})
		for text, want := range map[string][]string{
			"@Ana Ruiz, hello":                       {ana.ID},
			"(@ana) and @ANABEL and @ana again":      {ana.ID, anaMaria.ID},
			"@anaruiz @bo_li":                        {ana.ID, boLi.ID},
			"@Bo is two people, but @Bo Ek's is one": {bo.ID},
			"@Front Desk: please":                    {desk},
			"@agent, or @Host's agent":               {own},
			"请@Anabel看看":                             {anaMaria.ID},
			"@Host @Hidden @Anastasia me@ana.org https://x.org/@ana `@Ana`\n> @Ana\n```\n@Ana\n```": {},
		} {
			if got := fmt.Sprint(say(host.Browser, id, text).Want(201).Get("mentions")); got != fmt.Sprint(want) {
				t.Errorf("%q mentions %s, want %s", text, got, want)
			}
		}
		if err := s.Dispatch.Drain(t.Context()); err != nil { // the host's agent answers
			t.Fatal(err)
		}
		say(host.Browser, id, "Thanks").Want(201)
		bo.Browser.MustTool("list_rooms", nil).Is("rooms.0.id", id).Is("rooms.0.unread", 10).Is("rooms.0.mentioned", true)
		say(host.Browser, id, " \n").Want(400)
		say(host.Browser, id, strings.Repeat("é", 20_001)).Refused("20000 characters")

		var writers sync.WaitGroup
		for _, u := range []*apitest.User{ana, anaMaria, bo, boLi} {
			writers.Go(func() { say(u.Browser, id, "@Host at once").Want(201) })
		}
		writers.Wait()
		host.Browser.MustTool("list_rooms", nil).Is("rooms.0.unread", 4)
	})
}

func TestTwoYesesOpenARoomOfEquals(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		_, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 3, []roster.Person{
			{Name: "Ana", Email: "ana@example.org", LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
			{Name: "Bo", Email: "bo@example.org", Offering: []roster.Answer{{Text: "I am a plumber"}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		s.Drain()
		ana, bo, admin := s.User("Ana"), s.User("Bo"), s.Admin("Root")
		s.Drain()
		introduction := ana.CLI.Do("GET", "/api/opportunities", nil).Str("opportunities.0.id")
		yes := M{"opportunityId": introduction, "status": "accepted"}
		ana.Browser.MustTool("update_opportunity", yes)
		ana.Browser.MustTool("list_rooms", nil).Is("rooms", "[]")
		bo.Browser.MustTool("update_opportunity", yes)
		id := ana.Browser.MustTool("list_rooms", nil).Is("rooms.0.title", "Ana & Bo").Is("rooms.0.opportunityId", introduction).Is("rooms.1", nil).Str("rooms.0.id")
		sees(t, bo.Agent, id, true)
		sees(t, admin.Browser, id, false)

		ana.Browser.Tool("remove_room_member", M{"roomId": id, "memberId": bo.ID}).Refused("They are in charge")
		ana.Browser.Tool("set_access_rule", M{"subjectId": bo.ID, "object": "room:" + id, "operation": "read", "effect": "deny"}).Refused("They are in charge")
		ana.Browser.Tool("delete_room", M{"roomId": id}).Refused("in charge of this room too")
		ana.Browser.Tool("update_room", M{"roomId": id, "private": false}).Refused("stays private")

		say(ana.Agent, id, "My quokka's tap drips").Want(201)
		ana.Browser.MustTool("update_room", M{"roomId": id, "title": "Quokka works"})
		bo.Browser.MustTool("update_room", M{"roomId": id, "purpose": "Fix the tap"})
		ask := M{"roomId": id, "type": "task", "text": "Call me", "recipientId": bo.ID}
		declined := ana.Browser.MustTool("publish_bus_message", ask).Str("id")
		bo.Browser.MustTool("fail_bus_task", M{"taskId": bo.Browser.MustTool("list_bus_messages", M{"assigned": true}).Str("messages.0.tasks.0.id"), "final": true})
		if err := s.Safety.Block(t.Context(), access.Person(bo.ID), ana.ID); err != nil {
			t.Fatal(err)
		}
		say(ana.Browser, id, "Hello?").Refused("no new messages")
		ana.Browser.Tool("publish_bus_message", ask).Refused("no new messages")
		ana.Browser.Tool("retry_bus_message", M{"messageId": declined}).Refused("no new messages")
		exported, err := s.Accounts.Export(t.Context(), access.Person(ana.ID))
		if err != nil || !strings.Contains(fmt.Sprint(exported["rooms"]), "tap drips") {
			t.Errorf("the export has %v: %v", exported["rooms"], err)
		}
		if err := s.Accounts.Delete(t.Context(), access.Person(ana.ID), apitest.Password); err != nil {
			t.Fatal(err)
		}
		left := bo.Browser.MustTool("read_room_messages", M{"roomId": id}).Text + bo.Browser.MustTool("read_room", M{"roomId": id}).Is("room.title", "Bo").Is("room.purpose", "Fix the tap").Text
		if !strings.Contains(left, `"erased":true`) || strings.Contains(strings.ToLower(left), "quokka") || strings.Contains(left, "Ana") {
			t.Errorf("what is left is %s", left)
		}
	})
}
