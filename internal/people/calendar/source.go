package calendar

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/loopback"
	"parley/internal/core/store"
	"parley/internal/people/calendar/internal/query"
	"parley/internal/people/grant"
)

// Kind is where a calendar is kept.
type Kind string

const (
	Feed   Kind = "ical"
	Google Kind = "google"
)

const longestAddress, longestID = 4000, 500

var errNoCalendar = fault.New(fault.NotFound, "This event has no calendar. An owner can connect one.")

// Source is a connected calendar, as the network's owners see it.
type Source struct {
	NetworkID string `json:"networkId"`
	Kind      Kind   `json:"kind"`
	// Label is a feed's host, never its address, or the id of a Google calendar.
	Label    string     `json:"label"`
	Syncing  bool       `json:"syncing"`
	SyncedAt *time.Time `json:"syncedAt"`
	// Problem is why the last sync failed. The schedule is then that of SyncedAt.
	Problem string `json:"problem,omitempty"`
	// LeftOut counts entries by why they are not in the schedule.
	LeftOut map[string]int `json:"leftOut,omitempty"`
}

func (s *Service) sourceOf(row query.Calendar) Source {
	const lost = 15 * time.Minute // by then its job has ended one way or another
	source := Source{
		NetworkID: row.NetworkID, Kind: Kind(row.Kind), Label: row.Label, SyncedAt: store.OptionalTime(row.SyncedAt), Problem: row.Problem,
		Syncing: s.DB.Now()-row.AskedAt < lost.Milliseconds(),
	}
	_ = json.Unmarshal([]byte(row.LeftOut), &source.LeftOut) // we wrote it
	return source
}

// Export returns the calendars that who has connected, without their addresses.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	rows, err := query.New(s.DB.Read()).ListCalendarsOf(ctx, who.Person)
	sources := make([]Source, len(rows))
	for i, row := range rows {
		sources[i] = s.sourceOf(row)
	}
	return sources, err
}

// feedAddress reads webcal as https. Plain http would show the credential to every network
// on the way, so it is only for a host that is not on the internet.
func feedAddress(given string) (*url.URL, error) {
	refusal := fault.New(fault.Invalid, "Give the calendar's iCal address, which starts with https:// or webcal://.")
	address, err := url.Parse(strings.Trim(given, "<> \t\r\n"))
	if err != nil || address.Hostname() == "" || len(given) > longestAddress {
		return nil, refusal
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is no private address
	switch near := loopback.Is(address.Hostname()) || ip.IsPrivate(); {
	case address.Scheme == "webcal" || address.Scheme == "webcals":
		address.Scheme = "https"
	case address.Scheme != "https" && !(address.Scheme == "http" && near):
		return nil, refusal
	}
	return address, nil
}

func feedRow(networkID string) string { return "calendar " + networkID }

// ConnectFeed has the schedule follow an iCal feed, whose address is a credential.
func (s *Service) ConnectFeed(ctx context.Context, who access.Actor, networkID, given string) error {
	address, err := feedAddress(given)
	if err != nil {
		return err
	}
	sealed, err := s.Vault.Seal(feedRow(networkID), []byte(address.String()))
	if err != nil {
		return err
	}
	return s.connect(ctx, who, query.PutCalendarParams{NetworkID: networkID, Kind: string(Feed), Label: address.Hostname(), Sealed: sealed})
}

var errNoGoogle = fault.New(fault.Conflict, "This server is not set up for Google. Give the calendar's secret address in iCal format instead.")

// ConnectGoogle has the schedule follow a calendar that who can read at Google. It fails with grant.ErrNone until they have allowed that.
func (s *Service) ConnectGoogle(ctx context.Context, who access.Actor, networkID, calendarID string) error {
	if s.Google == nil {
		return errNoGoogle
	}
	if calendarID = strings.TrimSpace(calendarID); strings.Trim(calendarID, ".") == "" || len(calendarID) > longestID || strings.ContainsAny(calendarID, "/ \n") {
		return fault.New(fault.Invalid, `Give the calendar's ID, from "Integrate calendar" in its settings at Google. It looks like an email address.`)
	}
	if allowed, err := s.Grants.Has(ctx, who.Person, grant.Calendar); err != nil || !allowed {
		return cmp.Or(err, grant.ErrNone)
	}
	return s.connect(ctx, who, query.PutCalendarParams{NetworkID: networkID, Kind: string(Google), Label: calendarID})
}

// connect leaves the schedule as it is, until the new calendar has been read.
func (s *Service) connect(ctx context.Context, who access.Actor, calendar query.PutCalendarParams) error {
	if err := cmp.Or(access.Human.Check(who), s.asks.Take(who.Person)); err != nil {
		return err
	}
	calendar.UserID = who.Person
	return s.change(ctx, who, calendar.NetworkID, func(tx *store.Tx) error {
		if _, _, err := eventOf(ctx, tx, calendar.NetworkID); err != nil {
			return err
		}
		if err := query.New(tx).PutCalendar(ctx, calendar); err != nil {
			return fmt.Errorf("connect calendar: %w", err)
		}
		if _, err := s.Bus.Emit(ctx, tx, who, Connected, calendar.NetworkID, bus.Detail{"kind": calendar.Kind}); err != nil {
			return err
		}
		return s.ask(ctx, tx, calendar.NetworkID)
	})
}

// mayShowMore keeps one owner from reading other days of a calendar than those for which another connected it.
func mayShowMore(ctx context.Context, from store.Querier, who access.Actor, networkID string) error {
	row, err := query.New(from).GetCalendar(ctx, networkID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err == nil && row.UserID != who.Person {
		return fault.New(fault.Conflict, "Those dates would show more of a calendar that another owner connected. Ask them to change the dates, or disconnect it first.")
	}
	return err
}

// Disconnect erases a calendar's address, and the schedule that came from it.
func (s *Service) Disconnect(ctx context.Context, who access.Actor, networkID string) error {
	return s.change(ctx, who, networkID, func(tx *store.Tx) error {
		if err := query.New(tx).DeleteCalendar(ctx, networkID); err != nil {
			return fmt.Errorf("disconnect calendar: %w", err)
		}
		_, err := s.Bus.Emit(ctx, tx, who, Disconnected, networkID, nil)
		return err
	})
}
