// Package googletest is Google's OAuth server, People API and Calendar API, on loopback, as their documentation has them.
package googletest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"parley/internal/adapter/google"
)

// M is a JSON object.
type M = map[string]any

// Account is the one account that there is, and how Google treats it.
type Account struct {
	Saved, Others []M
	Calendars     map[string][]M
	// Unticked ends the scopes that the person leaves out. Declines has them refuse altogether.
	Unticked string
	Declines bool
	// Trouble, if set, is the status of each page of a list but the first.
	Trouble int
	// Grants has the scopes of each refresh token that lives.
	Grants map[string]string
}

// Server is a fake Google.
type Server struct {
	Config google.Config

	mutex   sync.Mutex
	account Account
	codes   map[string]url.Values
}

// Start runs one until the test ends.
func Start(t *testing.T) *Server {
	s := &Server{account: Account{Grants: map[string]string{}}, codes: map[string]url.Values{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /o/oauth2/v2/auth", s.consent)
	mux.HandleFunc("POST /token", s.token)
	mux.HandleFunc("POST /revoke", func(w http.ResponseWriter, r *http.Request) {
		if s.account.Grants[r.PostFormValue("token")] == "" {
			reply(w, http.StatusBadRequest, M{"error": "invalid_token"})
			return
		}
		clear(s.account.Grants)
	})
	mux.HandleFunc("GET /v1/people/me/connections", func(w http.ResponseWriter, r *http.Request) {
		s.list(w, r, "/contacts.readonly", r.FormValue("personFields") != "", "connections", s.account.Saved)
	})
	mux.HandleFunc("GET /v1/otherContacts", func(w http.ResponseWriter, r *http.Request) {
		mask := r.FormValue("readMask")
		s.list(w, r, "/contacts.other.readonly", mask != "" && !strings.Contains(mask, "organizations"), "otherContacts", s.account.Others)
	})
	mux.HandleFunc("GET /calendar/v3/calendars/{id}/events", func(w http.ResponseWriter, r *http.Request) {
		_, err := time.Parse(time.RFC3339, r.FormValue("timeMin"))
		if events, found := s.account.Calendars[r.PathValue("id")]; found {
			s.list(w, r, "/calendar.events.readonly", err == nil && r.FormValue("singleEvents") == "true", "items", events)
		} else {
			refuse(w, http.StatusNotFound, "Not Found")
		}
	})
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.With(func(*Account) { mux.ServeHTTP(w, r) }) }))
	t.Cleanup(web.Close)
	s.Config = google.Config{ClientID: "parley.apps.example.org", ClientSecret: rand.Text(), URL: web.URL}
	return s
}

// With reads or changes the account.
func (s *Server) With(use func(*Account)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	use(&s.account)
}

func reply(w http.ResponseWriter, status int, body M) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, M{"error": M{"code": status, "message": message}})
}

func (s *Server) consent(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	answer := url.Values{"state": {asked.Get("state")}}
	if s.account.Declines || asked.Get("client_id") != s.Config.ClientID {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		s.codes[answer.Get("code")] = asked
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

const accessPrefix = "ya29."

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("client_secret") != s.Config.ClientSecret {
		reply(w, http.StatusUnauthorized, M{"error": "invalid_client"})
		return
	}
	refresh, answer := r.PostFormValue("refresh_token"), M{"token_type": "Bearer", "expires_in": 3599}
	asked := s.codes[r.PostFormValue("code")]
	delete(s.codes, r.PostFormValue("code"))
	if asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) && asked.Get("redirect_uri") == r.PostFormValue("redirect_uri") {
		refresh = "1//" + rand.Text()
		s.account.Grants[refresh] = "openid " + strings.Join(slices.DeleteFunc(strings.Fields(asked.Get("scope")), func(scope string) bool {
			return s.account.Unticked != "" && strings.HasSuffix(scope, s.account.Unticked)
		}), " ")
		if asked.Get("access_type") == "offline" && asked.Get("prompt") == "consent" {
			answer["refresh_token"] = refresh
		}
	}
	if s.account.Grants[refresh] == "" {
		reply(w, http.StatusBadRequest, M{"error": "invalid_grant", "error_description": "Token has been expired or revoked."})
		return
	}
	answer["access_token"], answer["scope"] = accessPrefix+refresh, s.account.Grants[refresh]
	reply(w, http.StatusOK, answer)
}

// list gives an empty page first, and then one item on each.
func (s *Server) list(w http.ResponseWriter, r *http.Request, scope string, valid bool, key string, items []M) {
	scopes := s.account.Grants[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "+accessPrefix)]
	number, _ := strconv.Atoi(r.FormValue("pageToken")) // none is the first
	switch {
	case scopes == "":
		refuse(w, http.StatusUnauthorized, "Request had invalid authentication credentials.")
	case !strings.Contains(scopes, scope):
		refuse(w, http.StatusForbidden, "Request had insufficient authentication scopes.")
	case !valid:
		refuse(w, http.StatusBadRequest, "Bad Request")
	case number > 0 && s.account.Trouble != 0:
		refuse(w, s.account.Trouble, "Quota exceeded.")
	default:
		page := M{key: items[max(0, number-1):number]}
		if number < len(items) {
			page["nextPageToken"] = strconv.Itoa(number + 1)
		}
		reply(w, http.StatusOK, page)
	}
}
