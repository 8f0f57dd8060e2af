// Package radar holds the page that shows what a person can act on, and searches when they ask.
package radar

import (
	"errors"
	"slices"

	"parley/internal/core/fault"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/radar"
	"parley/internal/surface/web/site"
)

// Mount adds the page.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Radar", Path: "/radar", Icon: "compass", Order: 18})
	s.Handle("GET /radar", s.As("read_radar"), show)
	s.Handle("POST /radar/search", s.As("discover_opportunities"), search)
	s.Handle("POST /radar/again", s.As("discover_opportunities"), func(v *site.Visit) error { return discover(v, radar.Request{}) })
	s.Handle("POST /radar/searches/{id}/cancel", s.As("cancel_discovery_run"), func(v *site.Visit) error {
		var ended struct{ Message string }
		if err := v.Call("cancel_discovery_run", map[string]any{"discoveryRunId": v.Path("id")}, &ended); err != nil {
			return err
		}
		return v.Go("/radar", ended.Message)
	})
}

type page struct {
	radar.Radar
	// run is the search that was just asked for, if any.
	run     radar.Run
	intents []intent.View
	snoozed bool
}

func (p page) of(kind radar.Kind) []radar.Card {
	return slices.DeleteFunc(slices.Clone(p.Cards), func(c radar.Card) bool { return c.Kind != kind })
}

func (p page) searching() bool { return p.run.Status == "queued" || p.run.Status == "running" }

func (p page) seeks() bool { return slices.ContainsFunc(p.intents, radar.Searches) }

func (p page) summaryOf(intentID string) string {
	if i := slices.IndexFunc(p.intents, func(v intent.View) bool { return v.ID == intentID }); i >= 0 {
		return p.intents[i].Summary
	}
	return ""
}

func show(v *site.Visit) error {
	var (
		p                            page
		radarErr, intentsErr, runErr error
	)
	p.Radar, radarErr = v.Site.Radar.Read(v, v.Who, radar.Scope{})
	p.intents, intentsErr = v.Site.Intents.All(v, v.Who)
	snoozes, snoozesErr := v.Site.Opportunities.Snoozes(v, v.Who)
	p.snoozed = len(snoozes) > 0
	if id := v.Query("search"); id != "" {
		if runErr = v.Call("get_discovery_run", map[string]any{"discoveryRunId": id}, &p.run); fault.Is(runErr, fault.NotFound) {
			runErr = nil // an old link still shows the radar
		}
	}
	if err := errors.Join(radarErr, intentsErr, snoozesErr, runErr); err != nil {
		return err
	}
	return v.Show("Radar", radarPage(p))
}

// longestQuery is that of radar.Request.
const longestQuery = 500

func search(v *site.Visit) error {
	request := radar.Request{Query: v.Text("text"), Share: v.On("share")}
	if request.Query == "" {
		return fault.New(fault.Invalid, "Write whom you are looking for first.")
	} else if site.Valid(request) != nil {
		return fault.New(fault.Invalid, "That is too long. Keep it to %d characters.", longestQuery)
	}
	return discover(v, request)
}

// discover does not wait, since the page follows the search.
func discover(v *site.Visit, request radar.Request) error {
	if request.Query != "" {
		if err := v.Permits(v.Site.As("create_intent")); err != nil {
			return err
		}
	}
	started, err := v.Site.Radar.Start(v, v.Who, request)
	if err != nil {
		return err
	}
	return v.Go("/radar?search="+started.RunID, started.Summary)
}
