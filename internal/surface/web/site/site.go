// Package site carries the web app's requests: through the gate, to a page or a
// form's action, and back inside the frame.
package site

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/surface/web/ui"
	"parley/internal/surface/wire"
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
	s.mux.HandleFunc("GET /manifest.webmanifest", serveManifest)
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

// identify takes a session's cookie, and no key. With none that holds, the visitor is nobody.
func (v *Visit) identify() error {
	who, err := v.session()
	if err != nil || who.Kind == "" {
		return err
	}
	v.Who = who
	v.Me, err = v.Site.Accounts.Me(v, who)
	return err
}

func (v *Visit) session() (access.Actor, error) {
	cookie, err := v.R.Cookie(wire.SessionCookie)
	if err != nil {
		return access.Actor{}, nil
	}
	who, err := v.Site.Authenticate(v, cookie.Value)
	if fault.Is(err, fault.Unauthorized) || err == nil && who.Via != access.Browser {
		return access.Actor{}, nil
	}
	return who, err
}

// SignIn gives the browser a session. The zero Session takes it away.
func (v *Visit) SignIn(session account.Session) {
	http.SetCookie(v.W, new(wire.Cookie(v.Site.App, session)))
}

type failureKey struct{}

// refusedForm is a form's failure on its way to the page that holds the form.
type refusedForm struct {
	ui.Failure
	status int
}

var troubles = map[int]string{
	http.StatusNotFound: "Nothing here", http.StatusForbidden: "Not for you", http.StatusGone: "This has run out",
	http.StatusTooManyRequests: "One moment", http.StatusInternalServerError: "Something went wrong",
}

func (v *Visit) refuse(err error, guard skill.Definition) {
	refusal := wire.Refuse(v, v.Site.Log, err)
	switch {
	case refusal.Status == http.StatusUnauthorized && !guard.Needs.Public:
		v.askToSignIn()
	case v.quiet():
		http.Error(v.W, refusal.Message, refusal.Status)
	case v.R.Method == http.MethodPost && v.formPage() != "":
		failed := &refusedForm{ui.Failure{Action: v.R.URL.RequestURI(), Message: refusal.Message, Values: v.R.PostForm}, refusal.Status}
		again := v.R.Clone(context.WithValue(v.Context, failureKey{}, failed))
		again.Method, again.Body, again.Form, again.PostForm, again.MultipartForm = http.MethodGet, http.NoBody, nil, nil, nil
		again.URL, _ = url.ParseRequestURI(v.formPage()) // formPage has parsed it
		v.Site.ServeHTTP(v.W, again)
	default:
		title, named := troubles[refusal.Status]
		if !named {
			title = "That did not work"
		}
		if err := v.render(refusal.Status, ui.Frame{Title: title}, v.Who.Kind != "" && refusal.Status < http.StatusTooManyRequests, ui.Trouble(title, refusal.Message)); err != nil {
			http.Error(v.W, refusal.Message, refusal.Status)
		}
	}
}

func (v *Visit) askToSignIn() {
	next := v.R.URL.RequestURI()
	if v.R.Method != http.MethodGet {
		next = v.formPage()
	}
	target := "/login"
	if next != "/" && next != "" {
		target += "?next=" + url.QueryEscape(next)
	}
	if v.quiet() {
		v.W.Header().Set("HX-Redirect", target)
		v.W.WriteHeader(http.StatusUnauthorized)
		return
	}
	http.Redirect(v.W, v.R, target, http.StatusSeeOther)
}

// formPage returns the page that a form was sent from, or "".
func (v *Visit) formPage() string {
	page := v.R.PostForm.Get(ui.PageField)
	if page == "" { // the form was not read
		page = strings.TrimPrefix(strings.TrimPrefix(v.R.Referer(), "http://"+v.R.Host), v.Site.Origin)
	}
	if _, err := url.ParseRequestURI(page); err != nil || !ui.IsLocal(page) {
		return ""
	}
	return page
}

// quiet reports whether a page's script sent the request.
func (v *Visit) quiet() bool { return v.R.Header.Get("HX-Request") != "" }
