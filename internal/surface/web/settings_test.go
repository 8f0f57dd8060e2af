package web_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func settingsPicture(t *testing.T) []byte {
	picture := image.NewRGBA(image.Rect(0, 0, 90, 60))
	for i := range 90 * 60 {
		picture.Set(i%90, i/90, color.RGBA{230, uint8(60 + i%90*2), uint8(i / 30), 255})
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func settingsNetwork(owner *apitest.User, members ...*apitest.User) string {
	id := owner.Browser.MustTool("create_network", apitest.M{"title": "Lisbon Makers", "joinPolicy": "anyone"}).Str("networkId")
	for _, member := range members {
		member.Browser.MustTool("create_network_membership", apitest.M{"networkId": id})
	}
	return id
}

func TestAProfileShowsFellowMembersOnlyWhatTheyMaySee(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, cy := s.User("Ana"), s.User("Bo"), s.User("Cy")
		own, page := ana.Browser, "/u/"+ana.ID
		shared, other := settingsNetwork(ana, bo), settingsNetwork(ana)
		own.MustTool("create_intent", apitest.M{"description": "Looking for marimba lessons", "networkId": shared})
		own.MustTool("create_intent", apitest.M{"description": "I need a vet for my quokka", "networkId": shared, "incognito": true})
		own.MustTool("create_intent", apitest.M{"description": "I can repair bicycles", "networkId": other})
		form := url.Values{"_page": {"/settings"}, "name": {" "}, "bio": {"Potter " + agentsHostile}, "place": {"Lisbon"}, "organisation": {"Barro"}}
		agentsPage(t, own.Do("POST", "/settings/profile", form).Want(400), "Potter")
		form.Set("name", agentsHostile)
		own.Do("POST", "/settings/profile", form).Want(303)
		own.Do("POST", "/settings/facts", url.Values{"text": {"I teach the cello"}}).Want(303)
		for _, value := range []string{"https://ana.example/a?b", "code.example/ana", "@ana", "javascript:alert(1)//a.b/", "data:text/html,a", "//a.example", "https://bank.example@a.example"} {
			own.Do("POST", "/settings/links", url.Values{"label": {agentsHostile}, "value": {value}}).Want(303)
		}
		seen := bo.Browser.Do("GET", page, nil).Want(200)
		agentsPage(t, seen, "marimba", "Barro · Lisbon", "cello", `href="https://ana.example/a?b"`, `href="https://code.example/ana"`, "@ana",
			"/people/"+ana.ID+"/safety", "!quokka", "!bicycles", "!"+ana.Email, "!/chat/")
		if links := strings.Count(seen.Text, "nofollow"); links != 2 {
			t.Errorf("%d of the values are links, want 2", links)
		}
		agentsPage(t, own.Do("GET", page, nil), "marimba", "bicycles", "!quokka", "!Block or report")
		if hidden, missing := cy.Browser.Do("GET", page, nil).Want(404), cy.Browser.Do("GET", "/u/nobody", nil); strings.ReplaceAll(hidden.Text, ana.ID, "nobody") != missing.Text {
			t.Error("a hidden profile reads unlike a missing one")
		}

		remove := "/settings/facts/" + own.MustTool("read_premises", nil).Str("premises.0.id") + "/remove"
		bo.Browser.Do("POST", remove, url.Values{}).Want(404)
		own.Do("POST", remove, url.Values{}).Want(303)
		own.Do("POST", "/settings/links/remove", url.Values{"label": {agentsHostile}, "value": {"@ana"}}).Want(303)
		s.Write(func(tx *store.Tx) error { return s.Direct.Open(t.Context(), tx, access.Person(ana.ID), bo.ID, shared) })
		agentsPage(t, bo.Browser.Do("GET", page, nil), "!cello", "!@ana", "code.example", `href="/chat/`)
	}, apitest.NoEncoder)
}

func TestAnAvatarIsServedToMembersAndErasedWhenDoneWith(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		own := ana.Browser
		upload := func() string {
			own.Do("POST", "/settings/avatar", apitest.Upload{Field: "picture", Name: "me.png", Content: settingsPicture(t)}).Want(303)
			return own.Do("GET", "/api/auth/me", nil).Str("user.avatar")
		}
		stored := func(path string, want bool) {
			t.Helper()
			s.Sweep()
			_, err := s.Files.Get(t.Context(), path[1:])
			if status := bo.Browser.Do("GET", path, nil).Status; (err == nil) != want || (status == 200) != want {
				t.Errorf("want stored = %v; storage says %v, and the server %d", want, err, status)
			}
		}
		first := upload()
		served := bo.Browser.Do("GET", first, nil).Want(200)
		if served.Header.Get("Content-Type") != "image/jpeg" || !strings.HasPrefix(served.Header.Get("Cache-Control"), "private, max-age") {
			t.Errorf("it is served with %v", served.Header)
		}
		s.Nobody.Do("GET", first, nil).Want(303)
		bo.Browser.Do("GET", "/avatars/..%2Fparley.db", nil).Want(404)
		bo.CLI.Do("PATCH", "/api/auth/profile/update", apitest.M{"avatar": first}).Want(400)
		bad := apitest.Upload{Field: "picture", Name: "me.png", Content: []byte("<svg/>"), Values: url.Values{"_page": {"/settings"}}}
		agentsPage(t, own.Do("POST", "/settings/avatar", bad).Want(400), "not a PNG", first)
		own.Do("POST", "/settings/timezone", url.Values{"timezone": {"Asia/Tokyo"}}).Want(303)
		agentsPage(t, own.Do("GET", "/settings/export", nil), `"avatarJpeg": "/9j/`)
		const storage = "/api/storage/avatars"
		picture := apitest.Upload{Field: "avatar", Name: "me.png", Content: append(settingsPicture(t), make([]byte, s.Limits.RequestBytes)...)}
		unused := ana.CLI.Do("POST", storage, picture).Want(200).Str("avatarUrl")
		for _, body := range []any{bad, apitest.M{"avatar": "x"}, apitest.Upload{Field: "avatar", Name: "me.png", Content: bad.Content}} {
			ana.CLI.Do("POST", storage, body).Want(400)
		}
		picture.Content = settingsPicture(t)
		ana.Agent.Do("POST", storage, picture).Want(403)
		bos := bo.CLI.Do("POST", storage, picture).Want(200).Str("avatarUrl")
		bo.CLI.Do("PATCH", "/api/auth/profile/update", apitest.M{"avatar": bos}).Is("user.avatar", bos)
		s.Advance(2 * time.Hour)
		stored(unused, false)
		stored(bos, true)
		stored(first, true)

		second := upload()
		stored(first, false)
		own.Do("POST", "/settings/avatar/remove", url.Values{}).Want(303)
		ana.CLI.Do("PATCH", "/api/auth/profile/update", apitest.M{"avatar": second}).Want(400)
		stored(second, false)
		third := upload()
		own.Do("POST", "/settings/delete", url.Values{"password": {apitest.Password}}).Want(303)
		s.Restart()
		stored(third, false)
	}, apitest.NoEncoder)
}

