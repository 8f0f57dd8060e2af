package intents

import (
	"errors"
	"strconv"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

// shelf is a tab of the list.
type shelf struct {
	key, label, emptyTitle, emptyText string
	holds                             func(tracked) bool
}

var shelves = []shelf{
	{"active", "Active", "No active intents", "Say what you seek or offer, and your agent starts looking.", tracked.active},
	{"paused", "Paused", "Nothing is paused", "Pause an intent to keep it without getting new introductions.", func(t tracked) bool { return t.Live() && !t.active() }},
	{"ended", "Ended", "Nothing has ended", "Intents that you fulfil or archive are kept here.", func(t tracked) bool { return !t.Live() }},
}

func showList(v *site.Visit) error {
	all, err := own(v)
	if err != nil {
		return err
	}
	shown := shelves[0]
	for _, s := range shelves {
		if s.key == v.Query("show") {
			shown = s
		}
	}
	var tabs []ui.Link
	for _, s := range shelves {
		tabs = append(tabs, ui.Link{Label: s.label, Path: "/intents?show=" + s.key, Current: s.key == shown.key})
	}
	return v.Show("Intents", listPage(tabs, shown, only(all, shown.holds), v.Paging("page", 20)))
}

type detail struct {
	tracked
	joined        []network.View
	questions     []question.Question
	introductions []opportunity.View
	total         int
	paging        ui.Paging
}

func showIntent(v *site.Visit) error {
	view, err := v.Site.Intents.Get(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	progress, progressErr := v.Site.Matching.Progress(v, v.Who)
	networks, networksErr := joined(v)
	questions, questionsErr := v.Site.Questions.List(v, v.Who, question.Pending)
	if view.ByRoster {
		view.Source.Type = intent.FromRoster
	}
	d := detail{tracked: tracked{view, progress[view.ID]}, joined: networks, paging: v.Paging("page", 10)}
	d.questions = only(questions, func(q question.Question) bool { return q.Intent == view.ID })
	d.introductions, d.total, err = v.Site.Opportunities.List(v, v.Who, opportunity.Filter{Intent: view.ID, Offset: d.paging.Offset(), Limit: d.paging.Size})
	if err := errors.Join(err, progressErr, networksErr, questionsErr); err != nil {
		return err
	}
	return v.Show("Your intent", intentPage(d))
}

func target(v *site.Visit) intent.Target { return intent.Target{IntentID: v.Path("id")} }

func update(v *site.Visit, change intent.Edit, notice string) error {
	change.Target = target(v)
	err := site.Valid(change)
	if err == nil {
		_, err = v.Site.Intents.Update(v, v.Who, change)
	}
	return v.Back(notice, err)
}

func edit(v *site.Visit) error {
	text, err := typed(v)
	if err != nil {
		return err
	}
	now, err := v.Site.Intents.Get(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	// What they left alone is not sent: new words may have another side, and a roster's may not pass as typed ones.
	change := intent.Edit{Incognito: &now.Incognito}
	if text != now.Text {
		change.Text = text
	}
	if side := intent.Side(v.Text("side")); side != now.Side {
		change.Side = side
	}
	return update(v, change, "Saved.")
}

func setRoom(v *site.Visit) error {
	room, err := v.Number("room", "Room", 0, intent.MostRoom)
	if err != nil {
		return err
	}
	return update(v, intent.Edit{Room: &room}, "Saved.")
}

func roomOptions() []ui.Option {
	options := []ui.Option{{Value: "0", Label: "Let each network decide"}}
	for n := 1; n <= intent.MostRoom; n++ {
		options = append(options, ui.Option{Value: strconv.Itoa(n), Label: ui.Count(n, "person", "people")})
	}
	return options
}

func setIncognito(v *site.Visit) error {
	if v.On("incognito") {
		return update(v, intent.Edit{Incognito: new(true)}, "Incognito is on. Nobody else sees these words.")
	}
	return update(v, intent.Edit{Incognito: new(false)}, "Incognito is off.")
}

func setStatus(status intent.Status, notice string) func(*site.Visit) error {
	return func(v *site.Visit) error {
		_, err := v.Site.Intents.SetStatus(v, v.Who, intent.StatusChange{Target: target(v), Status: status})
		return v.Back(notice, err)
	}
}

func setShared(shared bool, notice string) func(*site.Visit) error {
	return func(v *site.Visit) error {
		_, err := v.Site.Intents.SetShared(v, v.Who, intent.Link{Target: target(v), NetworkID: v.Path("network")}, shared)
		return v.Back(notice, err)
	}
}

func fulfil(v *site.Visit) error {
	_, err := v.Site.Intents.Fulfil(v, v.Who, target(v))
	return v.Back("Glad it worked out.", err)
}

func archive(v *site.Visit) error {
	if _, err := v.Site.Intents.Archive(v, v.Who, target(v)); err != nil {
		return err
	}
	return v.Go("/intents", "Archived. You will find it under Ended.")
}
