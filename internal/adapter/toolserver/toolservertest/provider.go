package toolservertest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"
)

// grants is what the provider has given out.
type grants struct {
	redirects       map[string]string     // by client
	codes           map[string]url.Values // the request that each answered
	access, refresh map[string]bool
}

func newGrants() grants {
	return grants{map[string]string{}, map[string]url.Values{}, map[string]bool{}, map[string]bool{}}
}

// Live returns the access and refresh tokens that are still good.
func (s *Server) Live() (tokens []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, kind := range []map[string]bool{s.access, s.refresh} {
		for token := range kind {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// Expire ends the access tokens, and if told to the refresh tokens.
func (s *Server) Expire(refreshToo bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if clear(s.access); refreshToo {
		clear(s.refresh)
	}
}

func reply(w http.ResponseWriter, status int, document, changes map[string]any) {
	maps.Copy(document, changes)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // the client has gone
}

func refuse(w http.ResponseWriter, code string) {
	reply(w, http.StatusBadRequest, map[string]any{"error": code}, nil)
}

func (s *Server) describe(w http.ResponseWriter, r *http.Request) {
	modes := s.Set(nil)
	if !modes.OAuth || r.URL.Path != cmp.Or(modes.ResourceAt, "/about") {
		http.NotFound(w, r)
		return
	}
	reply(w, http.StatusOK, map[string]any{"resource": s.URL, "authorization_servers": []string{s.Issuer}}, modes.Resource)
}

func (s *Server) provide(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	document, method := "/.well-known/oauth-authorization-server", "none"
	if s.modes.OpenID {
		document = "/.well-known/openid-configuration"
	}
	if s.modes.Secret != "" {
		method = "client_secret_basic"
	}
	switch r.URL.Path {
	case document:
		reply(w, http.StatusOK, map[string]any{
			"issuer": s.Issuer, "authorization_endpoint": s.Issuer + "/authorize", "token_endpoint": s.Issuer + "/token",
			"registration_endpoint": s.Issuer + "/register", "revocation_endpoint": s.Issuer + "/revoke",
			"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{method},
			"authorization_response_iss_parameter_supported": true,
		}, s.modes.Metadata)
	case "/register":
		var asked struct {
			Redirects []string `json:"redirect_uris"`
		}
		if json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.Redirects) != 1 {
			refuse(w, "invalid_client_metadata")
			return
		}
		id := rand.Text()
		s.redirects[id] = asked.Redirects[0]
		reply(w, http.StatusCreated, map[string]any{"client_id": id, "client_secret": s.modes.Secret, "token_endpoint_auth_method": method}, nil)
	case "/authorize":
		s.authorise(w, r)
	case "/token":
		s.grant(w, r)
	case "/revoke":
		if s.clientOf(r) == "" {
			refuse(w, "invalid_client")
			return
		}
		delete(s.access, r.PostFormValue("token"))
		delete(s.refresh, r.PostFormValue("token"))
	default:
		http.NotFound(w, r)
	}
}

// authorise says yes at once, for the person.
func (s *Server) authorise(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	id := asked.Get("client_id")
	if id != "app" && s.redirects[id] != asked.Get("redirect_uri") || asked.Get("response_type") != "code" ||
		asked.Get("code_challenge_method") != "S256" || !s.isResource(asked.Get("resource")) {
		refuse(w, "invalid_request")
		return
	}
	code := rand.Text()
	s.codes[code] = asked
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": {asked.Get("state")}, "iss": {s.Issuer}}.Encode(), http.StatusFound)
}

func (s *Server) isResource(given string) bool {
	return given == cmp.Or[any](s.modes.Resource["resource"], s.URL)
}

// clientOf returns the client that a request proves to be from, or "".
func (s *Server) clientOf(r *http.Request) string {
	id, secret, basic := r.BasicAuth()
	if !basic {
		id = r.PostFormValue("client_id")
	}
	if secret != s.modes.Secret || s.redirects[id] == "" && id != "app" {
		return ""
	}
	return id
}

func (s *Server) grant(w http.ResponseWriter, r *http.Request) {
	kind, client, refresh := r.PostFormValue("grant_type"), s.clientOf(r), r.PostFormValue("refresh_token")
	s.counts[kind]++
	asked := s.codes[r.PostFormValue("code")]
	delete(s.codes, r.PostFormValue("code"))
	bought := kind == "authorization_code" && asked.Get("client_id") == client && asked.Get("redirect_uri") == r.PostFormValue("redirect_uri") &&
		asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
	switch {
	case client == "":
		refuse(w, "invalid_client")
	case !s.isResource(r.PostFormValue("resource")):
		refuse(w, "invalid_target")
	case !bought && (kind != "refresh_token" || !s.refresh[refresh]):
		refuse(w, "invalid_grant")
	default:
		access, next := "access-"+rand.Text(), "refresh-"+rand.Text()
		tokens := map[string]any{"access_token": access, "token_type": "Bearer", "expires_in": 3600}
		s.access[access] = true
		if bought || !s.modes.KeepsRefreshToken {
			delete(s.refresh, refresh)
			tokens["refresh_token"], s.refresh[next] = next, true
		}
		reply(w, http.StatusOK, tokens, nil)
	}
}
