package web_test

import (
	"net/url"
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestARoomIsOpenedJoinedAndTalkedIn(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	tab := webtest.Open(s, ana).Go("/rooms").See("No rooms yet").Press("New room")
	tab.Fill("Title", "Roof <b>garden</b>").Fill("Purpose", "Beds and bees by May.").Tick("Project").Check("room-new").Press("Open it").See("Beds and bees by May.")
	chat := tab.Path()
	tab.Press("People").Press("Make a link").See("shown only now")
	link, err := url.Parse(tab.Eval(`() => document.querySelector(".copyable pre").textContent`))
	if err != nil {
		t.Fatal(err)
	}
	bo.Browser.Do("POST", link.Path, url.Values{}).Want(303)
	tab.See("Bo Lindqvist").Press("Bring in").See("Ana Ruiz’s agent").Check("room-people")
	tab.Press("New room or bureau").Fill("Title", "Planting").Tick("Bureau").Press("Open it").See("Bureau in Roof <b>garden</b>")

	tab.Go(chat).Fill("Message", "Welcome, @lind").Press("Bo Lindqvist")
	if typed := tab.Value("Message"); typed != "Welcome, @Bo Lindqvist " {
		t.Errorf("the mention became %q", typed)
	}
	tab.Enter().See("Welcome, @Bo Lindqvist")
	bo.Browser.MustTool("list_rooms", nil).Is("rooms.0.mentioned", true)
	bo.Browser.Do("POST", "/api"+chat+"/messages", apitest.M{"text": "Thanks, @Ana. <script>alert(1)</script>"}).Want(201)
	tab.See("Thanks, @Ana. <script>").Check("room-chat")

	id := bo.Browser.MustTool("create_room", apitest.M{"title": "Bees"}).Str("roomId")
	tab.Go("/rooms").See("Planting")
	bo.Browser.MustTool("invite_to_room", apitest.M{"roomId": id, "userId": ana.ID})
	tab.See("Bo Lindqvist invites you").Check("room-list").Press("Join").See("Opened")
	bo.Browser.MustTool("remove_room_member", apitest.M{"roomId": id, "memberId": ana.ID})
	tab.See("There is no such room")
}
