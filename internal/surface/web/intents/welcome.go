package intents

import (
	"errors"
	"net/url"
	"path"
	"slices"

	"parley/internal/core/fault"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
	"parley/internal/people/profile"
	"parley/internal/surface/web/site"
)

// waiting returns the best few introductions that wait for the visitor, as they do for someone from a roster, and their number.
func waiting(v *site.Visit) ([]opportunity.View, int, error) {
	return v.Site.Opportunities.List(v, v.Who, opportunity.Filter{Awaited: true, BestFirst: true, Limit: fewIntroductions})
}

func showWhoYouAre(v *site.Visit) error {
	_, count, err := waiting(v)
	if err != nil {
		return err
	}
	return v.ShowAlone("Welcome", whoYouArePage(v.Me, count))
}

func saveWhoYouAre(v *site.Visit) error {
	change := profile.Edit{Name: new(v.Text("name")), Location: new(v.Text("location")), Bio: new(v.Text("intro"))}
	if err := site.Valid(change); err != nil {
		return err
	}
	if _, err := v.Site.Profiles.Edit(v, v.Who, change); err != nil {
		return err
	}
	networks, err := joined(v)
	if err != nil {
		return err
	}
	if len(networks) == 0 {
		return v.Go("/welcome/network", "")
	}
	return v.Go("/welcome/intent", "")
}

func showNetworks(v *site.Visit) error {
	invitations, invitationsErr := v.Site.Networks.Invitations(v, v.Who)
	open, openErr := v.Site.Networks.Public(v, v.Who)
	if err := errors.Join(invitationsErr, openErr); err != nil {
		return err
	}
	open = only(open, func(n network.View) bool {
		return !slices.ContainsFunc(invitations, func(i network.Invitation) bool { return i.NetworkID == n.ID })
	})
	slices.SortStableFunc(open, func(a, b network.View) int { return b.MemberCount - a.MemberCount })
	return v.ShowAlone("Join a network", networksPage(invitations, open, v.Paging("page", 5)))
}

func join(v *site.Visit) error {
	entry := network.Entry{NetworkID: v.Path("network"), Sharing: network.Sharing{AutoAssign: new(true)}}
	if entry.NetworkID == "" {
		link, err := url.Parse(v.Text("link"))
		if err != nil || link.Path == "" {
			return fault.New(fault.Invalid, "Paste the whole invitation link, or its code.")
		}
		entry.Code = path.Base(link.Path)
	}
	if err := site.Valid(entry); err != nil {
		return err
	}
	entered, _, err := v.Site.Networks.Enter(v, v.Who, entry)
	if err != nil {
		return err
	}
	return v.Go("/welcome/intent", "You have joined "+entered.Title+".")
}

func showFirstIntent(v *site.Visit) error {
	all, ownErr := own(v)
	found, _, waitingErr := waiting(v)
	if err := errors.Join(ownErr, waitingErr); err != nil {
		return err
	}
	if said := only(all, tracked.active); len(said) > 0 {
		return v.ShowAlone("Your answers", answersPage(said, found))
	}
	return v.ShowAlone("What you seek", firstIntentPage(found))
}

func proposeFirst(v *site.Visit) error {
	review, notice, err := readText(v)
	if err == nil {
		err = v.Call("complete_onboarding", map[string]any{}, nil)
	}
	if err != nil {
		return err
	}
	return v.Go(review, notice)
}

func finishWelcome(next string) func(*site.Visit) error {
	return func(v *site.Visit) error {
		if err := v.Call("complete_onboarding", map[string]any{}, nil); err != nil {
			return err
		}
		return v.Go(next, "")
	}
}
