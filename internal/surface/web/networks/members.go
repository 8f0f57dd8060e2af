package networks

import (
	"cmp"
	"errors"

	"parley/internal/core/fault"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

type roll struct {
	view   network.View
	group  network.Group
	people []network.Member
	page   ui.Paging
	more   bool

	search, viewer, origin string
}

func (r roll) owned() bool { return r.view.Role == network.RoleOwner }

func (r roll) pathOf(m network.Member) string { return pathOf(r.view.ID) + "/members/" + m.UserID }

func showMembers(v *site.Visit) (err error) {
	r := roll{group: network.GroupMembers, page: v.Paging("page", 25), search: v.Query("q"), viewer: v.Who.Person, origin: v.Site.Origin}
	if asked := network.Group(v.Query("show")); asked == network.GroupInvited || asked == network.GroupSuspended {
		r.group = asked
	}
	if r.view, err = find(v); err != nil {
		return err
	}
	if r.people, r.more, err = v.Site.Networks.People(v, v.Who, r.view.ID, r.group, window(v, r.page)); err != nil {
		return err
	}
	return v.Show("Members of "+r.view.Title, membersPage(r))
}

func invite(v *site.Visit) error {
	guest := network.Guest{Email: v.Text("email"), Mail: true}
	if err := site.Valid(guest); err != nil {
		return err
	}
	view, err := find(v)
	if err != nil {
		return err
	}
	sent, err := v.Site.Networks.Invite(v, v.Who, view.ID, guest)
	switch {
	case err != nil:
		return unvouched(err)
	case !sent.Member.Invited:
		return v.Back(sent.Member.Email+" is already a member.", nil)
	case !sent.NewInvitation: // a new sign-in link would void the one that they hold
		return v.Back(sent.Member.Email+" is already invited.", nil)
	case sent.Mailed:
		return v.Back("An invitation is on its way to "+sent.Member.Email+".", nil)
	}
	if err = v.Permits(IssuingLinks); err == nil {
		err = showLink(v, view, sent.Member.UserID, sent.Member.Email)
	}
	if _, noLink := errors.AsType[*fault.Error](err); noLink {
		return v.Back(sent.Member.Email+" is invited, and sees it on signing in. No mail was sent, so let them know.", nil)
	}
	return err
}

// unvouched words for a page the refusal that tells a program to invite by id.
func unvouched(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Extra["userId"] != nil {
		return fault.New(fault.Conflict, "Someone has signed up with that address, but no admin has confirmed that it is theirs. Send the invitation link to the person you mean.")
	}
	return err
}

// IssuingLinks guards every way to a sign-in link.
var IssuingLinks = site.Named("issue_sign_in_link")

// ClaimURL makes a sign-in link of its token.
func ClaimURL(v *site.Visit, token string) string { return v.Site.Origin + "/claim/" + token }

func issueLink(v *site.Visit) error {
	view, err := find(v)
	if err != nil {
		return err
	}
	member, err := v.Site.Networks.Member(v, v.Who, view.ID, v.Path("user"))
	if err != nil {
		return err
	}
	return showLink(v, view, member.UserID, nameOf(member))
}

// showLink answers the POST itself, since only a hash of the token is kept.
func showLink(v *site.Visit, view network.View, userID, name string) error {
	token, err := v.Site.Networks.SignInLink(v, v.Who, view.ID, userID)
	if err != nil {
		return err
	}
	return v.Show("Sign-in link", linkPage(view, name, ClaimURL(v, token)))
}

func nameOf(m network.Member) string { return cmp.Or(m.Name, m.Email, "Someone with an account") }

func replaceLink(v *site.Visit) error {
	_, err := v.Site.Networks.RotateCode(v, v.Who, v.Path("id"))
	return v.Back("Here is the new link. The old one no longer works.", err)
}

func setRole(v *site.Visit) error {
	role := network.Role(v.Text("role"))
	if role != network.RoleOwner && role != network.RoleMember {
		return fault.New(fault.Invalid, "A role is owner or member.")
	}
	_, err := v.Site.Networks.SetRole(v, v.Who, v.Path("id"), v.Path("user"), role)
	return v.Back("The role is changed.", err)
}

func remove(v *site.Visit) error {
	return v.Back("Removed from the network.", v.Site.Networks.Remove(v, v.Who, v.Path("id"), v.Path("user")))
}

func suspend(v *site.Visit) error {
	return v.Back("Suspended. They stay out until you reinstate them.", v.Site.Networks.Suspend(v, v.Who, v.Path("id"), v.Path("user")))
}

func reinstate(v *site.Visit) error {
	return v.Back("Reinstated. They are welcome back.", v.Site.Networks.Reinstate(v, v.Who, v.Path("id"), v.Path("user")))
}
