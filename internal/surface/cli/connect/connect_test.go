package connect_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/cli/connect"
)

// machine is a home folder with no host installed. The real hosts are tried in peers/test_connect.py.
type machine struct {
	*apitest.Server
	ana  *apitest.User
	home string
	// asked counts the visits to the browser.
	asked int
}

func newMachine(t *testing.T) *machine {
	m := &machine{Server: apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder), home: t.TempDir()}
	m.ana = m.User("Ana")
	for name, value := range map[string]string{
		"HOME": m.home, "XDG_CONFIG_HOME": m.home, "HERMES_HOME": m.home, "CLAUDE_CONFIG_DIR": m.home, "PATH": m.home, "PARLEY_URL": "",
	} {
		t.Setenv(name, value)
	}
	return m
}

// Write is the person, who follows any link that is printed and presses Connect.
func (m *machine) Write(printed []byte) (int, error) {
	if link := regexp.MustCompile(`/agents/connect\?\S+`).Find(printed); link != nil {
		m.asked++
		form := url.Values{"name": {"Mine"}, "may": {"manage:intents"}, "autonomy": {"AutoWithinPolicy"}}
		if regexp.MustCompile(`name="relay"[^>]*checked`).MatchString(m.ana.Browser.Do("GET", string(link), nil).Want(200).Text) {
			form.Set("relay", "on")
		}
		reply, err := http.Get(m.ana.Browser.Do("POST", string(link), form).Want(303).Header.Get("Location"))
		m.must(err)
		m.must(reply.Body.Close())
	}
	return len(printed), nil
}

func (m *machine) must(err error) {
	m.T.Helper()
	if err != nil {
		m.T.Fatal(err)
	}
}

func (m *machine) run(r connect.Request) error {
	var printed bytes.Buffer
	r.NoBrowser, r.Out, r.Progress = true, &printed, io.MultiWriter(&printed, m)
	err := r.Run(m.T.Context())
	if strings.Contains(printed.String(), "parley_agent_") {
		m.T.Errorf("a key is printed: %s", &printed)
	}
	return err
}

func (m *machine) undo() error {
	return connect.Request{Host: "hermes", Out: io.Discard, Progress: io.Discard}.Undo(m.T.Context())
}

func (m *machine) read(name string) string {
	content, err := os.ReadFile(filepath.Join(m.home, name))
	m.must(err)
	return string(content)
}

func (m *machine) put(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(filepath.Join(m.home, name)), 0o755))
	m.must(os.WriteFile(filepath.Join(m.home, name), []byte(content), 0o644))
}

func (m *machine) key() *apitest.Client {
	return m.Client(regexp.MustCompile(`parley_agent_\w+`).FindString(m.read(".env")))
}

func pasting(key string) func() (string, error) { return func() (string, error) { return key, nil } }

func TestConnectingAgainKeepsTheAgentAndUpgradesThePlugin(t *testing.T) {
	m := newMachine(t)
	m.must(m.run(connect.Request{Host: "hermes", URL: m.URL}))
	first, manifest := m.key(), m.read("plugins/index-network/plugin.yaml")
	id := first.Do("GET", "/api/agents/me", nil).Want(200).Is("agent.relaysDecisions", false).Is("agent.permissions.0.actions.0", "manage:intents").Str("agent.id")

	m.put("plugins/index-network/plugin.yaml", "older")
	m.put("plugins/index-network/dropped/old.py", "")
	m.must(m.run(connect.Request{Host: "hermes"}))
	if _, err := os.Stat(m.home + "/plugins/index-network/dropped"); err == nil || m.asked != 1 || m.key().Secret != first.Secret || m.read("plugins/index-network/plugin.yaml") != manifest {
		t.Errorf("the second run asked %d times, and left %s", m.asked-1, m.read(".env"))
	}

	m.must(m.run(connect.Request{Host: "hermes", Relay: true}))
	m.key().Do("GET", "/api/agents/me", nil).Is("agent.id", id).Is("agent.relaysDecisions", true)
	first.Do("GET", "/api/agents/me", nil).Want(401)

	m.ana.Browser.Do("PATCH", "/api/agents/"+id, apitest.M{"status": "inactive"}).Want(200)
	m.must(m.run(connect.Request{Host: "hermes"}))
	m.key().Do("GET", "/api/agents/me", nil).Is("agent.id", id).Is("agent.relaysDecisions", true)

	m.ana.Browser.Do("DELETE", "/api/agents/"+id, nil).Want(200)
	m.must(m.run(connect.Request{Host: "hermes"}))
	m.key().Do("GET", "/api/agents/me", nil).Want(200)

	// What the plugin's schedule.py writes goes with it.
	m.put("scripts/index-negotiator.py", "")
	m.put(".index-negotiator.json", "")
	m.must(m.undo())
	for _, pattern := range []string{"*index-*", "*/index-*"} {
		if left, _ := filepath.Glob(filepath.Join(m.home, pattern)); len(left) > 0 {
			t.Errorf("--undo left %v", left)
		}
	}
}

