package contacts

import (
	"errors"
	"net/http"
	"net/url"

	"parley/internal/core/fault"
	"parley/internal/people/grant"
	"parley/internal/surface/web/site"
)

const allowPath = grant.Path + "/allow"

func mountGoogle(s *site.Site) {
	s.Handle("GET "+grant.Path, site.Named("read_google"), func(v *site.Visit) error {
		grants, err := s.Grants.List(v, v.Who)
		if err != nil {
			return err
		}
		return v.Show("Google", googlePage(s.Grants.Available(), grants))
	})
	s.Handle("GET "+allowPath, site.Named("connect_google"), allow)
	s.Handle("GET "+grant.CallbackPath, site.Named("connect_google"), func(v *site.Visit) error {
		next, err := s.Grants.Finish(v, v.Who, v.Query("state"), v.Query("code"))
		if refusal, ok := errors.AsType[*fault.Error](err); ok && next != "" {
			return v.Go(next, refusal.Message)
		} else if err != nil {
			return err
		}
		return v.Go(next, "Google is connected.")
	})
	s.Handle("POST "+grant.Path+"/disconnect", site.Named("disconnect_google"), func(v *site.Visit) error {
		lingers, err := s.Grants.Disconnect(v, v.Who)
		if lingers {
			return v.Back("Disconnected here, but Google could not be told. Remove Parley in your Google account's settings too.", err)
		}
		return v.Back("Disconnected.", err)
	})
}

// AllowPath leads to Google's consent page, and from there back to next. It is for a link,
// since the policy's form-action forbids a form to end at another host.
func AllowPath(purpose grant.Purpose, next string) string {
	return allowPath + "?" + url.Values{"for": {string(purpose)}, "next": {next}}.Encode()
}

func allow(v *site.Visit) error {
	purpose := grant.Purpose(v.Query("for"))
	if purpose != grant.Contacts && purpose != grant.Calendar {
		return v.Go(grant.Path, "")
	}
	consent, err := v.Site.Grants.Begin(v.Who, purpose, v.Query("next"))
	if err == nil {
		http.Redirect(v.W, v.R, consent, http.StatusSeeOther)
	}
	return err
}
