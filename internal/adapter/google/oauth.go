package google

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"parley/internal/core/fault"
	"parley/internal/people/grant"
)

const (
	contactsScope = "https://www.googleapis.com/auth/contacts.readonly"
	othersScope   = "https://www.googleapis.com/auth/contacts.other.readonly"
	eventsScope   = "https://www.googleapis.com/auth/calendar.events.readonly"
)

var scopes = map[grant.Purpose][]string{grant.Contacts: {contactsScope, othersScope}, grant.Calendar: {eventsScope}}

func (c Client) oauth(scopes []string) *oauth2.Config {
	return &oauth2.Config{ClientID: c.ClientID, ClientSecret: c.ClientSecret, RedirectURL: c.Callback, Scopes: scopes, Endpoint: oauth2.Endpoint{
		AuthURL: c.at("accounts.google.com", "/o/oauth2/v2/auth"), TokenURL: c.at("oauth2.googleapis.com", "/token"), AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// ConsentURL always asks anew, since Google gives a refresh token only then.
func (c Client) ConsentURL(purpose grant.Purpose, state, verifier string) string {
	return c.oauth(scopes[purpose]).AuthCodeURL(state, oauth2.AccessTypeOffline, oauth2.ApprovalForce, oauth2.S256ChallengeOption(verifier))
}

// Exchange fails if the person unticked all that was asked for.
func (c Client) Exchange(ctx context.Context, purpose grant.Purpose, code, verifier string) (grant.Token, error) {
	token, err := c.oauth(nil).Exchange(context.WithValue(ctx, oauth2.HTTPClient, web), code, oauth2.VerifierOption(verifier))
	if err != nil {
		return grant.Token{}, explain(err, fault.New(fault.Invalid, "This sign-in to Google is used up or too old. Start again."))
	}
	ticked, _ := token.Extra("scope").(string)
	given := slices.DeleteFunc(strings.Fields(ticked), func(scope string) bool { return !slices.Contains(scopes[purpose], scope) })
	if len(given) == 0 || token.RefreshToken == "" {
		return grant.Token{}, fault.New(fault.Invalid, "Google gave no permission to read your %s. Start again, and leave its box ticked.", purpose)
	}
	return grant.Token{Secret: token.RefreshToken, Scopes: given}, nil
}

// Refresh returns an access token.
func (c Client) Refresh(ctx context.Context, refresh grant.Token) (grant.Token, error) {
	token, err := c.oauth(nil).TokenSource(context.WithValue(ctx, oauth2.HTTPClient, web), &oauth2.Token{RefreshToken: refresh.Secret}).Token()
	if err != nil {
		return grant.Token{}, explain(err, grant.ErrNone)
	}
	return grant.Token{Secret: token.AccessToken, Scopes: refresh.Scopes}, nil
}

// explain returns dead only for a code or token that will never work, and not for a mistake of the operator's.
func explain(err, dead error) error {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !refused:
		return errUnreached
	case refusal.ErrorCode == "invalid_grant":
		return dead
	case refusal.ErrorCode == "invalid_client":
		return fault.New(fault.Unavailable, "Google does not accept this server's OAuth client. Its operator should check --google-client-id and --google-client-secret.")
	}
	return fault.New(fault.Unavailable, "Google gave no token (%.60s). Try again later.", cmp.Or(refusal.ErrorCode, refusal.Response.Status))
}

// Revoke ends a refresh token at Google.
func (c Client) Revoke(ctx context.Context, refresh grant.Token) error {
	form := url.Values{"token": {refresh.Secret}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.at("oauth2.googleapis.com", "/revoke"), strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := web.Do(request)
	if err != nil {
		return errUnreached
	}
	// A token that is dead already gets 400.
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusBadRequest {
		err = errUnreached
	}
	return errors.Join(err, response.Body.Close())
}
