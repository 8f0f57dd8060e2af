// Package calendar gives a network an event: dates, a place, themes, and a schedule that is
// synced from a calendar. None of it says who attends, and no attendee is ever read.
package calendar

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
	"parley/internal/core/vault"
	"parley/internal/people/calendar/internal/query"
	"parley/internal/people/grant"
	"parley/internal/people/network"
)

// The subject of these events is the network.
const (
	EventSet     bus.Type = "network.event_set"
	EventRemoved bus.Type = "network.event_removed"
	Connected    bus.Type = "network.calendar_connected"
	Disconnected bus.Type = "network.calendar_disconnected"
)

// longestYears also bounds every rule of recurrence.
const longestYears = 2

// ErrNoEvent is for a network that has no dates.
var ErrNoEvent = fault.New(fault.NotFound, "This network has no event. An owner can give it dates.")

// Service keeps events and their schedules.
type Service struct {
	DB     *store.DB
	Bus    *bus.Bus
	Log    *slog.Logger
	Vault  vault.Vault
	Grants *grant.Service
	// Feed reads an iCal feed. Its errors never hold the address.
	Feed func(ctx context.Context, address string, within Span) (Schedule, error)
	// Google reads a calendar there. It is nil unless Grants is available.
	Google func(ctx context.Context, access grant.Token, calendarID string, within Span) (Schedule, error)
	// Encoder may be nil. Then sessions are near a topic by their words alone.
	Encoder Encoder

	syncs *jobs.Kind[request]
	asks  *throttle.Limiter
}

// Event is when and where a network meets, and what about.
type Event struct {
	StartsOn string   `json:"startDate" doc:"The first day, as 2027-03-01"`
	EndsOn   string   `json:"endDate" doc:"The last day"`
	Timezone string   `json:"timezone" maxLength:"100" doc:"Such as Europe/Lisbon"`
	Place    string   `json:"place,omitempty" maxLength:"200"`
	Themes   []string `json:"themes,omitempty" maxItems:"20"`
}

// Span runs from the start of an event's first day to the end of its last. Both are in its time zone.
type Span struct{ From, To time.Time }

// Holds reports whether any of a session falls within it.
func (s Span) Holds(start, end time.Time) bool {
	return start.Before(s.To) && (end.After(s.From) || !start.Before(s.From))
}

// Phase is where a moment stands to an event.
type Phase string

const (
	Upcoming Phase = "upcoming"
	Running  Phase = "running"
	Over     Phase = "over"
)

// At returns the phase at a moment.
func (s Span) At(now time.Time) Phase {
	switch {
	case now.Before(s.From):
		return Upcoming
	case now.Before(s.To):
		return Running
	}
	return Over
}

// String gives its days, as "1 March 2027 to 3 March 2027".
func (s Span) String() string {
	const day = "2 January 2006"
	first, last := s.From.Format(day), s.To.Add(-time.Second).Format(day)
	if first == last {
		return first
	}
	return first + " to " + last
}

// Span fails for dates that are not valid. Those of a stored event are.
func (e Event) Span() (span Span, err error) {
	zone, err := time.LoadLocation(e.Timezone)
	if err != nil || e.Timezone == "" || e.Timezone == "Local" {
		return span, fault.New(fault.Invalid, "That is no time zone. Give one like Europe/Lisbon.")
	}
	first, firstErr := time.Parse(time.DateOnly, e.StartsOn)
	last, lastErr := time.Parse(time.DateOnly, e.EndsOn)
	switch {
	case firstErr != nil || lastErr != nil || first.Year() < 1970:
		return span, fault.New(fault.Invalid, "Give the first and the last day like 2027-03-01.")
	case last.Before(first):
		return span, fault.New(fault.Invalid, "The last day is before the first.")
	case last.After(first.AddDate(longestYears, 0, 0)):
		return span, fault.New(fault.Invalid, "An event can last at most %d years.", longestYears)
	}
	return Span{Midnight(first, zone), Midnight(last.AddDate(0, 0, 1), zone)}, nil
}

// Midnight returns the moment at which a date begins in a zone.
func Midnight(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() { // its clocks skip midnight
		_, start = start.ZoneBounds()
	}
	return start
}

