// Package negotiator holds the page that shows what a person's agent knows, and what it said for them.
package negotiator

import (
	"cmp"
	"slices"

	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/notebook"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const home = "/settings/negotiator"

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET "+home, s.As(notebook.ListSkill), show)
	s.Handle("POST "+home, s.As(notebook.AddSkill), func(v *site.Visit) error {
		_, err := s.Notebook.Dictate(v, v.Who, notebook.Kind(v.Text("kind")), v.Text("text"), "")
		return v.Back("Your agent will keep to it.", err)
	})
	s.Handle("GET "+home+"/{id}", s.As(notebook.ListSkill), func(v *site.Visit) error {
		entry, err := s.Notebook.Get(v, v.Who, v.Path("id"))
		if err != nil {
			return err
		}
		return v.Show("Edit a note", editPage(entry))
	})
	s.Handle("POST "+home+"/{id}", s.As(notebook.EditSkill), func(v *site.Visit) error {
		if _, err := s.Notebook.Edit(v, v.Who, v.Path("id"), v.Text("text")); err != nil {
			return err
		}
		return v.Go(home, "Saved.")
	})
	s.Handle("POST "+home+"/{id}/remove", s.As(notebook.RemoveSkill), func(v *site.Visit) error {
		_, err := s.Notebook.Remove(v, v.Who, v.Path("id"))
		return v.Back("Forgotten.", err)
	})
	s.Handle("GET "+home+"/negotiations/{id}", s.As("get_negotiation"), func(v *site.Visit) error {
		view, err := s.Negotiations.Get(v, v.Who, v.Path("id"))
		if err != nil {
			return err
		}
		return v.Show("A negotiation", negotiationPage(view))
	})
}

// shelf is the entries of one kind.
type shelf struct {
	title   string
	kind    notebook.Kind
	entries []notebook.Entry
	paging  ui.Paging
}

var kinds = []ui.Option{
	{Value: string(notebook.Limit), Label: "A limit", Hint: "A price, a time, a place or something you rule out. Your agent says no for you."},
	{Value: string(notebook.Rule), Label: "Something to keep private", Hint: "While you have such a rule, your agent and new introductions quote none of your words."},
	{Value: string(notebook.Tactic), Label: "A tactic", Hint: "How you like it to negotiate. Only a language model or your own agent can follow one."},
}

func show(v *site.Visit) error {
	entries, err := v.Site.Notebook.List(v, v.Who)
	if err != nil {
		return err
	}
	shelves := []shelf{
		{title: "Disclosure rules", kind: notebook.Rule}, {title: "Limits", kind: notebook.Limit},
		{title: "Tactics", kind: notebook.Tactic}, {title: "People", kind: notebook.Dossier},
	}
	for i := range shelves {
		s := &shelves[i]
		s.entries = slices.DeleteFunc(slices.Clone(entries), func(e notebook.Entry) bool { return e.Kind != s.kind })
		s.paging = v.Paging(string(s.kind), 10)
	}
	shelves = slices.DeleteFunc(shelves, func(s shelf) bool { return len(s.entries) == 0 })
	paging := v.Paging("page", 10)
	views, total, err := v.Site.Negotiations.List(v, v.Who, negotiation.Filter{Offset: paging.Offset(), Limit: paging.Size})
	if err != nil {
		return err
	}
	return v.Show("Negotiator", homePage(shelves, views, paging, total))
}

func negotiationPath(id string) string { return home + "/negotiations/" + id }

func titleOf(view negotiation.View) string {
	return "With " + cmp.Or(view.Counterparty.Name, "someone in your network")
}

// standing returns where a negotiation stands, and the tone of its badge.
func standing(view negotiation.View) (label, tone string) {
	if view.Outcome == nil {
		switch view.Status {
		case "input_required":
			return "Waits for your answer", "warm"
		case "waiting_for_agent":
			return "Waits for your own agent", ""
		}
		return "Under way", ""
	}
	if view.Outcome.HasOpportunity {
		return "Agreed", "cool"
	}
	return endings[view.Outcome.Reason], ""
}

var endings = map[string]string{"declined": "Declined", "screened_out": "Screened out", "stalled": "No decision", "expired": "Expired"}

var tiers = map[negotiation.Tier]string{
	negotiation.ByLocal: "by Parley’s own rules", negotiation.ByModel: "by the language model", negotiation.ByOutside: "from outside Parley",
}

var deeds = map[negotiation.Action]string{
	negotiation.Outreach: "reached out", negotiation.Counter: "answered", negotiation.Question: "asked",
	negotiation.Accept: "agreed", negotiation.Decline: "declined", negotiation.Withdraw: "withdrew",
}

// reasonFor says why the reader's agent played a turn. The local tier gives a reason only for a no.
func reasonFor(view negotiation.View, turn negotiation.TurnView) string {
	switch {
	case turn.Reasoning != "" || turn.Tier != negotiation.ByLocal:
		return turn.Reasoning
	case turn.Action != negotiation.Decline && turn.Action != negotiation.Withdraw:
		return "It found nothing against it in your terms and limits."
	case view.Outcome != nil:
		return view.Outcome.Reasoning
	}
	return ""
}
