package app

import (
	"context"
	"time"

	"parley/internal/adapter/fetch"
	"parley/internal/adapter/ical"
	"parley/internal/people/calendar"
	"parley/internal/people/grant"
)

type calendars struct{ Calendars *calendar.Service }

func (a *App) wireCalendars() {
	feeds := fetch.Reader{Client: fetch.NewClient(a.Fetch), MostBytes: 20 << 20, Timeout: time.Minute}
	a.Calendars = &calendar.Service{
		DB: a.db, Bus: a.Bus, Log: a.Log, Vault: a.Connections.Vault, Grants: a.Grants, Encoder: a.Encoder,
		Feed: func(ctx context.Context, address string, within calendar.Span) (calendar.Schedule, error) {
			feed, err := feeds.Download(ctx, address, "text/calendar, */*;q=0.1")
			if err != nil {
				return calendar.Schedule{}, err
			}
			return ical.Read(ctx, feed, within)
		},
	}
	if a.Grants.Available() {
		a.Calendars.Google = a.google().Schedule
	}
	a.Calendars.Start(a.Jobs)
	a.Gate.Add(a.Calendars.Skills(a.Origin + grant.Path)...)
	a.sweeps.Add(a.Calendars.Sweep)
	a.Accounts.AddExport("calendars", a.Calendars.Export)
}
