// Package toolserver is the client of remote MCP servers, and of their OAuth providers.
package toolserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/internal/assistant/connection"
	"parley/internal/core/fault"
	"parley/internal/core/loopback"
)

const mostPages = 20

// Client makes every request through HTTP, which decides what may be reached.
type Client struct{ HTTP *http.Client }

var errPlain = fault.New(fault.Invalid, "A credential is sent only over https, or to this machine.")

// confidential reports whether a credential may be sent to a URL.
func confidential(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && loopback.Is(u.Hostname())
}

type session struct {
	mcp  *mcp.ClientSession
	wire *wire
}

// Dial speaks the newest revision of the protocol that the server does.
func (c Client) Dial(ctx context.Context, address, token string) (connection.Session, error) {
	if token != "" && !confidential(address) {
		return nil, errPlain
	}
	s := &session{wire: c.wire(token)}
	client := mcp.NewClient(&mcp.Implementation{Name: "parley", Version: "1"}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // it would send a call again
	})
	var err error
	s.mcp, err = client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: s.wire.client(), DisableStandaloneSSE: true}, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *session) Close() { _ = s.mcp.Close() } // the server forgets the session by itself

func (s *session) Tools(ctx context.Context) (offers []connection.Offer, err error) {
	s.wire.status.Store(0)
	params := &mcp.ListToolsParams{}
	for range mostPages {
		page, err := s.mcp.ListTools(ctx, params)
		if err != nil {
			return nil, s.explain(err)
		}
		for _, tool := range page.Tools {
			schema, _ := json.Marshal(tool.InputSchema) // it came from JSON
			offers = append(offers, connection.Offer{
				Name: tool.Name, Description: tool.Description, Schema: schema, ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
			})
		}
		if params = (&mcp.ListToolsParams{Cursor: page.NextCursor}); page.NextCursor == "" {
			break
		}
	}
	return offers, nil
}

func (s *session) Call(ctx context.Context, tool string, arguments map[string]any) (string, error) {
	s.wire.status.Store(0)
	result, err := s.mcp.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	switch {
	case err != nil && s.wire.status.Load() != http.StatusUnauthorized && answered(err) == nil:
		return "", fmt.Errorf("%w %s", s.explain(err), "The call may have run even so: check before you repeat it.")
	case err != nil:
		return "", s.explain(err)
	case result.NeedsInput():
		return "", fault.New(fault.Invalid, "The tool asks a question of its own, which Parley cannot pass on.")
	case result.IsError:
		return "", fault.New(fault.Invalid, "The tool failed: %s", textOf(result))
	}
	return textOf(result), nil
}

func textOf(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		part := "[something other than text, left out]"
		switch content := content.(type) {
		case *mcp.TextContent:
			part = content.Text
		case *mcp.ResourceLink:
			part = content.Name + ": " + content.URI
		case *mcp.EmbeddedResource:
			if content.Resource != nil && content.Resource.Text != "" {
				part = content.Resource.Text
			}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it came from JSON
		return string(encoded)
	}
	return strings.Join(parts, "\n")
}

// answered returns the server's own error, if err is one. The SDK gives its transport's the same type.
func answered(err error) *jsonrpc.Error {
	if reply, ok := errors.AsType[*jsonrpc.Error](err); ok && reply.Message != "rejected by transport" && !strings.HasSuffix(reply.Message, " is closing") {
		return reply
	}
	return nil
}

func (s *session) explain(err error) error {
	status := int(s.wire.status.Load())
	if reply := answered(err); reply != nil && status != http.StatusUnauthorized {
		return fault.New(fault.Invalid, "The server answered: %s", reply.Message)
	}
	switch cause := unreached(err); {
	case status == http.StatusUnauthorized:
		return connection.ErrRefused
	case s.wire.overflowed.Load():
		return fault.New(fault.Invalid, "The server's reply is over the limit of %d MB.", longestReply>>20)
	case cause != nil:
		return cause
	case status >= http.StatusBadRequest:
		return fault.New(fault.Invalid, "The server answered %d %s.", status, http.StatusText(status))
	}
	return fault.New(fault.Invalid, "The reply broke off, or is not MCP over Streamable HTTP.")
}

// unreached says why a request got no answer, without its URL, which may hold a key. It returns nil for any other error.
func unreached(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return fault.New(fault.Invalid, "The server's name could not be looked up.")
	}
	failed, ok := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Invalid, "The server did not answer in time.")
	case ok:
		return fault.New(fault.Invalid, "The server could not be reached (%v).", failed.Err)
	}
	return nil
}
