package connection_test

import (
	"html"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"parley/internal/adapter/toolserver/toolservertest"
	"parley/internal/app"
	"parley/internal/assistant/connection"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/surface/api/apitest"
)

type (
	M     = apitest.M
	Modes = toolservertest.Modes
)

const key, token = "a key of at least thirty-two characters", "tok/en+of&the=person~0123456789"

func options(secretKey string) []apitest.Option {
	return []apitest.Option{apitest.NoEncoder, apitest.Configure(func(c *app.Config) {
		c.Fetch, c.Connection = toolservertest.Loopback(), app.ConnectionConfig{SecretKey: secretKey, LinearURL: "http://127.0.0.1/", GitHubURL: "http://127.0.0.1/"}
	})}
}

func each(t *testing.T, test func(*testing.T, *apitest.Server)) {
	t.Parallel()
	apitest.Each(t, test, options(key)...)
}

// person is a user at the pages of their connections.
type person struct {
	*apitest.User
	s *apitest.Server
}

func join(s *apitest.Server, name string) person { return person{s.User(name), s} }

func (p person) try(name, address, token string) *apitest.Reply {
	return p.Browser.Do("POST", connection.Path, url.Values{"name": {name}, "url": {address}, "token": {token}})
}

func (p person) connect(name, address, token string) (id string) {
	p.s.T.Helper()
	return path.Base(p.try(name, address, token).Want(303).Header.Get("Location"))
}

func (p person) post(id, action string, form url.Values) *apitest.Reply {
	if form == nil {
		form = url.Values{}
	}
	return p.Browser.Do("POST", connection.Path+"/"+id+"/"+action, form)
}

func (p person) get(id string) connection.Connection {
	p.s.T.Helper()
	c, err := p.s.Connections.Get(p.s.T.Context(), access.Person(p.ID), id)
	must(p.s.T, err)
	return c
}

func (p person) wantState(id, want string) {
	p.s.T.Helper()
	if got := p.get(id).State; got != want {
		p.s.T.Fatalf("the connection is %s, want %s", got, want)
	}
}

func (p person) choose(id, tool, mode string) {
	p.s.T.Helper()
	for _, t := range p.get(id).Tools {
		if t.Name == tool {
			p.post(id, "tools", url.Values{"mode-" + t.Digest: {mode}}).Want(303)
			return
		}
	}
	p.s.T.Fatalf("there is no tool %s", tool)
}

// call is the built-in agent's.
func (p person) call(name string, arguments M) (string, error) {
	out, err := p.s.Gate.Call(p.s.T.Context(), access.AgentOf(p.ID), name, arguments)
	result, _ := out.(connection.Result)
	return result.Text, err
}

func (p person) mustCall(name string) string {
	p.s.T.Helper()
	text, err := p.call(name, nil)
	must(p.s.T, err)
	return text
}

func (p person) refused(name, why string) {
	p.s.T.Helper()
	if _, err := p.call(name, nil); err == nil || !strings.Contains(err.Error(), why) {
		p.s.T.Fatalf("%s gave the error %v, want one with %q", name, err, why)
	}
}

// ask returns the approval that a call waits for.
func (p person) ask(name string, arguments M) string {
	p.s.T.Helper()
	_, err := p.call(name, arguments)
	refusal, ok := err.(*fault.Error) //nolint:errorlint // the gate returns it bare
	if !ok || refusal.Extra["approval"] == nil {
		p.s.T.Fatalf("%s did not ask: %v", name, err)
	}
	return refusal.Extra["approval"].(M)["interactionId"].(string)
}

func (p person) approve(id string) *apitest.Reply {
	return p.Browser.Do("POST", "/api/approvals/"+id+"/approve", nil)
}

func (p person) remoteTools() map[string]*skill.Skill {
	p.s.T.Helper()
	all, err := p.s.Gate.Tools(p.s.T.Context(), access.AgentOf(p.ID))
	must(p.s.T, err)
	remote := map[string]*skill.Skill{}
	for _, s := range all {
		if s.Remote {
			remote[s.Name] = s
		}
	}
	return remote
}

// consent follows the link to the provider, and returns what that sends the person back with.
func (p person) consent(id string) url.Values {
	t := p.s.T
	t.Helper()
	address, err := p.s.Connections.SignInURL(t.Context(), access.Person(p.ID), id)
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	reply, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	must(t, reply.Body.Close())
	back, err := reply.Location()
	must(t, err)
	return back.Query()
}

func (p person) comeBack(answer url.Values) *apitest.Reply {
	return p.Browser.Do("GET", connection.CallbackPath+"?"+answer.Encode(), nil)
}

func (p person) signIn(name string, remote *toolservertest.Server) (id string) {
	p.s.T.Helper()
	id = p.connect(name, remote.URL, "")
	p.wantState(id, connection.Waiting)
	notice(p.s.T, p.comeBack(p.consent(id)), "Connected")
	return id
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, reply *apitest.Reply, text string) {
	t.Helper()
	if reply.Status < 400 || reply.Status >= 500 || !strings.Contains(html.UnescapeString(reply.Text), text) {
		t.Errorf("got %d, want a refusal with %q: %s", reply.Status, text, reply.Text)
	}
}

func notice(t *testing.T, reply *apitest.Reply, text string) {
	t.Helper()
	if got, _ := url.QueryUnescape(reply.Want(303).Header.Get("Set-Cookie")); !strings.Contains(got, text) {
		t.Fatalf("the notice is %q, want %q", got, text)
	}
}

func wantCount(t *testing.T, remote *toolservertest.Server, what string, want int) {
	t.Helper()
	if got := remote.Count(what); got != want {
		t.Fatalf("the server saw %s %d times, want %d", what, got, want)
	}
}
