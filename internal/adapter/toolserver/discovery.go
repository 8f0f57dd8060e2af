package toolserver

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"parley/internal/core/fault"
)

// provider is where to sign in for one server, and what to ask for.
type provider struct {
	*oauthex.AuthServerMeta
	resource string
	scopes   []string
}

func (c Client) discover(ctx context.Context, address string) (found provider, err error) {
	server, err := url.Parse(address)
	if err != nil || !confidential(address) {
		return found, errPlain
	}
	challenge, err := c.challenge(ctx, address)
	if err != nil {
		return found, err
	}
	origin := server.Scheme + "://" + server.Host
	const wellKnown = "/.well-known/oauth-protected-resource"
	// A server from before such documents is its own provider.
	described := oauthex.ProtectedResourceMetadata{Resource: origin + server.EscapedPath(), AuthorizationServers: []string{origin}}
	for _, location := range []string{challenge["resource_metadata"], origin + wellKnown + strings.TrimSuffix(server.EscapedPath(), "/"), origin + wellKnown} {
		if document, ok := c.describe(ctx, location); ok {
			described = document
			break
		}
	}
	// Or a server could be handed a token that is good at another.
	if !strings.HasPrefix(origin+server.EscapedPath()+"/", strings.TrimSuffix(described.Resource, "/")+"/") || !strings.HasPrefix(described.Resource, origin) {
		return found, fault.New(fault.Invalid, "The server asks for a sign-in to a different server, so none was begun.")
	}
	found.resource, found.scopes = described.Resource, described.ScopesSupported
	if scope := challenge["scope"]; scope != "" {
		found.scopes = strings.Fields(scope)
	}
	found.AuthServerMeta, err = auth.GetAuthServerMetadata(ctx, strings.TrimSuffix(described.AuthorizationServers[0], "/"), c.HTTP)
	switch {
	case err != nil:
		return found, fault.New(fault.Invalid, "The server's sign-in provider cannot be used: %v", err)
	case found.AuthServerMeta == nil:
		return found, fault.New(fault.Invalid, "The server offers no sign-in. Give a token instead.")
	case !slices.Contains(found.CodeChallengeMethodsSupported, "S256"):
		return found, fault.New(fault.Invalid, "The server's sign-in provider lacks PKCE with S256. Give a token instead.")
	case !confidential(found.AuthorizationEndpoint) || !confidential(found.TokenEndpoint):
		return found, errPlain
	}
	if !confidential(found.RevocationEndpoint) {
		found.RevocationEndpoint = ""
	}
	return found, nil
}

// challenge returns the parameters with which a server refuses a stranger, if it does.
func (c Client) challenge(ctx context.Context, address string) (map[string]string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	reply, err := c.wire("").client().Do(request)
	if err != nil {
		return nil, cmp.Or(unreached(err), err)
	}
	_ = reply.Body.Close()                                                                 // it is not read
	challenges, _ := oauthex.ParseWWWAuthenticate(reply.Header.Values("WWW-Authenticate")) // the well-known places remain
	for _, challenge := range challenges {
		if strings.EqualFold(challenge.Scheme, "bearer") {
			return challenge.Params, nil
		}
	}
	return nil, nil
}

// describe reads a server's account of itself. The SDK's reader insists on the
// exact URL, while servers also name their origin, or drop a final slash.
func (c Client) describe(ctx context.Context, location string) (document oauthex.ProtectedResourceMetadata, ok bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil || !confidential(location) {
		return document, false
	}
	reply, err := c.HTTP.Do(request)
	if err != nil {
		return document, false
	}
	defer reply.Body.Close() //nolint:errcheck // it was only read
	err = json.NewDecoder(io.LimitReader(reply.Body, longestReply)).Decode(&document)
	return document, err == nil && reply.StatusCode == http.StatusOK && len(document.AuthorizationServers) > 0
}
