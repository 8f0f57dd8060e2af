// Package toolservertest runs an MCP server from the Go SDK, and a stand-in for its OAuth provider, on loopback.
package toolservertest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/internal/adapter/fetch"
)

// Modes say how a Server behaves. With the zero Modes it is stateless and wants no credential.
type Modes struct {
	// Sessions is read only at the start.
	Sessions bool
	Token    string
	OAuth    bool
	// Intercept sees each request to the server or its provider first, and reports whether it has answered.
	Intercept func(http.ResponseWriter, *http.Request) bool

	// ResourceAt is the well-known path of the server's own document, which the challenge then does not name.
	ResourceAt string
	// Resource and Metadata change the documents of the server and of its provider.
	Resource, Metadata map[string]any
	// OpenID serves the provider's document at OpenID Connect's path alone.
	OpenID bool
	// Secret makes every client confidential, and admits the client "app", which never registered.
	Secret string
	// KeepsRefreshToken leaves the refresh token out of a refresh's reply. Otherwise each is good once.
	KeepsRefreshToken bool
}

// Server has the tools list_issues, which only reads, and create_issue.
type Server struct {
	// URL is the MCP endpoint.
	URL, Issuer string
	MCP         *mcp.Server

	origin string
	mutex  sync.Mutex
	modes  Modes
	counts map[string]int
	grants
}

// Start runs a server until the test ends.
func Start(t *testing.T, modes Modes) *Server {
	s := &Server{modes: modes, counts: map[string]int{}, grants: newGrants()}
	s.MCP = mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, &mcp.ServerOptions{PageSize: 50})
	s.Tool("list_issues", "List the issues of your teams, newest first.", true, nil)
	s.Tool("create_issue", "Create an issue in one of your teams.", false, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.MCP },
		&mcp.StreamableHTTPOptions{Stateless: !modes.Sessions, JSONResponse: !modes.Sessions})
	s.origin = s.listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/mcp" {
			s.describe(w, r)
		} else if s.admits(w, r) {
			handler.ServeHTTP(w, r)
		}
	})
	s.URL, s.Issuer = s.origin+"/mcp", s.listen(t, s.provide)
	return s
}

func (s *Server) listen(t *testing.T, serve http.HandlerFunc) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.count("request")
		if intercept := s.Set(nil).Intercept; intercept == nil || !intercept(w, r) {
			serve(w, r)
		}
	}))
	t.Cleanup(web.Close)
	return web.URL
}

// Loopback lets a guarded client reach these servers.
func Loopback() fetch.Config {
	allowed, _ := fetch.ParseAllowed("127.0.0.1") // it is well formed
	return fetch.Config{Allow: allowed}
}

// Set changes the modes, unless change is nil, and returns them.
func (s *Server) Set(change func(*Modes)) Modes {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if change != nil {
		change(&s.modes)
	}
	return s.modes
}

func (s *Server) count(what string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts[what]++
}

// Count says how often it has seen a tool's call, a grant type, or any "request".
func (s *Server) Count(what string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.counts[what]
}

// Tool adds or replaces a tool. Without a handler, it repeats its arguments.
func (s *Server) Tool(name, description string, readOnly bool, handler func(*mcp.CallToolRequest) (*mcp.CallToolResult, error)) {
	tool := &mcp.Tool{
		Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"title":{"type":["string","null"]}}}`),
	}
	s.MCP.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.count(name)
		if handler != nil {
			return handler(request)
		}
		return Text(name + " " + string(request.Params.Arguments)), nil
	})
}

// Text is a tool's result.
func Text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func (s *Server) admits(w http.ResponseWriter, r *http.Request) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if s.access[token] || token == s.modes.Token && (token != "" || !s.modes.OAuth) {
		return true
	}
	if s.modes.OAuth && s.modes.ResourceAt == "" {
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+s.origin+`/about", scope="read write"`)
	}
	w.WriteHeader(http.StatusUnauthorized)
	return false
}