func eventOf(ctx context.Context, from store.Querier, networkID string) (e Event, span Span, err error) {
	row, err := query.New(from).GetEvent(ctx, networkID)
	if errors.Is(err, sql.ErrNoRows) {
		return e, span, ErrNoEvent
	} else if err != nil {
		return e, span, fmt.Errorf("read event: %w", err)
	}
	e = Event{StartsOn: row.StartsOn, EndsOn: row.EndsOn, Timezone: row.Timezone, Place: row.Place}
	if err := json.Unmarshal([]byte(row.Themes), &e.Themes); err != nil {
		return e, span, fmt.Errorf("read themes: %w", err)
	}
	span, err = e.Span()
	return e, span, err
}

// Ahead returns a network's event until it is over, or else nil. It checks no permission.
func Ahead(ctx context.Context, from store.Querier, networkID string, now int64) (*Event, error) {
	e, span, err := eventOf(ctx, from, networkID)
	if errors.Is(err, ErrNoEvent) || err == nil && span.At(store.Time(now)) == Over {
		return nil, nil
	}
	return &e, err
}

// change runs a transaction for an owner of a network.
func (s *Service) change(ctx context.Context, who access.Actor, networkID string, change func(*store.Tx) error) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "event "+networkID); err != nil {
			return err
		}
		if err := owns(ctx, tx, who, networkID); err != nil {
			return err
		}
		return change(tx)
	})
}

func owns(ctx context.Context, from store.Querier, who access.Actor, networkID string) error {
	view, err := network.Get(ctx, from, who, networkID)
	switch {
	case err != nil:
		return err
	case view.Personal:
		return fault.New(fault.Forbidden, "Your personal network cannot have an event.")
	case view.Role != network.RoleOwner:
		return fault.New(fault.Forbidden, "Only an owner of the network can do that.")
	}
	return nil
}

// Set gives a network its event, whole. Other dates sync the schedule anew, since they bound it.
func (s *Service) Set(ctx context.Context, who access.Actor, networkID string, e Event) (Event, error) {
	const longestTheme = 80
	span, err := e.Span()
	if err != nil {
		return e, err
	}
	themes := []string{}
	for _, theme := range e.Themes {
		if theme = oneLine(theme); len([]rune(theme)) > longestTheme {
			return e, fault.New(fault.Invalid, "A theme can have at most %d characters.", longestTheme)
		} else if theme != "" && !slices.Contains(themes, theme) {
			themes = append(themes, theme)
		}
	}
	e.Place, e.Themes = oneLine(e.Place), themes
	return e, s.change(ctx, who, networkID, func(tx *store.Tx) error {
		before, shown, err := eventOf(ctx, tx, networkID)
		if err == nil && (span.From.Before(shown.From) || span.To.After(shown.To)) {
			err = mayShowMore(ctx, tx, who, networkID)
		}
		if err != nil && !errors.Is(err, ErrNoEvent) {
			return err
		}
		err = query.New(tx).PutEvent(ctx, query.PutEventParams{
			NetworkID: networkID, StartsOn: e.StartsOn, EndsOn: e.EndsOn, Timezone: e.Timezone, Place: e.Place, Themes: store.List(themes),
		})
		if err != nil {
			return fmt.Errorf("set event: %w", err)
		}
		if before.StartsOn != e.StartsOn || before.EndsOn != e.EndsOn || before.Timezone != e.Timezone {
			if err := s.ask(ctx, tx, networkID); err != nil && !errors.Is(err, errNoCalendar) {
				return err
			}
		}
		_, err = s.Bus.Emit(ctx, tx, who, EventSet, networkID, nil)
		return err
	})
}

// Remove takes a network's event away, with its calendar and schedule.
func (s *Service) Remove(ctx context.Context, who access.Actor, networkID string) error {
	return s.change(ctx, who, networkID, func(tx *store.Tx) error {
		if err := query.New(tx).DeleteEvent(ctx, networkID); err != nil {
			return fmt.Errorf("remove event: %w", err)
		}
		_, err := s.Bus.Emit(ctx, tx, who, EventRemoved, networkID, nil)
		return err
	})
}
