package entrance

import (
	"net/url"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
	"parley/internal/surface/web/networks"
	"parley/internal/surface/web/site"
	"parley/internal/surface/wire"
)

func showInvitation(v *site.Visit) error {
	view, newcomers, err := v.Site.Networks.Preview(v, v.Who, wire.Peer(v.R), v.Path("code"))
	if err != nil {
		return err
	}
	if view.JoinedAt != nil {
		return v.Go("/networks/"+view.ID, "You are already a member.")
	}
	return v.ShowAlone("Join "+view.Title, invitationPage(view, url.PathEscape(v.Path("code")), v.Me.Name, newcomers))
}

func join(v *site.Visit) error { return networks.Join(v, network.Entry{Code: v.Path("code")}) }

func greet(v *site.Visit) (network.Arrival, error) {
	arrival, err := v.Site.Networks.Greet(v, wire.Peer(v.R), v.Path("token"))
	if fault.Is(err, fault.Gone) {
		err = fault.New(fault.Gone, "This link has been used, replaced, or is over a week old. "+
			"If you have set a password, sign in with it. If not, ask whoever sent the link for a new one.")
	}
	return arrival, err
}

func showClaim(v *site.Visit) error {
	arrival, err := greet(v)
	if err != nil {
		return err
	}
	return v.ShowAlone("Welcome", claimPage(arrival.User, arrival.Network, v.R.URL.EscapedPath(), v.Me.Name))
}

func claim(v *site.Visit) error {
	arrival, err := greet(v)
	if err != nil {
		return err
	}
	session, err := v.Site.Accounts.Claim(v, wire.Peer(v.R), v.Path("token"), v.Raw("password"))
	if err != nil {
		return err
	}
	v.SignIn(session)
	var notice string
	if v.Site.Outbox.On() && session.User.Address == account.Imposed && outbox.Deliverable(session.User.Email) {
		notice = "Confirm your address under Settings, Mail, to get introductions by mail and to be able to reset your password."
	}
	if v.On("join") && arrival.Network.Invited() {
		// The link is used up by now, so a refusal must not lead back to it.
		if _, _, err := v.Site.Networks.Enter(v, access.Person(session.User.ID), network.Entry{NetworkID: arrival.Network.ID}); err != nil {
			notice = "Your account is ready, but you have not joined the network. " + wire.Refuse(v, v.Site.Log, err).Message
		}
	}
	return v.Resume("/welcome", notice)
}
