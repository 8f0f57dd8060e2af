// Package networks holds the pages of communities: finding, joining and running them.
package networks

import (
	"errors"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/people/calendar"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Networks", Path: "/networks", Icon: "people", Order: 60})
	s.Handle("GET /networks", s.As("read_networks"), showAll)
	s.Handle("GET /networks/new", s.As("create_network"), showNew)
	s.Handle("POST /networks", s.As("create_network"), create)

	s.Handle("GET /networks/{id}", s.As("read_networks"), showOverview)
	s.Handle("POST /networks/{id}/join", s.As("create_network_membership"), join)
	s.Handle("POST /networks/{id}/decline", s.As("decline_network_invitation"), decline)
	s.Handle("POST /networks/{id}/sharing", s.As("set_network_sharing"), share)
	s.Handle("POST /networks/{id}/leave", s.As("delete_network_membership"), leave)

	s.Handle("GET /networks/{id}/members", s.As("read_network_memberships"), showMembers)
	s.Handle("POST /networks/{id}/invite", s.As("invite_to_network"), invite)
	s.Handle("POST /networks/{id}/link", s.As("rotate_network_code"), replaceLink)
	s.Handle("POST /networks/{id}/members/{user}/role", s.As("set_network_role"), setRole)
	s.Handle("POST /networks/{id}/members/{user}/remove", s.As("delete_network_membership"), remove)
	s.Handle("POST /networks/{id}/members/{user}/suspend", s.As("delete_network_membership"), suspend)
	s.Handle("POST /networks/{id}/members/{user}/reinstate", s.As("invite_to_network"), reinstate)
	s.Handle("POST /networks/{id}/members/{user}/sign-in-link", IssuingLinks, issueLink)

	s.Handle("GET /networks/{id}/settings", s.As("read_networks"), showSettings)
	s.Handle("POST /networks/{id}/settings", s.As("update_network"), update)
	s.Handle("POST /networks/{id}/delete", s.As("delete_network"), dissolve)
}

// find returns the network of the address. The personal one has no pages.
func find(v *site.Visit) (network.View, error) {
	view, err := v.Site.Networks.Get(v, v.Who, v.Path("id"))
	if err == nil && view.Personal {
		err = site.ErrNoPage
	}
	return view, err
}

func window(v *site.Visit, p ui.Paging) network.Window {
	return network.Window{Search: v.Query("q"), Skip: p.Offset(), Most: p.Size}
}

type directory struct {
	mine, open  []network.View
	invitations []network.Invitation
	suspensions []network.Suspension
	search      string
	moreOpen    bool

	minePage, openPage, invitationsPage ui.Paging
}

func showAll(v *site.Visit) error {
	d := directory{search: v.Query("q"), minePage: v.Paging("mine", 12), openPage: v.Paging("page", 12), invitationsPage: v.Paging("invitations", 5)}
	var mineErr, openErr, invitationsErr, suspensionsErr error
	d.mine, mineErr = v.Site.Networks.Mine(v, v.Who)
	d.open, d.moreOpen, openErr = v.Site.Networks.Browse(v, v.Who, window(v, d.openPage))
	d.invitations, invitationsErr = v.Site.Networks.Invitations(v, v.Who)
	d.suspensions, suspensionsErr = v.Site.Networks.Suspensions(v, v.Who)
	if err := errors.Join(mineErr, openErr, invitationsErr, suspensionsErr); err != nil {
		return err
	}
	d.mine = slices.DeleteFunc(d.mine, func(view network.View) bool { return view.Personal })
	return v.Show("Networks", directoryPage(d))
}

type board struct {
	postings []intent.Posting
	page     ui.Paging
	more     bool
}

func showOverview(v *site.Visit) error {
	view, err := find(v)
	if err != nil {
		return err
	}
	b := board{page: v.Paging("page", 10)}
	if view.JoinedAt != nil {
		if err := v.Permits(v.Site.As("read_intents")); err != nil {
			return err
		}
		if b.postings, b.more, err = v.Site.Intents.Board(v, v.Who, view.ID, b.page.Offset(), b.page.Size); err != nil {
			return err
		}
	}
	event, err := v.Site.Calendars.Read(v, v.Who, view.ID, calendar.Window{})
	if err != nil && !errors.Is(err, calendar.ErrNoEvent) {
		return err
	}
	return v.Show(view.Title, overviewPage(view, b, event))
}

func join(v *site.Visit) error { return Join(v, network.Entry{NetworkID: v.Path("id")}) }

// Join acts on a form that holds JoinFields, and leads to the network.
func Join(v *site.Visit, entry network.Entry) error {
	switch v.Text("share") {
	case "all":
		entry.AutoAssign = new(true)
	case "none":
		entry.AutoAssign = new(false)
	}
	if err := site.Valid(entry); err != nil {
		return err
	}
	view, _, err := v.Site.Networks.Enter(v, v.Who, entry)
	if err != nil {
		return err
	}
	return v.Go(pathOf(view.ID), "Welcome to "+view.Title+".")
}

func decline(v *site.Visit) error {
	if err := v.Site.Networks.Decline(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	return v.Go("/networks", "The invitation is declined.")
}

func share(v *site.Visit) error {
	view, err := find(v)
	if err != nil {
		return err
	}
	sharing := network.Sharing{MemberPrompt: new(v.Text("prompt"))}
	// Saying true again would also share the intents that they have kept back.
	if auto := v.On("auto"); auto != view.AutoAssign || auto && v.On("existing") {
		sharing.AutoAssign = &auto
	}
	if err := site.Valid(sharing); err != nil {
		return err
	}
	_, err = v.Site.Networks.Share(v, v.Who, view.ID, sharing)
	return v.Back("Saved.", err)
}

func leave(v *site.Visit) error {
	if err := v.Site.Networks.Remove(v, v.Who, v.Path("id"), v.Who.Person); err != nil {
		return err
	}
	return v.Go("/networks", "You have left the network.")
}
