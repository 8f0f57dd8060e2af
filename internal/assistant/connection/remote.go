package connection

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Remote speaks to MCP servers, and to the OAuth providers that stand before
// them. Its errors are fit to show once credentials are taken out of them.
type Remote interface {
	// Dial sends token, unless it is empty, to that server alone.
	Dial(ctx context.Context, url, token string) (Session, error)
	// Authorise finds the server's provider and, unless app is set, registers with it.
	Authorise(ctx context.Context, url, callback, state string, app App) (SignIn, error)
	Exchange(ctx context.Context, signIn SignIn, code string) (Tokens, error)
	Refresh(ctx context.Context, client Client, refreshToken string) (Tokens, error)
	Revoke(ctx context.Context, client Client, tokens Tokens) error
}

// ErrRefused means that a server or a provider does not take the credential, or wants one.
var ErrRefused = errors.New("the credential was refused")

// Session is one visit to a server.
type Session interface {
	Tools(ctx context.Context) ([]Offer, error)
	// Call returns the result as text, and a tool's own failure as an error. It never sends a call twice.
	Call(ctx context.Context, tool string, arguments map[string]any) (string, error)
	Close()
}

// Offer is a tool as its server defines it.
type Offer struct {
	Name, Description string
	Schema            json.RawMessage
	ReadOnly          bool
}

// App is an OAuth client that the operator has registered.
type App struct {
	ID, Secret string
	Scopes     []string
}

// Client is who Parley is at one provider, for one server.
type Client struct {
	ID, Secret string
	// Basic sends the secret in a header rather than in the form.
	Basic                                 bool
	Issuer, Resource, TokenURL, RevokeURL string
}

// SignIn is an OAuth flow that waits for the person.
type SignIn struct {
	Client                  Client
	URL, Callback, Verifier string
	// NamesIssuer means that the provider has promised to send iss.
	NamesIssuer bool
}

// Tokens are what a provider gives. Life is zero if it names none.
type Tokens struct {
	Access, Refresh string
	Life            time.Duration
}

const redacted = "[redacted]"

func (App) String() string    { return redacted }
func (Client) String() string { return redacted }
func (SignIn) String() string { return redacted }
func (Tokens) String() string { return redacted }
