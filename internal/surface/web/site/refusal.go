package site

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"parley/internal/core/skill"
	"parley/internal/surface/web/ui"
	"parley/internal/surface/wire"
)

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
	case v.Quiet():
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
	if v.Quiet() {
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
