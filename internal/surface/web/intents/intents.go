// Package intents is home, a person's intents, and the welcome that leads to their first.
package intents

import (
	"errors"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Home", Path: "/", Icon: "home", Order: 10, Tab: true})
	s.Link(site.Link{Label: "Intents", Path: "/intents", Icon: "target", Order: 50})

	s.Handle("GET /{$}", site.Member, showHome)
	s.Handle("POST /intents", s.As("create_intent"), propose)
	s.Handle("POST /intents/reword", s.As("create_intent"), propose) // a page's forms are told apart by their address
	s.Handle("GET /intents/review", site.Member, showReview)
	s.Handle("POST /intents/confirm", s.As("confirm_intent"), confirm)
	s.Handle("POST /intents/discard", site.Member, discard)

	s.Handle("GET /intents", s.As("read_intents"), showList)
	s.Handle("GET /intents/{id}", s.As("read_intents"), showIntent)
	s.Handle("POST /intents/{id}/edit", s.As("update_intent"), edit)
	s.Handle("POST /intents/{id}/room", s.As("update_intent"), setRoom)
	s.Handle("POST /intents/{id}/incognito", s.As("update_intent"), setIncognito)
	s.Handle("POST /intents/{id}/pause", s.As("set_intent_status"), setStatus(intent.StatusPaused, "Paused. No new introductions will start."))
	s.Handle("POST /intents/{id}/resume", s.As("set_intent_status"), setStatus(intent.StatusActive, "Resumed."))
	s.Handle("POST /intents/{id}/fulfil", s.As("fulfil_intent"), fulfil)
	s.Handle("POST /intents/{id}/archive", s.As("delete_intent"), archive)
	s.Handle("POST /intents/{id}/share/{network}", s.As("create_intent_index"), setShared(true, "Shared."))
	s.Handle("POST /intents/{id}/unshare/{network}", s.As("delete_intent_index"), setShared(false, "It is no longer shared there."))

	s.Handle("GET /welcome", site.Member, showWhoYouAre)
	s.Handle("POST /welcome", s.As("update_profile"), saveWhoYouAre)
	s.Handle("GET /welcome/network", site.Member, showNetworks)
	s.Handle("POST /welcome/join", s.As("create_network_membership"), join)
	s.Handle("POST /welcome/join/{network}", s.As("create_network_membership"), join)
	s.Handle("GET /welcome/intent", site.Member, showFirstIntent)
	s.Handle("POST /welcome/intent", s.As("create_intent"), proposeFirst)
	s.Handle("POST /welcome/done", s.As("complete_onboarding"), finishWelcome("/"))
	s.Handle("POST /welcome/organise", s.As("complete_onboarding"), finishWelcome("/networks/new"))
}

// tracked is an intent, and how far matching has come with it.
type tracked struct {
	intent.View
	match.Progress
}

// own returns the visitor's intents, newest first.
func own(v *site.Visit) ([]tracked, error) {
	views, viewsErr := v.Site.Intents.All(v, v.Who)
	progress, progressErr := v.Site.Matching.Progress(v, v.Who)
	all := make([]tracked, len(views))
	for i, view := range views {
		all[i] = tracked{view, progress[view.ID]}
	}
	return all, errors.Join(viewsErr, progressErr)
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

func (t tracked) active() bool { return t.Status == intent.StatusActive }

func (t tracked) path(more string) string { return "/intents/" + t.ID + more }

// joined returns the communities that the visitor is a member of.
func joined(v *site.Visit) ([]network.View, error) {
	mine, err := v.Site.Networks.Mine(v, v.Who)
	return only(mine, func(n network.View) bool { return !n.Personal && n.JoinedAt != nil }), err
}
