package oauth

import (
	"net/url"
	"slices"
	"strings"

	"parley/internal/core/loopback"
)

// browserSchemes are handled by a browser or the system, and so are no app's own.
var browserSchemes = []string{
	"about", "blob", "chrome", "data", "file", "filesystem", "ftp", "intent", "javascript", "mailto", "sms", "tel", "vbscript", "view-source", "ws", "wss",
}

func isLoopback(address *url.URL) bool {
	return address.Scheme == "http" && loopback.IsUsual(address.Hostname())
}

// parseRedirect returns nil for an address that no code may be sent to.
func parseRedirect(text string) *url.URL {
	const longest = 500
	// Go and a browser must agree on its host, and a person must be able to read it.
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' || r == '#' }
	address, err := url.Parse(text)
	switch {
	case err != nil || len(text) > longest || strings.ContainsFunc(text+address.Host, odd) || address.User != nil:
		return nil
	case address.Scheme == "" || address.Opaque != "" || slices.Contains(browserSchemes, address.Scheme):
		return nil
	case address.Scheme == "http" && !isLoopback(address), address.Scheme == "https" && address.Hostname() == "":
		return nil
	}
	return address
}

// sameRedirect compares exactly, but for the port on loopback, where an app takes whichever is free.
func sameRedirect(registered, asked string) bool {
	a, b := parseRedirect(registered), parseRedirect(asked)
	if a == nil || b == nil {
		return false
	}
	return registered == asked || isLoopback(a) && isLoopback(b) && a.Hostname() == b.Hostname() && a.RequestURI() == b.RequestURI()
}

// destination says who receives what is sent to an address.
func destination(address *url.URL) string {
	switch {
	case isLoopback(address):
		return "a program on your device"
	case address.Scheme == "https":
		return strings.ToLower(address.Host)
	}
	return "the app that opens " + address.Scheme + ": links"
}
