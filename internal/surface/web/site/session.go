package site

import (
	"net/http"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/people/account"
	"parley/internal/surface/wire"
)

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
