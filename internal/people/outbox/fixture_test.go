package outbox_test

import (
	"net/url"
	"strings"
	"testing"

	"parley/internal/adapter/mail/mailtest"
	"parley/internal/core/access"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

const ana, bo, cy = "ana@example.org", "bo@example.org", "cy@example.org"

// club is a network and its owner, on a server that sends mail.
type club struct {
	*apitest.Server
	owner    *apitest.User
	id, path string
}

func newClub(s *apitest.Server, owner, title string) club {
	c := club{Server: s, owner: s.User(owner)}
	c.id = c.owner.Browser.MustTool("create_network", M{"title": title}).Str("networkId")
	c.path = "/api/networks/" + c.id
	return c
}

func inClub(t *testing.T, test func(t *testing.T, c club), options ...apitest.Option) {
	t.Helper()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { test(t, newClub(s, "Olga", "Potters")) },
		append([]apitest.Option{apitest.NoEncoder, apitest.Mail}, options...)...)
}

// do is a request of the owner's that must succeed, and the jobs that follow.
func (c club) do(method, path string, body any) *apitest.Reply {
	c.T.Helper()
	reply := c.owner.CLI.Do(method, c.path+path, body)
	if reply.Status != 201 {
		reply.Want(200)
	}
	c.Drain()
	return reply
}

func (c club) invite(email string) *apitest.Reply {
	c.T.Helper()
	return c.do("POST", "/members/invite", M{"email": email})
}

// town is the operator's roster, in which Ana seeks what Bo offers. An admin runs it.
func town(s *apitest.Server) club {
	community, err := s.Enrolment.Enrol(s.T.Context(), access.System, "Town", 3, []roster.Person{
		{Name: "Ana", Email: ana, LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
		{Name: "Bo Quill", Email: bo, Offering: []roster.Answer{{Text: "I am a plumber"}}},
		{Name: "Cy", Email: cy, Offering: []roster.Answer{{Text: "I give piano lessons"}}},
	})
	if err != nil {
		s.T.Fatal(err)
	}
	s.Drain()
	return club{s, s.Admin("Root"), community.ID, "/api/networks/" + community.ID}
}

// follow sets a password with a mail's link, and returns the session.
func follow(s *apitest.Server, path string) *apitest.Client {
	s.T.Helper()
	token := path[strings.LastIndexByte(path, '/')+1:]
	return s.Session(s.Nobody.Do("POST", "/api/auth/reset-password", M{"token": token, "password": "a new password"}).Want(200).Str("token"))
}

func gone(s *apitest.Server, path string) {
	s.T.Helper()
	s.Nobody.Do("POST", path, url.Values{"password": {"another password"}}).Want(410)
}

func forget(s *apitest.Server, email string) *apitest.Reply {
	s.T.Helper()
	reply := s.Nobody.Do("POST", "/api/auth/forgot-password", M{"email": email}).Want(200)
	s.Drain()
	return reply
}

func says(t *testing.T, mail mailtest.Mail, text string, want bool) {
	t.Helper()
	if strings.Contains(mail.String(), text) != want {
		t.Errorf("holding %q should be %t:\n%s", text, want, mail)
	}
}
