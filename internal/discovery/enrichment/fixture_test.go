package enrichment_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"

	"parley/internal/adapter/fetch"
	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

func start(t *testing.T, options ...apitest.Option) *apitest.Server {
	t.Helper()
	t.Parallel()
	return apitest.Start(t, store.Config{Dir: t.TempDir()}, options...)
}

// internet is made up: whatever is dialled, one loopback server answers, so no packet leaves.
func internet(t *testing.T, handler http.HandlerFunc) apitest.Option {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return apitest.Configure(func(c *app.Config) {
		c.Fetch = fetch.Config{
			Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
				if host == "office.test" {
					return []netip.Addr{netip.MustParseAddr("10.0.0.5")}, nil
				}
				return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
			},
			Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
			},
		}
	})
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func file(name string, content []byte) apitest.Upload {
	return apitest.Upload{Field: "file", Name: name, Content: content}
}

func network(owner *apitest.User, title string, members ...*apitest.User) string {
	id := owner.Browser.MustTool("create_network", M{"title": title, "joinPolicy": "anyone"}).Str("networkId")
	for _, member := range members {
		member.Browser.MustTool("create_network_membership", M{"networkId": id})
	}
	return id
}

func state(u *apitest.User, text string) string {
	return u.Agent.MustTool("create_premise", M{"text": text}).Str("id")
}

// says checks that a text holds some words, and none of those that start with "!".
func says(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if bare, absent := strings.CutPrefix(word, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %q of %s", word, text)
		}
	}
}

// ended waits for a run, and reads it.
func ended(s *apitest.Server, u *apitest.User, begun *apitest.Reply) *apitest.Reply {
	s.T.Helper()
	s.Drain()
	return u.Agent.MustTool("get_enrichment_run", M{"profileRunId": begun.Str("profileRunId")})
}
