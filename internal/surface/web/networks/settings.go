package networks

import (
	"parley/internal/core/fault"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
)

const highestCap = 1000

func showNew(v *site.Visit) error { return v.Show("New network", newPage()) }

func readDraft(v *site.Visit) (network.Draft, error) {
	draft := network.Draft{Title: v.Text("title"), Prompt: v.Text("prompt"), Policy: network.Policy(v.Text("policy"))}
	if draft.Title == "" {
		return draft, fault.New(fault.Invalid, "Give the network a name.")
	}
	return draft, site.Valid(draft)
}

func create(v *site.Visit) error {
	draft, err := readDraft(v)
	if err != nil {
		return err
	}
	view, err := v.Site.Networks.Create(v, v.Who, draft)
	if err != nil {
		return err
	}
	return v.Go(pathOf(view.ID)+"/members", "Your network is ready. Now bring people in.")
}

func showSettings(v *site.Visit) error {
	view, err := find(v)
	if err != nil {
		return err
	}
	if view.Role != network.RoleOwner {
		return fault.New(fault.Forbidden, "Only an owner of the network can see its settings.")
	}
	return v.Show("Settings of "+view.Title, settingsPage(view))
}

func update(v *site.Visit) error {
	draft, err := readDraft(v)
	if err != nil {
		return err
	}
	limit, err := v.Number("cap", "Introductions for each member", 1, highestCap)
	if err != nil {
		return err
	}
	_, _, err = v.Site.Networks.Update(v, v.Who, v.Path("id"), network.Settings{Title: &draft.Title, Prompt: &draft.Prompt, Policy: draft.Policy, Cap: limit})
	return v.Back("Saved.", err)
}

func dissolve(v *site.Visit) error {
	if err := v.Site.Networks.Delete(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	return v.Go("/networks", "The network is deleted.")
}