func TestThePageGivesAKeyOnlyToLoopbackAndOnlyForOwnAgents(t *testing.T) {
	m := newMachine(t)
	bo := m.User("Bo")
	post := func(change url.Values) *apitest.Reply {
		query := url.Values{"host": {"claude"}, "state": {"s"}, "callback": {"http://127.0.0.1:9/callback"}}
		maps.Copy(query, change)
		return m.ana.Browser.Do("POST", "/agents/connect?"+query.Encode(), url.Values{"name": {"Mine"}, "relay": {"on"}})
	}
	post(url.Values{"callback": {"http://evil.example:9/callback"}}).Want(400)
	post(url.Values{"host": {"other"}}).Want(400)
	back, err := url.Parse(post(url.Values{"agent": {bo.Agent.AgentID}}).Want(303).Header.Get("Location"))
	m.must(err)
	m.Client(back.Query().Get("api_key")).Do("GET", "/api/agents/me", nil).Is("agent.ownerId", m.ana.ID).Is("agent.relaysDecisions", false)

	relaying := m.ana.NewAgent(apitest.AgentSpec{Relays: true})
	for id, shown := range map[string]bool{relaying.AgentID: true, m.ana.AgentID: false} {
		page := m.ana.Browser.Do("GET", "/agents/connect?host=claude&relay=1&state=s&callback=http://127.0.0.1:9/callback&agent="+id, nil).Want(200)
		if strings.Contains(page.Text, `name="relay"`) != shown {
			t.Errorf("the page should speak of relaying: %v", shown)
		}
	}
}

func TestTheUsersEnvFileComesBackAsItWas(t *testing.T) {
	m := newMachine(t)
	const theirs = "A=1\nexport INDEX_API_KEY = 'old' # theirs\nPEM=\"x\nINDEX_API_URL=inside\n\"\nINDEX_MCP_URL=\"two\nlines\"\nZ=é"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(theirs)
	m.must(os.Symlink("kept/env", m.home+"/.env"))
	for name, before := range map[string]string{
		"plain": theirs, "crlf": strings.ReplaceAll(theirs+"\n", "\n", "\r\n"), "bom": "\ufeff" + theirs, "latin-1": theirs + "\xe9", "utf-16": wide,
	} {
		m.put("kept/env", before)
		for range 2 {
			m.must(m.run(connect.Request{Host: "hermes", URL: m.URL, Paste: pasting(m.ana.Agent.Secret)}))
		}
		after := strings.ReplaceAll(m.read("kept/env"), "\x00", "")
		live := regexp.MustCompile(`(?m)^(?:export )?INDEX_[^\r\n]*`).FindAllString(after, -1)
		want := "INDEX_API_KEY=" + m.ana.Agent.Secret + " INDEX_API_URL=" + m.URL + "/api INDEX_MCP_URL=" + m.URL + "/mcp INDEX_APP_BASE_URL=" + m.URL + " INDEX_API_URL=inside"
		if strings.Join(live, " ") != want || name == "crlf" && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("%s became %q", name, after)
		}
		if info, err := os.Stat(m.home + "/.env"); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: others may read the key: %v", name, err)
		}
		m.must(m.undo())
		if after := m.read("kept/env"); after != before {
			t.Errorf("%s came back as %q", name, after)
		}
	}

	// They add a line of their own, and later remove the plugin with Hermes's command.
	const added = "INDEX_APP_BASE_URL=https://mine.example\n"
	m.put("kept/env", theirs+"\n")
	for _, line := range []string{added, ""} {
		m.must(m.run(connect.Request{Host: "hermes", URL: m.URL, Paste: pasting(m.ana.Agent.Secret)}))
		m.put("kept/env", m.read("kept/env")+line)
	}
	m.must(os.RemoveAll(m.home + "/plugins/index-network"))
	m.must(m.undo())
	if after := m.read("kept/env"); after != theirs+"\n"+added {
		t.Errorf("it came back as %q", after)
	}
}

func TestARefusalNamesItsCauseAndWritesNothing(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct {
		connect.Request
		want string
	}{
		{connect.Request{Host: "emacs"}, "hermes, claude, codex"},
		{connect.Request{Host: "claude"}, "name your server"},
		{connect.Request{Host: "claude", URL: m.URL, Schedule: true}, "for hermes alone"},
		{connect.Request{Host: "hermes", URL: m.URL, Paste: pasting("parley_agent_wrong")}, "/agents/new"},
		{connect.Request{Host: "hermes", URL: m.URL, Paste: pasting(m.ana.CLI.Secret)}, "not the key of an active agent"},
		{connect.Request{Host: "hermes", URL: m.URL, Paste: pasting(m.ana.Agent.Secret + "\nX=1")}, "not the key of an active agent"},
	} {
		if err := m.run(c.Request); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	if written, _ := os.ReadDir(m.home); len(written) > 0 {
		t.Errorf("%v was written", written)
	}

	m.put("plugins/index-network/plugin.yaml", "theirs")
	for _, err := range []error{m.run(connect.Request{Host: "hermes", URL: m.URL}), m.undo()} {
		if err == nil || !strings.Contains(err.Error(), "left as it is") || m.asked > 0 || m.read("plugins/index-network/plugin.yaml") != "theirs" {
			t.Errorf("someone else's plugin: %v", err)
		}
	}
}
