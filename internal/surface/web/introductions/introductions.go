// Package introductions holds the pages on which people see their introductions, and answer them.
package introductions

import (
	"cmp"
	"errors"
	"slices"

	"parley/internal/core/fault"
	"parley/internal/discovery/checkin"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/calendar"
	"parley/internal/people/safety"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const pageSize = 20

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Introductions", Path: "/introductions", Icon: "meet", Order: 20, Tab: true, Under: []string{"/o/"}, Count: countAwaited})
	s.Handle("GET /introductions", s.As("list_opportunities"), showList)
	s.Handle("GET /o/{id}", s.As("list_opportunities"), showOne)
	s.Handle("POST /o/{id}/accept", s.As("update_opportunity"), accept)
	s.Handle("POST /o/{id}/pass", s.As("update_opportunity"), pass)
	s.Handle("POST /o/{id}/met", s.As("record_meeting"), recordMeeting)
}

func countAwaited(v *site.Visit) (int, error) { return v.Site.Opportunities.CountAwaited(v, v.Who) }

// tab is a stage, with the words for when it holds nothing.
type tab struct {
	stage                 opportunity.Stage
	label, nothing, until string
}

var tabs = []tab{
	{opportunity.YourMove, "Your move", "Nothing waits for you", "When your agent and another agree that you should meet, the introduction appears here."},
	{opportunity.TheirMove, "Waiting", "You are not waiting for anyone", "An introduction that you have accepted stays here until the other person answers."},
	{opportunity.Connected, "Connected", "No connections yet", "When you both say yes, you can write to each other."},
	{opportunity.Past, "Past", "Nothing has ended", "Introductions that were passed on, or that ran out, are kept here."},
}

func showList(v *site.Visit) error {
	current := tabs[max(0, slices.IndexFunc(tabs, func(t tab) bool { return string(t.stage) == v.Query("show") }))]
	paging := v.Paging("page", pageSize)
	views, total, err := v.Site.Opportunities.List(v, v.Who, opportunity.Filter{Stage: current.stage, Offset: paging.Offset(), Limit: paging.Size})
	if err != nil {
		return err
	}
	awaited, err := countAwaited(v)
	if err != nil {
		return err
	}
	links := make([]ui.Link, len(tabs))
	for i, t := range tabs {
		links[i] = ui.Link{Label: t.label, Path: listPath(t.stage), Current: t == current}
		if t.stage == opportunity.YourMove {
			links[i].Count = awaited
		}
	}
	suggested, suggestedErr := v.Site.Opportunities.Suggestions(v, v.Who)
	snoozes, snoozesErr := v.Site.Opportunities.Snoozes(v, v.Who)
	if err := errors.Join(suggestedErr, snoozesErr); err != nil {
		return err
	}
	return v.Show("Introductions", listPage(links, current, views, paging, total, reminders(len(suggested), len(snoozes))))
}

// reminders lead to what waits on the pages beside the list.
func reminders(suggested, snoozes int) (links []ui.Link) {
	if suggested > 0 {
		links = append(links, ui.Link{Label: "You could introduce " + ui.Count(suggested, "pair", "pairs") + " of people", Path: "/introductions/made", Icon: "meet"})
	}
	if snoozes > 0 {
		links = append(links, ui.Link{Label: "You have snoozed new introductions", Path: "/introductions/limits", Icon: "clock"})
	}
	return links
}

func listPath(stage opportunity.Stage) string { return "/introductions?show=" + string(stage) }

// introduction is all that its page shows.
type introduction struct {
	opportunity.View
	safety.Standing
	// Wish is the viewer's own intent. It is zero if their profile was the evidence, or if it is gone.
	Wish  intent.View
	Turns []negotiation.TurnView
	Event calendar.Programme
	// Doubts are the uptake questions that wait, and Met is the viewer's answer after two yeses.
	Doubts []question.Question
	Met    checkin.Answer
}

