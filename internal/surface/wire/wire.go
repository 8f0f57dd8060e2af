// Package wire is what the HTTP surfaces share: who is calling, how a refusal
// is shown, and the envelope and old names of Index Network's tools.
package wire

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/people/account"
	"parley/internal/people/oauth"
)

// SessionCookie holds a browser's session.
const SessionCookie = "parley_session"

// Cookie gives a browser a session. The zero Session takes it away.
func Cookie(parley *app.App, session account.Session) http.Cookie {
	return http.Cookie{
		Name: SessionCookie, Value: session.Token, Path: "/", MaxAge: int(max(-1, (session.ExpiresAt.UnixMilli()-parley.Gate.DB.Now())/1000)),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(parley.Origin, "https://"),
	}
}

// Peer returns whom a limit for each address counts a request against. One IPv6 subscriber has a whole /64.
func Peer(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	if address, err := netip.ParseAddr(host); err == nil && address.Is6() {
		network, _ := address.Prefix(64) // it has that many bits
		return network.String()
	}
	return host
}

// Caller returns who sent a request: nobody if it has no credential, and an
// Unauthorized refusal if it has a wrong one.
func Caller(parley *app.App, r *http.Request) (access.Actor, error) {
	secret := Key(r)
	if strings.HasPrefix(secret, oauth.AccessPrefix) {
		return parley.OAuth.Authenticate(r.Context(), secret, r.URL.Path)
	}
	if cookie, err := r.Cookie(SessionCookie); secret == "" && err == nil {
		secret = cookie.Value
	}
	if secret == "" {
		return access.Actor{}, nil
	}
	return parley.Authenticate(r.Context(), secret)
}
