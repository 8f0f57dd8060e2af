// Package site carries the web app's requests: through the gate, to a page or a
// form's action, and back inside the frame.
package site

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/surface/web/ui"
)

// Policy lets a page load this server's own files, and nothing inline.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Site holds the pages.
type Site struct {
	*app.App
	// Banner, if set, gives what stands above every page.
	Banner func(*Visit) (templ.Component, error)
	// Drafts, if set, follows what is being written in a thread, until the visit ends.
	Drafts func(v *Visit, id string) (<-chan Draft, error)

	mux    *http.ServeMux
	routes []Route
	links  []Link
}

// Route is a pattern such as "GET /intents/{id}", and what guards it.
type Route struct {
	Pattern string
	Guard   skill.Definition
}

// Guards for what is no skill.
var (
	Public = skill.Definition{Name: "open_web_app", Needs: access.Public}
	Member = skill.Definition{Name: "use_web_app", Needs: access.SignedIn}
)

// New returns a site with no pages yet.
func New(parley *app.App) *Site {
	s := &Site{App: parley, mux: http.NewServeMux()}
	s.mux.HandleFunc("GET /assets/", ui.ServeAsset)
	s.mux.HandleFunc("GET /manifest.webmanifest", ui.ServeManifest)
	s.mux.HandleFunc("/", s.serve(Public, func(*Visit) error { return ErrNoPage }))
	s.Handle("GET /live", Member, s.stream)
	return s
}

// ErrNoPage is also the answer for a page that is hidden.
var ErrNoPage = fault.New(fault.NotFound, "There is no page at this address.")

// As guards a route that does a skill's job, so that access rules on the skill hold here too.
func (s *Site) As(name string) skill.Definition {
	return skill.Definition{Name: s.Gate.Skill(name).Name, Needs: access.SignedIn}
}

// Named guards a route whose job is no skill, by the name that access rules know its API route by.
func Named(name string) skill.Definition { return skill.Definition{Name: name, Needs: access.SignedIn} }

// Handle is the only way to add a route, so that each passes the gate. If the
// handler of a POST fails, the form's page is shown again, with the reason and what was typed.
func (s *Site) Handle(pattern string, guard skill.Definition, handle func(*Visit) error) {
	s.routes = append(s.routes, Route{pattern, guard})
	s.mux.HandleFunc(pattern, s.serve(guard, handle))
}

// Routes returns every route.
func (s *Site) Routes() []Route { return s.routes }

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", Policy)
	w.Header().Set("Referrer-Policy", "same-origin") // some paths hold a secret
	if query, err := url.QueryUnescape(r.URL.RawQuery); err != nil || store.CheckText("", r.URL.Path+query) != nil {
		r = r.Clone(r.Context())
		r.Method, r.URL = http.MethodGet, &url.URL{Path: "/unreadable"}
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Site) serve(guard skill.Definition, handle func(*Visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &Visit{Context: r.Context(), Site: s, W: w, R: r}
		err := v.identify()
		if err == nil {
			err = s.Gate.Admit(v, v.Who, guard)
		}
		if err == nil && r.Method == http.MethodPost {
			err = v.readForm()
		}
		if err == nil {
			err = handle(v)
		}
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll() // temporary files
		}
		if err != nil {
			v.refuse(err, guard)
		}
	}
}
