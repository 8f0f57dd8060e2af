package site

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/a-h/templ"

	"parley/internal/surface/web/ui"
)

// Show sends a page, with the navigation if someone is signed in.
func (v *Visit) Show(title string, page templ.Component) error {
	return v.render(http.StatusOK, ui.Frame{Title: title}, v.Who.Kind != "", page)
}

// ShowAlone sends a narrow page with no navigation and no stream.
func (v *Visit) ShowAlone(title string, page templ.Component) error {
	return v.render(http.StatusOK, ui.Frame{Title: title}, false, page)
}

// ShowOnce answers a POST with a page that holds a secret, which so stands in no
// address and no cookie. Reloading it leads to path.
func (v *Visit) ShowOnce(title, path string, page templ.Component) error {
	v.R.PostForm.Set(ui.PageField, path)
	return v.Show(title, page)
}

var zones sync.Map // loading one unzips it

// Now is the time where the visitor is.
func (v *Visit) Now() time.Time {
	zone, known := zones.Load(v.Me.Timezone)
	if !known {
		loaded, _ := time.LoadLocation(v.Me.Timezone) // it was checked when it was set
		zone, _ = zones.LoadOrStore(v.Me.Timezone, cmp.Or(loaded, time.UTC))
	}
	return time.UnixMilli(v.Site.Gate.DB.Now()).In(zone.(*time.Location))
}

func (v *Visit) render(status int, frame ui.Frame, navigation bool, page templ.Component) (err error) {
	scene := ui.Scene{Origin: v.Site.Origin, URL: v.R.URL, Now: v.Now()}
	if v.R.Method == http.MethodPost { // so that a redraw asks for the form's page
		scene.URL, _ = url.ParseRequestURI(cmp.Or(v.formPage(), "/"))
		frame.Posted = true
	}
	if failed, ok := v.Value(failureKey{}).(*refusedForm); ok {
		scene.Failed, status, frame.Posted = &failed.Failure, failed.status, true
	}
	if navigation {
		frame.Viewer = &ui.Person{ID: v.Me.ID, Name: v.Me.Name, Avatar: v.Me.Avatar}
		if frame.Links, err = v.navigation(); err != nil {
			return err
		}
	}
	if v.Site.Banner != nil {
		if frame.Banner, err = v.Site.Banner(v); err != nil {
			return err
		}
	}
	// The page first, to learn whether the refused form is still on it.
	var inner, whole bytes.Buffer
	if err := page.Render(ui.WithScene(v, scene), &inner); err != nil {
		return err
	}
	if scene.Failed != nil && !scene.Failed.Shown {
		frame.Problem, scene.Failed.Shown = scene.Failed.Message, true
	}
	frame.Notice = v.takeNotice()
	if err := ui.Document(frame).Render(templ.WithChildren(ui.WithScene(v, scene), templ.Raw(inner.String())), &whole); err != nil {
		return err
	}
	v.W.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.W.WriteHeader(status)
	_, _ = whole.WriteTo(v.W) // the client has gone
	return nil
}

const noticeCookie = "parley_notice"

// Go leads to a path, or home if it is not one of ours. That page shows the notice, if any, once.
func (v *Visit) Go(path, notice string) error {
	if !ui.IsLocal(path) {
		path = "/"
	}
	if letters := []rune(notice); notice != "" && !v.Quiet() {
		const most = 300 // so that it fits a cookie
		v.setNotice(url.QueryEscape(string(letters[:min(most, len(letters))])), 60)
	}
	if v.Quiet() && path != v.formPage() {
		v.W.Header().Set("HX-Redirect", path)
		return nil
	}
	v.W.Header().Set("Location", path)
	v.W.WriteHeader(http.StatusSeeOther)
	return nil
}

// Back ends a form's action: unless err is set, it leads back to the form's page.
func (v *Visit) Back(notice string, err error) error {
	if err != nil {
		return err
	}
	return v.Go(v.formPage(), notice)
}

func (v *Visit) setNotice(value string, seconds int) {
	http.SetCookie(v.W, &http.Cookie{Name: noticeCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func (v *Visit) takeNotice() string {
	cookie, err := v.R.Cookie(noticeCookie)
	if err != nil || v.Quiet() {
		return ""
	}
	v.setNotice("", -1)
	notice, _ := url.QueryUnescape(cookie.Value) // a broken one shows nothing
	return notice
}

// Download sends a file to save.
func (v *Visit) Download(name, contentType string, content []byte) error {
	v.W.Header().Set("Content-Type", contentType)
	v.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = v.W.Write(content) // the client has gone
	return nil
}
