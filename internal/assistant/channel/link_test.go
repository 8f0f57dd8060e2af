package channel_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"parley/internal/assistant/channel"
	"parley/internal/core/access"
	"parley/internal/core/fault"
)

func TestACodeLinksOneAddressOnce(t *testing.T) {
	each(t, true, parrot, func(t *testing.T, w world) {
		ana, bo := w.User("Ana"), w.User("Bo")
		w.want(w.text(anaPhone, "hello"), w.URL+"/settings/channels")
		w.want(w.text(anaPhone, "yes 1234"))

		replaced, old := code(ana), code(ana)
		w.want(w.text(anaPhone, "link "+replaced), "wrong, used or too old")
		w.Advance(channel.CodeLife)
		w.want(w.text(anaPhone, "link "+old), "wrong, used or too old")
		good := code(ana)
		w.want(w.text(anaPhone, " Link "+strings.ToLower(good)+"."), "Linked to Ana")
		w.want(w.text(boPhone, "link "+good), "wrong, used or too old")
		his := code(bo)
		w.want(w.text(anaPhone, "link "+his), "linked to an account already")

		// In one burst, since the limit runs on the real clock.
		for _, guess := range []string{"AAAAA2", "AAAAA3", "AAAAA4", "AAAAA5", "AAAAA6", his, his} {
			w.photon.Deliver(w.URL, w.photon.Text(strangerPhone, "link "+guess))
		}
		w.want(w.phone(strangerPhone), "wrong", "wrong", "wrong", "wrong", "wrong", "Too many codes")
		w.want(w.text("bo@example.org", "link "+his), "Linked to Bo")
		w.wantCalls(0)

		for _, text := range []string{"link %s", "is %s my code?"} {
			public := code(bo)
			w.want(texts(w.write(channel.Incoming{From: "Bo", Place: "general", Shared: true, Text: fmt.Sprintf(text, public)})), "no longer works")
			w.want(texts(w.write(channel.Incoming{From: "Eve", Text: "link " + public})), "wrong, used or too old")
		}

		path := linkPath(ana)
		for _, action := range []string{"/unlink", "/mute"} {
			bo.Browser.Do("POST", path+action, url.Values{}).Want(404)
		}
		for _, who := range []access.Actor{access.AgentOf(ana.ID), {ID: ana.ID, Kind: access.KindPerson, Person: ana.ID, Via: access.Channel}} {
			if _, err := w.Channels.NewCode(t.Context(), who); !fault.Is(err, fault.Forbidden) {
				t.Errorf("%+v made a code: %v", who, err)
			}
		}
		w.want(w.text(anaPhone, "link those"), "Re: ")
		w.want(w.text(anaPhone, "Unlink"), "Unlinked")
		w.linkPhone(bo, anaPhone)
		w.want(w.text(anaPhone, "who am I"), "Re: ")
		if w.model.Prompts()[1].Contains("link those") {
			t.Error("the number's new account has the old one's thread")
		}
	})
}

func TestTheInternalAPITakesOnlyItsSecret(t *testing.T) {
	each(t, true, nil, func(t *testing.T, w world) {
		ana := w.User("Ana")
		w.linkPhone(ana, anaPhone)
		runtime := w.Nobody.With("Authorization", "Bearer "+secret)
		const member = "/api/internal/slack/link/member?teamId=T1&userId=U1"
		for _, route := range []string{"GET /api/internal/profile", "GET /api/internal/phone/link", "GET " + member, "POST /api/internal/slack/link/consume"} {
			method, path, _ := strings.Cut(route, " ")
			w.Nobody.Do(method, path, nil).Want(401)
			ana.CLI.Do(method, path, nil).Want(401)
			w.Nobody.With("Authorization", "Bearer "+secret+"x").Do(method, path, nil).Want(401)
		}
		runtime.Do("GET", "/api/auth/me", nil).Want(401)
		runtime.Do("GET", "/api/internal/profile?userId="+ana.ID, nil).Want(200).Is("profile.name", "Ana").Is("profile.phoneNumber", anaPhone)
		runtime.Do("GET", "/api/internal/profile?userId=nobody", nil).Want(404)
		runtime.Do("GET", "/api/internal/profile", nil).Want(400)
		runtime.Do("GET", "/api/internal/phone/link?phoneNumber="+url.QueryEscape("+1 (555) 010-0001"), nil).Is("link.appUserId", ana.ID)
		runtime.Do("GET", member, nil).Want(200).Is("link", nil)

		consume := func(user, code string) M { return M{"code": code, "slackTeamId": "T1", "slackUserId": user} }
		good := code(ana)
		runtime.Do("POST", "/api/internal/slack/link/consume", consume("U1", good)).Is("ok", true).Is("appUserId", ana.ID)
		runtime.Do("POST", "/api/internal/slack/link/consume", consume("U2", good)).Is("ok", false).Is("reason", "invalid")
		runtime.Do("GET", member, nil).Is("link.appUserId", ana.ID)

		// Many senders, who each guess once, meet the server's limit.
		for i := 0; runtime.Do("POST", "/api/internal/slack/link/consume", consume(fmt.Sprint("V", i), "AAAAA2")).Status != 429; i++ {
			if i > 200 {
				t.Fatal("guesses are not limited overall")
			}
		}
	})
}
