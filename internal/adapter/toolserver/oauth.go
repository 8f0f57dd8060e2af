package toolserver

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"parley/internal/assistant/connection"
	"parley/internal/core/fault"
)

const public, inForm, inHeader = "none", "client_secret_post", "client_secret_basic"

// Authorise prepares an authorisation code flow with PKCE.
func (c Client) Authorise(ctx context.Context, address, callback, state string, app connection.App) (signIn connection.SignIn, err error) {
	found, err := c.discover(ctx, address)
	if err != nil {
		return signIn, err
	}
	client := connection.Client{
		ID: app.ID, Secret: app.Secret, Basic: found.firstOf(inForm, inHeader) == inHeader,
		Issuer: found.Issuer, Resource: found.resource, TokenURL: found.TokenEndpoint, RevokeURL: found.RevocationEndpoint,
	}
	if app.ID == "" {
		if err := c.register(ctx, found, callback, &client); err != nil {
			return signIn, err
		}
	}
	if app.ID != "" && len(app.Scopes) > 0 {
		found.scopes = app.Scopes
	}
	signIn = connection.SignIn{Client: client, Callback: callback, Verifier: oauth2.GenerateVerifier(), NamesIssuer: found.AuthorizationResponseIssParameterSupported}
	config := oauth2.Config{ClientID: client.ID, RedirectURL: callback, Scopes: found.scopes, Endpoint: oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint}}
	signIn.URL = config.AuthCodeURL(state, oauth2.S256ChallengeOption(signIn.Verifier), oauth2.SetAuthURLParam("resource", client.Resource))
	return signIn, nil
}

// firstOf returns the first way to prove a client that the provider lists, or else the first of all.
func (p provider) firstOf(methods ...string) string {
	return methods[max(0, slices.IndexFunc(methods, func(m string) bool { return slices.Contains(p.TokenEndpointAuthMethodsSupported, m) }))]
}

func (c Client) register(ctx context.Context, found provider, callback string, client *connection.Client) error {
	if found.RegistrationEndpoint == "" {
		return fault.New(fault.Invalid, "The server's sign-in provider does not register new apps. Give a token instead.")
	}
	asked := &oauthex.ClientRegistrationMetadata{
		ClientName: "Parley", RedirectURIs: []string{callback}, ApplicationType: "web",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		TokenEndpointAuthMethod: found.firstOf(public, inForm, inHeader),
	}
	if strings.HasPrefix(callback, "http:") { // which providers allow only to a program on the person's machine
		asked.ApplicationType = "native"
	}
	given, err := oauthex.RegisterClient(ctx, found.RegistrationEndpoint, asked, c.wire("").client())
	if refusal, ok := errors.AsType[*oauthex.ClientRegistrationError](err); ok {
		return fault.New(fault.Invalid, "The sign-in provider would not register Parley: %s %s", refusal.ErrorCode, refusal.ErrorDescription)
	} else if err != nil { // its text can hold the whole reply, with a secret
		return cmp.Or(unreached(err), fault.New(fault.Invalid, "The sign-in provider would not register Parley. Give a token instead."))
	}
	client.ID, client.Secret = given.ClientID, given.ClientSecret
	client.Basic = given.ClientSecret != "" && cmp.Or(given.TokenEndpointAuthMethod, asked.TokenEndpointAuthMethod) == inHeader
	return nil
}

// Exchange buys tokens with a code.
func (c Client) Exchange(ctx context.Context, signIn connection.SignIn, code string) (connection.Tokens, error) {
	return c.tokens(ctx, signIn.Client, url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {signIn.Verifier}, "redirect_uri": {signIn.Callback},
	})
}

// Refresh fails with ErrRefused only if trying again cannot help.
func (c Client) Refresh(ctx context.Context, client connection.Client, refreshToken string) (connection.Tokens, error) {
	return c.tokens(ctx, client, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}})
}

// tokens uses clientcredentials for every grant, as only that lets a refresh carry `resource`.
func (c Client) tokens(ctx context.Context, client connection.Client, grant url.Values) (tokens connection.Tokens, err error) {
	grant.Set("resource", client.Resource)
	// Left to guess the style, the library would send a refused grant twice.
	config := clientcredentials.Config{ClientID: client.ID, ClientSecret: client.Secret, TokenURL: client.TokenURL, EndpointParams: grant, AuthStyle: oauth2.AuthStyleInParams}
	if client.Basic {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, c.wire("").client()))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// GitHub refuses with status 200.
		status := refusal.Response.StatusCode
		if slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}, status) &&
			refusal.ErrorCode != "temporarily_unavailable" && refusal.ErrorCode != "server_error" && grant.Has("refresh_token") {
			return tokens, connection.ErrRefused
		}
		return tokens, fault.New(fault.Invalid, "The sign-in provider gave no token (%s).", cmp.Or(refusal.ErrorCode, http.StatusText(status)))
	} else if err != nil {
		return tokens, cmp.Or(unreached(err), fault.New(fault.Invalid, "The sign-in provider's reply holds no token."))
	}
	tokens.Access, tokens.Refresh = token.AccessToken, token.RefreshToken
	if !token.Expiry.IsZero() {
		tokens.Life = time.Until(token.Expiry)
	}
	return tokens, nil
}

// Revoke hands back both tokens, since not every provider ends one with the other.
func (c Client) Revoke(ctx context.Context, client connection.Client, tokens connection.Tokens) error {
	return errors.Join(c.revoke(ctx, client, "refresh_token", tokens.Refresh), c.revoke(ctx, client, "access_token", tokens.Access))
}

func (c Client) revoke(ctx context.Context, client connection.Client, kind, token string) error {
	if token == "" {
		return nil
	}
	form := url.Values{"token": {token}, "token_type_hint": {kind}, "client_id": {client.ID}}
	if client.Secret != "" && !client.Basic {
		form.Set("client_secret", client.Secret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, client.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if client.Basic {
		request.SetBasicAuth(url.QueryEscape(client.ID), url.QueryEscape(client.Secret))
	}
	reply, err := c.wire("").client().Do(request)
	if err != nil {
		return err
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		err = fault.New(fault.Invalid, "The sign-in provider answered %d.", reply.StatusCode)
	}
	return errors.Join(err, reply.Body.Close())
}
