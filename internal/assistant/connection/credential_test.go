package connection_test

import (
	"context"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/internal/adapter/toolserver/toolservertest"
	"parley/internal/app"
	"parley/internal/assistant/connection"
	"parley/internal/core/store"
	"parley/internal/core/vault"
	"parley/internal/surface/api/apitest"
)

func TestACredentialIsNeverShown(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		const telltale = "0123456789"
		ana, remote := join(s, "ana"), toolservertest.Start(t, Modes{Token: token})
		encoded := base64.StdEncoding.EncodeToString([]byte("Bearer " + token))
		echo := strings.Join([]string{token, url.QueryEscape(token), encoded, token[:9] + "\x00" + token[9:]}, " ")
		for name, handler := range map[string]func(*mcp.CallToolRequest) (*mcp.CallToolResult, error){
			"result": func(*mcp.CallToolRequest) (*mcp.CallToolResult, error) { return toolservertest.Text(echo), nil },
			"error":  func(*mcp.CallToolRequest) (*mcp.CallToolResult, error) { return nil, errors.New(echo) },
			"failure": func(*mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{IsError: true, Content: toolservertest.Text(echo).Content}, nil
			},
			"structured": func(*mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{StructuredContent: M{"token": token}}, nil
			},
			token: nil,
		} {
			remote.Tool(name, "<img src=x> "+echo, true, handler)
		}
		id := ana.connect("Tracker", remote.URL+"?key="+telltale, token)
		shown := []string{ana.Browser.Do("GET", connection.Path+"/"+id, nil).Want(200).Text, ana.Browser.Do("GET", "/settings/export", nil).Want(200).Text, ana.Browser.Do("GET", "/api/tools", nil).Text}
		for _, name := range []string{"result", "error", "failure", "structured"} {
			shown = append(shown, ana.Browser.Tool("tracker__"+name, nil).Text)
		}
		for _, text := range shown {
			if !strings.Contains(text, "[redacted]") || strings.Contains(text, telltale) || strings.Contains(text, encoded[16:40]) {
				t.Errorf("the token is not taken out of %s", text)
			}
		}
		if strings.Contains(shown[0], "<img src=x") {
			t.Error("a description became markup")
		}

		// What is stored opens only with this key, and in this row.
		var sealed string
		must(t, s.DB().Read().QueryRowContext(t.Context(), "SELECT sealed FROM connections").Scan(&sealed))
		if raw, _ := base64.RawStdEncoding.DecodeString(sealed); len(raw) == 0 || strings.Contains(sealed+string(raw), telltale) {
			t.Errorf("the credential is stored as %q", sealed)
		}
		bo, open := join(s, "bo"), toolservertest.Start(t, Modes{})
		bo.connect("Tracker", remote.URL+"?key="+telltale, token)
		s.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), "UPDATE connections SET sealed = $1", sealed)
			return err
		})
		bo.refused("tracker__list_issues", "Reconnect Tracker")

		ana.connect("Open", open.URL, "")
		s.Connections.Vault = vault.Vault{Key: key + "?"}
		ana.refused("tracker__list_issues", "Reconnect Tracker")
		ana.wantState(id, connection.Broken)
		ana.mustCall("open__list_issues")
		ana.Browser.Do("GET", "/settings/export", nil).Want(200)
		s.Restart()
		ana.mustCall("tracker__list_issues")

		remote.Set(func(m *Modes) { m.Token = "the-next-token" })
		ana.refused("tracker__list_issues", "Reconnect Tracker")
		says(t, ana.post(id, "reconnect", url.Values{"token": {token}}), "refused that token")
		ana.wantState(id, connection.Broken)
		ana.post(id, "reconnect", url.Values{"token": {"the-next-token"}}).Want(303)
		ana.mustCall("tracker__list_issues")

		ana.Browser.Do("POST", "/settings/delete", url.Values{"password": {apitest.Password}}).Want(303)
		var left int
		if err := s.DB().Read().QueryRowContext(t.Context(), "SELECT COUNT(*) FROM connections WHERE person_id = $1", ana.ID).Scan(&left); err != nil || left != 0 {
			t.Errorf("%d connections outlive their account: %v", left, err)
		}
	})
}

func TestWithoutAKeyOnlySQLiteMakesOne(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, remote := join(s, "ana"), toolservertest.Start(t, Modes{Token: token, OAuth: true})
		ana.connect("Open", toolservertest.Start(t, Modes{}).URL, "")
		if s.DB().Postgres() {
			says(t, ana.try("Tracker", remote.URL, token), "--secret-key")
			says(t, ana.try("Tracker", remote.URL, ""), "--secret-key")
			return
		}
		ana.connect("Tracker", remote.URL, token)
		s.Restart()
		ana.mustCall("tracker__list_issues")
		file := filepath.Join(s.Store.Dir, vault.File)
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("the key's file is %v: %v", info, err)
		}
		must(t, os.Remove(file))
		ana.refused("tracker__list_issues", "Reconnect Tracker")
	}, options("")...)
}

func TestABadServerIsRefusedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	// Names resolve to a private address, and only loopback is ever dialled.
	guarded := apitest.Configure(func(c *app.Config) {
		c.Fetch.Resolve = func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("10.0.0.7")}, nil
		}
		c.Fetch.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				t.Errorf("the guard let %s through", address)
				return nil, net.ErrClosed
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}
	})
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, append(options(key), guarded)...)
	ana, other := join(s, "ana"), toolservertest.Start(t, Modes{})
	for why, given := range map[string][3]string{
		"Give the connection a name": {" ", other.URL},
		"must be like":               {"A", "file:///etc/hosts"},
		"name and password":          {"A", "https://me:secret@wiki.test/mcp"},
		"no spaces":                  {"A", other.URL, "two\nlines of it"},
		"only over https":            {"A", "http://wiki.test/mcp", token},
		"not on the public internet": {"A", "https://wiki.test/mcp", token},
	} {
		says(t, ana.try(given[0], given[1], given[2]), why)
	}
	answer := func(handler http.Handler) Modes {
		return Modes{Token: token, Intercept: func(w http.ResponseWriter, r *http.Request) bool { handler.ServeHTTP(w, r); return true }}
	}
	for why, modes := range map[string]Modes{
		"redirects to another host":  answer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect)),
		"404 Not Found":              answer(http.NotFoundHandler()),
		"is not MCP":                 answer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) })),
		"refused that token":         {Token: "another"},
		"offers no sign-in":          {Token: "another"},
		"does not match issuer":      {OAuth: true, Metadata: M{"issuer": other.Issuer}},
		"S256":                       {OAuth: true, Metadata: M{"code_challenge_methods_supported": []string{"plain"}}},
		"does not register":          {OAuth: true, Metadata: M{"registration_endpoint": ""}},
		"cannot be used":             {OAuth: true, Metadata: M{"authorization_endpoint": "javascript:alert(1)"}},
		"to a different server":      {OAuth: true, Resource: M{"resource": other.URL}},
		"not on the public internet": {OAuth: true, Resource: M{"authorization_servers": []string{"https://login.test"}}},
	} {
		given := token
		if modes.OAuth || why == "offers no sign-in" {
			given = ""
		}
		says(t, ana.try("A", toolservertest.Start(t, modes).URL, given), why)
	}
	wantCount(t, other, "request", 0)
	if page := ana.Browser.Do("GET", connection.Path, nil).Text; !strings.Contains(page, "Nothing connected yet") {
		t.Errorf("something was stored: %s", page)
	}
}
