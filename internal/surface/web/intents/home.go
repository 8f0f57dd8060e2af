package intents

import (
	"errors"
	"net/url"
	"slices"

	"parley/internal/core/fault"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/surface/web/site"
)

// fewIntroductions and fewIntents are what home shows. Their own pages have the rest.
const fewIntroductions, fewIntents = 4, 6

type home struct {
	greeting string
	alone    bool // in no network
	// fresh are the intents that were just confirmed, and active the others.
	fresh, active []tracked
	// arrived are the fresh intents' introductions, and awaited the others that wait for an answer.
	arrived map[string][]opportunity.View
	awaited []opportunity.View
	drafts  []string
	inbox   int
}

func showHome(v *site.Visit) error {
	if v.Me.Onboarding.CompletedAt == nil {
		return v.Go("/welcome", "")
	}
	all, ownErr := own(v)
	networks, networksErr := joined(v)
	drafts, draftsErr := v.Site.Intents.Unconfirmed(v, v.Who)
	inbox, inboxErr := v.Site.Questions.CountWaiting(v, v.Who)
	open, _, openErr := v.Site.Opportunities.List(v, v.Who, opportunity.Filter{Statuses: []opportunity.Status{opportunity.Pending}})
	if err := errors.Join(ownErr, networksErr, draftsErr, inboxErr, openErr); err != nil {
		return err
	}
	h := home{greeting: greeting(v.Now(), v.Me.Name), alone: len(networks) == 0, drafts: drafts, inbox: inbox, arrived: map[string][]opportunity.View{}}
	fresh := v.R.URL.Query()["new"]
	for _, t := range all {
		if slices.Contains(fresh, t.ID) {
			h.fresh = slices.Insert(h.fresh, 0, t) // in the order in which they were typed
		} else if t.active() {
			h.active = append(h.active, t)
		}
	}
	for _, o := range open {
		if o.Intent != "" && slices.Contains(fresh, o.Intent) {
			h.arrived[o.Intent] = append(h.arrived[o.Intent], o)
		} else if o.Awaited {
			h.awaited = append(h.awaited, o)
		}
	}
	return v.Show("Home", homePage(h))
}

// longestText is that of intent.Draft.
const longestText = 4000

func typed(v *site.Visit) (string, error) {
	switch text := v.Text("text"); {
	case text == "":
		return "", fault.New(fault.Invalid, "Write what you seek or offer first.")
	case site.Valid(intent.Draft{Text: text}) != nil:
		return "", fault.New(fault.Invalid, "That is too long. Keep it to %d characters.", longestText)
	default:
		return text, nil
	}
}

// reviewPath names proposals by id, so that no private words stand in an address.
func reviewPath(ids []string) string { return "/intents/review?" + url.Values{"p": ids}.Encode() }

func propose(v *site.Visit) error {
	path, notice, err := readText(v)
	if err == nil { // what it rewords
		err = v.Site.Intents.Discard(v, v.Who, v.All("p"))
	}
	if err != nil {
		return err
	}
	return v.Go(path, notice)
}

// readText has a form's text read, and returns where to review it.
func readText(v *site.Visit) (path, notice string, err error) {
	text, err := typed(v)
	if err != nil {
		return "", "", err
	}
	made, err := v.Site.Intents.Propose(v, v.Who, text, v.All("p"))
	var ids []string
	for _, proposal := range made.Proposals {
		ids = append(ids, proposal.ID)
	}
	for _, vague := range made.LeftOut {
		notice += "“" + vague + "” is too general, and was left out. "
	}
	return reviewPath(ids), notice, err
}

func showReview(v *site.Visit) error {
	text, ask, err := v.Site.Intents.Unclear(v, v.Who, v.Query("p"))
	if err != nil {
		return err
	} else if ask != nil {
		return v.Show("Say a little more", unclearPage(v.Query("p"), text, *ask))
	}
	reviews, reviewsErr := v.Site.Intents.Reviews(v, v.Who, v.R.URL.Query()["p"])
	networks, networksErr := joined(v)
	if err := errors.Join(reviewsErr, networksErr); err != nil {
		return err
	}
	return v.Show("Is this right?", reviewPage(reviews, networks))
}

func confirm(v *site.Visit) error {
	var choices []intent.Choice
	for _, id := range v.All("p") {
		choice := intent.Choice{ProposalID: id, Side: intent.Side(v.Text("side-" + id)), Incognito: v.On("incognito-" + id), Networks: v.All("in-" + id)}
		if err := site.Valid(choice); err != nil {
			return err
		}
		choices = append(choices, choice)
	}
	ids, err := v.Site.Intents.ConfirmAs(v, v.Who, choices)
	if err != nil {
		return err
	}
	return v.Go("/?"+url.Values{"new": ids}.Encode(), "")
}

func discard(v *site.Visit) error {
	if err := v.Site.Intents.Discard(v, v.Who, v.All("p")); err != nil {
		return err
	}
	return v.Go("/", "Discarded. Nothing was shared.")
}
