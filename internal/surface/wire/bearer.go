package wire

import (
	"cmp"
	"net/http"
	"strings"

	"parley/internal/app"
)

// Key returns the key or the token in a request's headers, or "".
func Key(r *http.Request) string {
	return cmp.Or(strings.TrimSpace(r.Header.Get("x-api-key")), Bearer(r))
}

// Bearer returns the token in a request's Authorization header, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Challenge goes with a 401. It tells a client where to start OAuth for a resource such as "/mcp".
func Challenge(parley *app.App, w http.ResponseWriter, r *http.Request, resource string) {
	challenge := `Bearer resource_metadata="` + parley.Origin + "/.well-known/oauth-protected-resource" + resource + `"`
	if Key(r) != "" {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
}

// AnySite lets the scripts of every site call a handler. Under the wildcard, a browser
// shows them no reply to a request that carried a cookie.
func AnySite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.Method != http.MethodOptions {
			w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, *") // the wildcard leaves that one out
		w.Header().Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	})
}
