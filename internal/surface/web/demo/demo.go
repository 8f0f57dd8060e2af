// Package demo lets one visitor play every member of the sample community. Only
// "parley demo" mounts it.
package demo

import (
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/loopback"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/credential"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/document"
)

// Demo is the members whom a visitor may be, the organiser first.
type Demo struct {
	members []string
	secret  string
}

func New(members []string) *Demo {
	secret, _ := store.NewSecret("")
	return &Demo{members, secret}
}

// Entrance is the path that signs a visitor in, as often as they like.
func (d *Demo) Entrance() string { return "/demo/enter/" + d.secret }

// Mount adds the pages.
func (d *Demo) Mount(s *site.Site) {
	s.Banner = d.banner
	s.Handle("GET /demo/enter/{secret}", site.Public, func(v *site.Visit) error {
		if subtle.ConstantTimeCompare([]byte(v.Path("secret")), []byte(d.secret)) != 1 || len(d.members) == 0 {
			return site.ErrNoPage
		}
		return d.become(v, d.members[0], "/")
	})
	s.Handle("GET /demo", site.Member, d.show)
	s.Handle("POST /demo/be/{id}", site.Member, func(v *site.Visit) error { return d.become(v, v.Path("id"), v.Text("next")) })
}

func (d *Demo) become(v *site.Visit, id, next string) error {
	if !slices.Contains(d.members, id) {
		return site.ErrNoPage
	}
	var key credential.Issued
	err := v.Write(func(tx *store.Tx) (err error) {
		key, err = credential.Issue(v, tx, credential.Key{Kind: access.Browser, UserID: id}, 0)
		return err
	})
	if err != nil {
		return err
	}
	v.SignIn(account.Session{Token: key.Secret, ExpiresAt: key.ExpiresAt})
	return v.Go(next, "")
}

func (d *Demo) show(v *site.Visit) error {
	people, err := account.List(v, v.Site.Gate.DB.Read(), d.members)
	if err != nil {
		return err
	}
	slices.SortFunc(people, func(a, b account.Person) int { return slices.Index(d.members, a.ID) - slices.Index(d.members, b.ID) })
	paging := v.Paging("page", 25)
	return v.Show("Be someone else", castPage(ui.Cut(people, paging), d.members[0], paging, len(people)))
}

func (d *Demo) banner(v *site.Visit) (templ.Component, error) {
	if v.Who.Kind == "" {
		return nil, nil
	}
	other, next := otherSide(v)
	if !slices.Contains(d.members, other.ID) {
		other = ui.Person{}
	}
	return bar(v.Me.Name, other, next), nil
}

// otherSide returns whom the page is shared with, if anyone, and where they would go to answer.
func otherSide(v *site.Visit) (other ui.Person, next string) {
	here := v.R.URL.Path
	if id, ok := strings.CutPrefix(here, "/o/"); ok {
		introduction, _ := v.Site.Opportunities.Get(v, v.Who, id) // the page has said why not
		other = ui.Person{ID: introduction.Other.ID, Name: introduction.Other.Name}
		if _, err := v.Site.Opportunities.Get(v, access.Person(other.ID), id); err != nil {
			return other, "/"
		}
	} else if id, ok := strings.CutPrefix(here, "/chat/"); ok {
		conversations, _ := v.Site.Direct.List(v, v.Who) // likewise
		for _, conversation := range conversations {
			for _, person := range conversation.Participants {
				if conversation.ID == id && person.ID != v.Who.Person {
					other = ui.Person{ID: person.ID, Name: person.Name}
				}
			}
		}
	} else if id := roomOf(v); id != "" {
		details, _ := v.Site.Rooms.Read(v, v.Who, id) // likewise
		for _, member := range details.Members {
			if member.Kind == access.KindPerson && !member.Invited && member.ID != v.Who.Person {
				return ui.Person{ID: member.ID, Name: member.Name}, here
			}
		}
	}
	return other, here
}

// roomOf returns the room that the page belongs to, if any.
func roomOf(v *site.Visit) string {
	area, rest, _ := strings.Cut(strings.TrimPrefix(v.R.URL.Path, "/"), "/")
	id, _, _ := strings.Cut(rest, "/")
	switch area {
	case "rooms", "bureaus":
		return id
	case "documents":
		d, _ := document.Get(v, v.Site.Gate.DB.Read(), v.Who, id, acl.Read) // the page has said why not
		return d.RoomID
	}
	return ""
}

// Local refuses a request that was addressed to another name, as a proxy or a rebound domain sends it.
func Local(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !loopback.Is(r.Host) || r.Header.Get("X-Forwarded-For")+r.Header.Get("Forwarded") != "" {
			http.Error(w, "The demo answers only on this machine. Use 'parley serve' for other people.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