func TestPasswordKeysAndDeletionInTheSettings(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		own := ana.Browser
		other := s.Session(s.Nobody.Do("POST", "/api/auth/sign-in", apitest.M{"email": ana.Email, "password": apitest.Password}).Str("token"))
		agentsPage(t, own.Do("GET", "/settings/account", nil).Want(200), "This browser", "Another browser", "America/New York", "!IANA")
		own.Do("POST", "/settings/timezone", url.Values{"timezone": {"Mars/Olympus"}}).Want(400)
		form := url.Values{"_page": {"/settings/account"}, "current": {"a wrong guess"}, "new": {" a new secret "}}
		agentsPage(t, own.Do("POST", "/settings/password", form).Want(403), "That is not your password.", "!a new secret", "!a wrong guess")
		form.Set("current", apitest.Password)
		own.Do("POST", "/settings/password", form).Want(303)
		other.Do("GET", "/api/auth/me", nil).Want(401)

		fresh := s.Client(agentsKey.FindString(own.Do("POST", "/settings/keys", url.Values{}).Want(200).Text))
		revoke := "/settings/keys/" + ana.CLI.KeyID + "/revoke"
		bo.Browser.Do("POST", revoke, url.Values{}).Want(404)
		own.Do("POST", revoke, url.Values{}).Want(303)
		ana.CLI.Do("GET", "/api/auth/me", nil).Want(401)
		own.Do("GET", "/settings/export", nil).Is("user.email", ana.Email)

		own.Do("POST", "/settings/delete", url.Values{"password": {apitest.Password}}).Want(403)
		fresh.Do("GET", "/api/auth/me", nil).Want(200)
		own.Do("POST", "/settings/delete", url.Values{"password": {" a new secret "}}).Want(303)
		fresh.Do("GET", "/api/auth/me", nil).Want(401)
	}, apitest.NoEncoder)
}

func TestKeepingAProfileAndAnAccountInABrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	club := settingsNetwork(ana, bo)
	for _, text := range []string{"Looking for a ceramics studio to share in Lisbon", "I can teach wheel throwing to beginners"} {
		ana.Browser.MustTool("create_intent", apitest.M{"description": text, "networkId": club})
	}
	s.Write(func(tx *store.Tx) error { return s.Direct.Open(t.Context(), tx, access.Person(ana.ID), bo.ID, club) })
	file := filepath.Join(t.TempDir(), "me.png")
	if err := os.WriteFile(file, settingsPicture(t), 0o600); err != nil {
		t.Fatal(err)
	}
	tab := webtest.Open(s, ana)
	if err := (proto.EmulationSetTimezoneOverride{TimezoneID: "Europe/Lisbon"}).Call(tab.Page); err != nil {
		t.Fatal(err)
	}
	tab.Go("/settings").Attach("Picture", file).Press("Upload").See("Your picture is saved.")
	tab.Until("the picture", `() => document.querySelector("main img.avatar").naturalWidth === 256`)
	tab.Fill("Bio", "Potter and former architect. I make tableware for restaurants.").Fill("Place", "Lisbon").Fill("Organisation", "Barro Studio").Enter().See("Saved.")
	tab.Fill("A fact about you", "I have fired a wood kiln for ten years").Enter().See("Added.")
	tab.Fill("Label", "Website").Fill("Address or handle", "https://barro.example").Enter().See("Website barro.example").Check("settings")
	webtest.Open(s, bo).Go("/u/" + ana.ID).See("wood kiln").See("Message").Check("profile")

	tab.Press("Account").See("like this browser").Check("settings-account").Press("Use Europe/Lisbon").See("Saved.").Miss("like this browser")
	if got := tab.Value("Time zone"); got != "Europe/Lisbon" {
		t.Errorf("the time zone is %q", got)
	}
	tab.Press("New key").See("parley_cli_").Check("settings-key").Press("Done").Press("Your data").See("Download my data").Check("settings-data")
	tab.Fill("Your password", apitest.Password).Enter().See("Your account is deleted.")
}