func showOne(v *site.Visit) (err error) {
	var in introduction
	if in.View, err = v.Site.Opportunities.Get(v, v.Who, v.Path("id")); err != nil {
		if made, err := v.Site.Opportunities.Referral(v, v.Who, v.Path("id")); err == nil { // an introducer's cards link here too
			return v.Go("/introductions/made#suggestion-"+made.ID, "")
		}
		return gone(v, err)
	}
	if in.Standing, err = v.Site.Safety.With(v, v.Who, in.Other.ID); err != nil {
		return err
	}
	if in.Turns, err = v.Site.Negotiations.Behind(v, v.Who, in.ID); err != nil {
		return err
	}
	var doubtsErr, metErr error
	in.Doubts, doubtsErr = v.Site.CheckIns.Waiting(v, v.Who, question.Uptake, in.ID)
	in.Met, metErr = v.Site.CheckIns.AnswerOn(v, v.Who, in.ID)
	if err := errors.Join(doubtsErr, metErr); err != nil {
		return err
	}
	if in.Intent != "" {
		if in.Wish, err = v.Site.Intents.Get(v, v.Who, in.Intent); err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	if in.Event, err = eventOf(v, in); err != nil {
		return err
	}
	return v.Show(in.Other.Name, introductionPage(in))
}

// gone takes an open page off an introduction that went with the other person's account.
func gone(v *site.Visit, err error) error {
	if fault.Is(err, fault.NotFound) && v.Quiet() {
		return v.Go("/introductions", "")
	}
	return err
}

func accept(v *site.Visit) error {
	_, err := v.Site.Opportunities.Decide(v, v.Who, v.Path("id"), opportunity.Accepted)
	return v.Back("", err)
}

func pass(v *site.Visit) error {
	view, err := v.Site.Opportunities.Decide(v, v.Who, v.Path("id"), opportunity.Rejected)
	if err != nil {
		return err
	}
	return v.Go("/introductions", "You passed on meeting "+view.Other.Name+".")
}

func recordMeeting(v *site.Visit) error {
	return v.Back("Thanks for telling.", v.Call("record_meeting", map[string]any{"opportunityId": v.Path("id"), "answer": v.Text("answer")}, nil))
}

// judges says which tier found an introduction.
var judges = map[string]string{
	"local": "Matched by Parley’s local judge, with no language model.",
	"model": "Matched by a language model.",
	"":      "Made by hand, with no search.",
}

// networkName is empty once either has left the network in which they were found.
func (in introduction) networkName() string {
	if i := slices.IndexFunc(in.Networks, func(n safety.Named) bool { return n.ID == in.Network }); i >= 0 {
		return in.Networks[i].Name
	}
	return ""
}

// unasked means that the other person has not been shown the introduction.
func (in introduction) unasked() bool {
	return in.Me.Role == opportunity.RoleSeeker && in.Me.ConsentedAt == nil
}

// step is a third of the track. Its state is "done", "now" or "".
type step struct{ who, says, state string }

func (in introduction) track() []step {
	mine, theirs := step{"You", "Your move", "now"}, step{in.Other.Name, "Yet to answer", ""}
	if in.Me.ConsentedAt != nil {
		mine, theirs = step{"You", "Said yes", "done"}, step{in.Other.Name, "Their move", "now"}
	}
	if in.unasked() {
		theirs.says = "Asked after your yes"
	}
	agents := step{"Your agents", "Agreed", "done"}
	if in.Other.ConsentedAt == nil {
		return []step{agents, mine, theirs}
	}
	theirs.says, theirs.state = "Said yes", "done"
	if in.Me.ConsentedAt == nil || in.Me.ConsentedAt.After(*in.Other.ConsentedAt) {
		return []step{agents, theirs, mine}
	}
	return []step{agents, mine, theirs}
}

// outlook says what happens next.
func (in introduction) outlook() string {
	name := in.Other.Name
	switch stage := in.Stage(); {
	case in.Blocked:
		return "You have blocked " + name + "."
	case stage == opportunity.Past:
		return "Nothing more is needed from you. Your agent keeps looking for as long as you have an active intent."
	case stage == opportunity.Connected:
		return "You can now write to each other."
	case stage == opportunity.TheirMove && in.Person.Unclaimed:
		return name + " has not signed in yet. The introduction will be waiting when they do."
	case stage == opportunity.TheirMove:
		return "It is in their introductions now. If they say yes too, your conversation opens."
	case in.unasked():
		return name + " has not been shown this. They are asked only if you accept."
	case in.Other.ConsentedAt != nil:
		return "Accept, and your conversation opens."
	}
	return "You have both been asked. If you both accept, your conversation opens."
}

// wordless stands in for a turn that an agent took without a message.
var wordless = map[negotiation.Action]string{
	negotiation.Outreach: "Proposed an introduction.", negotiation.Counter: "Made another proposal.",
	negotiation.Question: "Asked for more.", negotiation.Accept: "Agreed.",
}

func wordsOf(turn negotiation.TurnView) string { return cmp.Or(turn.Message, wordless[turn.Action]) }
