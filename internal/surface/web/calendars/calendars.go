// Package calendars holds the pages of a network's event: its schedule, and how an owner sets it up.
package calendars

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"parley/internal/core/fault"
	"parley/internal/people/calendar"
	"parley/internal/people/grant"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	const event = "/networks/{id}/event"
	s.Handle("GET "+event, s.As("read_network_event"), show)
	s.Handle("GET "+event+"/edit", s.As("set_network_event"), showEdit)
	s.Handle("POST "+event, s.As("set_network_event"), func(v *site.Visit) error {
		e := calendar.Event{
			StartsOn: v.Text("start"), EndsOn: cmp.Or(v.Text("end"), v.Text("start")), Timezone: v.Text("timezone"), Place: v.Text("place"),
			Themes: strings.FieldsFunc(v.Text("themes"), func(r rune) bool { return r == '\n' }),
		}
		if err := site.Valid(e); err != nil {
			return err
		}
		_, err := s.Calendars.Set(v, v.Who, v.Path("id"), e)
		return done(v, "Saved.", err)
	})
	s.Handle("POST "+event+"/remove", s.As("remove_network_event"), func(v *site.Visit) error {
		return done(v, "The event is removed.", s.Calendars.Remove(v, v.Who, v.Path("id")))
	})
	s.Handle("POST "+event+"/feed", s.As("connect_network_calendar"), func(v *site.Visit) error {
		return done(v, "", s.Calendars.ConnectFeed(v, v.Who, v.Path("id"), v.Text("feed")))
	})
	s.Handle("POST "+event+"/google", s.As("connect_network_calendar"), func(v *site.Visit) error {
		return done(v, "", s.Calendars.ConnectGoogle(v, v.Who, v.Path("id"), v.Text("calendar")))
	})
	s.Handle("POST "+event+"/sync", s.As("sync_network_calendar"), func(v *site.Visit) error {
		return done(v, "", s.Calendars.Sync(v, v.Who, v.Path("id")))
	})
	s.Handle("POST "+event+"/disconnect", s.As("disconnect_network_calendar"), func(v *site.Visit) error {
		return done(v, "The calendar is disconnected.", s.Calendars.Disconnect(v, v.Who, v.Path("id")))
	})
}

func pathOf(networkID string) string { return "/networks/" + networkID + "/event" }

func done(v *site.Visit, notice string, err error) error {
	if err != nil {
		return err
	}
	return v.Go(pathOf(v.Path("id")), notice)
}

// page is a network with its event, whose Phase is empty if it has none.
type page struct {
	view  network.View
	event calendar.Programme
}

func (p page) owned() bool { return p.view.Role == network.RoleOwner }

func find(v *site.Visit, w calendar.Window) (p page, err error) {
	if p.view, err = v.Site.Networks.Get(v, v.Who, v.Path("id")); err != nil {
		return p, err
	} else if p.view.Personal {
		return p, site.ErrNoPage
	}
	if p.event, err = v.Site.Calendars.Read(v, v.Who, p.view.ID, w); errors.Is(err, calendar.ErrNoEvent) {
		return p, nil
	}
	return p, err
}

func show(v *site.Visit) error {
	const suggested = 3
	paging, past := v.Paging("page", 50), v.Query("past") != ""
	p, err := find(v, calendar.Window{Past: past, Skip: paging.Offset(), Most: paging.Size})
	if err != nil {
		return err
	}
	var near calendar.Programme
	// A schedule that can be seen at a glance needs no suggestions.
	if p.event.Total > suggested && paging.Number == 1 && !past {
		if near, err = nearOwnIntents(v, p.view.ID, suggested); err != nil {
			return err
		}
	}
	return v.Show(p.view.Title, eventPage(p, near.Sessions, paging, past))
}

func nearOwnIntents(v *site.Visit, networkID string, most int) (near calendar.Programme, err error) {
	own, err := v.Site.Intents.All(v, v.Who)
	var topics []string
	for _, one := range own {
		if one.Live() && slices.Contains(one.Networks, networkID) {
			topics = append(topics, one.Summary)
		}
	}
	if len(topics) == 0 {
		return near, err
	}
	return v.Site.Calendars.Near(v, v.Who, networkID, strings.Join(topics, "\n"), most)
}

func showEdit(v *site.Visit) error {
	p, err := find(v, calendar.Window{})
	if err != nil {
		return err
	} else if !p.owned() {
		return fault.New(fault.Forbidden, "Only an owner of the network can do that.")
	}
	allowed, err := v.Site.Grants.Has(v, v.Who.Person, grant.Calendar)
	if err != nil {
		return err
	}
	p.event.Timezone = cmp.Or(p.event.Timezone, v.Now().Location().String())
	return v.Show(p.view.Title, editPage(p, v.Site.Grants.Available(), allowed))
}

const dayLayout = "Monday 2 January"

// byDay parts a schedule by the day on which each session starts.
func byDay(sessions []calendar.Session) (days [][]calendar.Session) {
	for i, session := range sessions {
		if i == 0 || !sameDay(session.Start, sessions[i-1].Start) {
			days = append(days, nil)
		}
		days[len(days)-1] = append(days[len(days)-1], session)
	}
	return days
}

func sameDay(a, b time.Time) bool { return a.Format(time.DateOnly) == b.Format(time.DateOnly) }

// hours says when a session is, given its first day.
func hours(s calendar.Session) string {
	const clock = "15:04"
	switch last := s.End.Add(-time.Second); {
	case s.AllDay && sameDay(s.Start, last):
		return "All day"
	case s.AllDay:
		return "Until " + last.Format(dayLayout)
	case s.End.Equal(s.Start):
		return s.Start.Format(clock)
	case sameDay(s.Start, last):
		return s.Start.Format(clock) + "–" + s.End.Format(clock)
	}
	return s.Start.Format(clock) + " until " + s.End.Format(dayLayout+", "+clock)
}

func leftOut(source *calendar.Source) string {
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(source.LeftOut)) {
		counts = append(counts, fmt.Sprint(ui.Count(source.LeftOut[reason], "entry", "entries"), " ", reason))
	}
	return "Left out: " + strings.Join(counts, "; ") + "."
}
