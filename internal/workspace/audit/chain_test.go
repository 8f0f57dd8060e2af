package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestAChainShowsEachReaderWhatTheyMayReadNow(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, admin := s.User("Ana"), s.User("Bo"), s.Admin("Root")
		made := ana.Agent.MustTool("create_document", M{"title": "Diary", "markdown": "# Monday\n\nA quokka."})
		diary := M{"chainId": made.Str("chainId")}
		read := ana.Agent.MustTool("read_chain", diary).Is("verified", true).Is("events.0.type", "document.created").Is("events.0.actor.id", ana.AgentID)
		read.Is("events.2.text", "Monday\n\nA quokka.").Is("events.2.parentId", read.Str("events.0.id")).Is("events.2.about.title", "Diary")
		for _, stranger := range []*apitest.Client{bo.Browser, bo.Agent, admin.Browser, ana.NewAgent(apitest.AgentSpec{Actions: access.Networks})} {
			want(t, stranger.Do("GET", "/api/chains/"+made.Str("chainId"), nil).Want(404).Text, stranger.Do("GET", "/api/chains/none", nil).Text)
		}
		ana.Browser.MustTool("delete_document", M{"documentId": made.Str("documentId")})
		admin.Browser.Tool("read_chain", diary).Refused("no such chain")
		want(t, column(ana.Browser.MustTool("read_chain", diary), "events", "sentence"), read.Str("events.0.actor.name")+" made a document.")

		shared, private := open(ana, M{"title": "Garden"}), open(ana, M{"title": "Surprise", "private": true})
		admit(ana, shared, bo)
		var cause bus.Cause
		for _, post := range [][3]string{{ana.ID, shared, "one"}, {ana.ID, private, "marimba"}, {bo.ID, shared, "two"}, {ana.ID, shared, "three"}} {
			s.Write(func(tx *store.Tx) (err error) {
				_, cause, err = s.Rooms.Post(bus.Because(t.Context(), cause), tx, access.Person(post[0]), post[1], post[2])
				return err
			})
		}
		chain := M{"chainId": cause.ChainID}
		want(t, column(ana.Browser.MustTool("read_chain", chain), "events", "text"), "one | marimba | two | three")
		want(t, column(admin.Browser.MustTool("read_chain", chain), "events", "text"), "one | two | three")
		first := bo.Agent.MustTool("read_chain", M{"chainId": cause.ChainID, "limit": 2}).Is("events.1.sentence", "Bo wrote in “Garden”.").Is("events.1.parentId", nil)
		lacks(t, first, private, "Surprise", "marimba")
		bo.Agent.MustTool("read_chain", M{"chainId": cause.ChainID, "after": first.Str("next")}).
			Is("events.0.text", "three").Is("events.0.parentId", first.Str("next")).Is("events.1", nil).Is("next", nil)
		hidden := ana.Browser.MustTool("read_chain", chain).Str("events.1.id")
		bo.Agent.Tool("read_chain", M{"chainId": cause.ChainID, "after": hidden}).Refused("no such event")

		staff, err := s.Gate.Call(t.Context(), access.Staff("audit", shared), "read_chain", chain)
		if told := fmt.Sprint(staff); err != nil || !strings.Contains(told, "three") || strings.Contains(told, "marimba") {
			t.Errorf("a room's agent reads %s: %v", told, err)
		}
		ana.Browser.MustTool("remove_room_member", M{"roomId": shared, "memberId": bo.ID})
		lacks(t, bo.Browser.MustTool("read_chain", chain).Is("events.0.sentence", "Bo wrote in a room.").Is("events.1", nil), "Garden", shared)

		before, _ := verify(s)
		bo.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		if after, harms := verify(s); harms != "" || after.Erased != before.Erased+1 {
			t.Errorf("erasure left %+v, from %+v: %s", after, before, harms)
		}
		ana.Browser.MustTool("read_chain", chain).Is("verified", true).Is("events.2.erased", true).Is("events.2.text", nil).Is("events.2.actor.name", "Someone who has left")

		tamper(s, `UPDATE messages SET parts = replace(parts, 'three', 'four')`)
		ana.Browser.MustTool("read_chain", chain).Is("verified", false).Is("events.3.altered", true).Is("events.0.altered", nil)
		_, harms := verify(s)
		want(t, harms, "reworded")
		tamper(s, `UPDATE events SET created_at = 0 WHERE id = '`+hidden+`'`)
		admin.Browser.MustTool("read_chain", M{"chainId": cause.ChainID, "limit": 2}).Is("verified", false)
	})
}
