// Package ical reads an event's schedule out of an iCalendar feed (RFC 5545).
package ical

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/internal/core/fault"
	"parley/internal/people/calendar"
)

type reader struct {
	span calendar.Span
	// horizon is a clock time that is past the span in any zone.
	horizon time.Time
	// home is the event's zone, which dates are in. Times that name none are in floating.
	home, floating zone
	definitions    map[string]*component
	zones          map[string]zone
}

// Read returns the sessions that a feed has within a span. A feed that is not whole is a fault.
func Read(ctx context.Context, feed []byte, within calendar.Span) (schedule calendar.Schedule, err error) {
	whole, err := parse(feed)
	if err != nil {
		return schedule, err
	}
	r := &reader{
		span: within, horizon: within.To.UTC().Add(2 * day), home: named(within.From.Location()),
		definitions: map[string]*component{}, zones: map[string]zone{},
	}
	series := map[string][]*component{}
	for i, part := range whole.parts {
		switch uid := cmp.Or(part.get("UID").value, fmt.Sprint("entry ", i)); part.kind {
		case "VTIMEZONE":
			r.definitions[part.get("TZID").value] = part
		case "VEVENT":
			series[uid] = append(series[uid], part)
		}
	}
	if r.floating = r.zone(ctx, whole.get("X-WR-TIMEZONE").value); r.floating == nil {
		r.floating = r.home
	}
	for _, uid := range slices.Sorted(maps.Keys(series)) {
		if err := r.add(ctx, &schedule, uid, latest(series[uid])); err != nil {
			return calendar.Schedule{}, err
		}
	}
	return schedule, nil
}

// latest drops the entries of a series that a later revision replaces.
func latest(entries []*component) []*component {
	revision := func(entry *component) int {
		n, _ := strconv.Atoi(entry.get("SEQUENCE").value) // none is the first
		return n
	}
	newest := map[property]int{}
	for _, entry := range entries {
		newest[entry.get("RECURRENCE-ID")] = max(newest[entry.get("RECURRENCE-ID")], revision(entry))
	}
	return slices.DeleteFunc(entries, func(entry *component) bool { return revision(entry) < newest[entry.get("RECURRENCE-ID")] })
}

// add takes the entries of one UID: an event, and the repeats of it that were moved, changed or cancelled.
func (r *reader) add(ctx context.Context, schedule *calendar.Schedule, uid string, entries []*component) error {
	cancelled := func(entry *component) bool { return entry.is("STATUS", "CANCELLED") }
	private := func(entry *component) bool { return !entry.is("CLASS", "", "PUBLIC") }
	var replaced []property
	var allPrivate bool
	for _, entry := range entries {
		if id := entry.get("RECURRENCE-ID"); id.name != "" {
			replaced = append(replaced, id)
		} else if cancelled(entry) {
			return nil
		} else {
			allPrivate = allPrivate || private(entry)
		}
	}
	for _, entry := range slices.DeleteFunc(entries, cancelled) {
		skipped := entry.all("EXDATE")
		if entry.get("RECURRENCE-ID").name == "" {
			skipped = append(skipped, replaced...)
		}
		sessions, err := r.sessions(ctx, entry, skipped)
		if ctx.Err() != nil {
			return fault.New(fault.Unavailable, "The calendar took too long to read.")
		} else if reason, flawed := errors.AsType[flaw](err); flawed {
			schedule.LeaveOut(string(reason))
			continue
		} else if len(sessions) > 0 && (allPrivate || private(entry)) {
			schedule.LeaveOut(calendar.Private)
			continue
		}
		for _, session := range sessions {
			session.ID = fmt.Sprint(uid, " ", session.Start.Unix(), " ", session.Title) // some feeds give one UID to all
			if err := schedule.Add(session); err != nil {
				return err
			}
		}
	}
	return nil
}

// sessions returns those of one entry that fall within the span. Its errors are flaws.
func (r *reader) sessions(ctx context.Context, entry *component, skipped []property) (sessions []calendar.Session, err error) {
	start, err := r.moment(ctx, entry.get("DTSTART"), r.floating)
	if err != nil {
		return nil, err
	}
	lasts, err := r.length(ctx, entry, start)
	if err != nil {
		return nil, err
	}
	starts, err := r.starts(ctx, entry, start, lasts)
	if err != nil {
		return nil, err
	}
	skips, err := r.moments(ctx, skipped, start.zone)
	if err != nil {
		return nil, err
	}
	taken, skippedDays := map[int64]bool{}, map[time.Time]bool{}
	for _, skip := range skips {
		if skip.dateOnly || start.dateOnly { // Exchange gives a repeat of a whole day a time
			skippedDays[skip.clock.Truncate(day)] = true
		} else {
			taken[skip.instant().Unix()] = true
		}
	}
	for _, one := range starts {
		from, to := one.instant(), lasts.after(one)
		if r.span.Holds(from, to) && !taken[from.Unix()] && !skippedDays[one.clock.Truncate(day)] {
			taken[from.Unix()] = true
			sessions = append(sessions, calendar.Session{
				Title: entry.get("SUMMARY").value, Description: entry.get("DESCRIPTION").value, Location: entry.get("LOCATION").value,
				Start: from, End: to, AllDay: start.dateOnly,
			})
		}
	}
	return sessions, nil
}

// starts returns an entry's own start, its further dates, and those of its rule that are near the span.
func (r *reader) starts(ctx context.Context, entry *component, start moment, lasts length) ([]moment, error) {
	if entry.get("RECURRENCE-ID").name != "" { // one repeat, even if it copies the rule of its series
		return []moment{start}, nil
	}
	clocks, err := repeats(ctx, entry.get("RRULE").value, start, r.span.From.AddDate(0, 0, -lasts.days-2).Add(-lasts.rest), r.horizon)
	if err != nil {
		return nil, err
	}
	starts, err := r.moments(ctx, entry.all("RDATE"), start.zone)
	for _, clock := range clocks {
		starts = append(starts, moment{clock, start.zone, start.dateOnly})
	}
	return starts, err
}

func (r *reader) length(ctx context.Context, entry *component, start moment) (lasts length, err error) {
	if given := entry.get("DTEND"); given.value != "" {
		end, err := r.moment(ctx, given, start.zone)
		if err != nil || end.instant().Before(start.instant()) {
			return lasts, cmp.Or[error](err, errTime)
		} else if start.dateOnly {
			lasts.days = int(end.clock.Sub(start.clock) / day)
		} else {
			lasts.rest = end.instant().Sub(start.instant())
		}
	} else if given := entry.get("DURATION"); given.value != "" {
		lasts, err = readLength(given.value)
	}
	if start.dateOnly {
		lasts = length{days: max(1, lasts.days+int(lasts.rest/day))}
	}
	return lasts, err
}

// moment reads a time, which is in otherwise unless it names a zone.
func (r *reader) moment(ctx context.Context, p property, otherwise zone) (moment, error) {
	m, err := readMoment(p.value)
	switch {
	case err != nil || m.zone != nil:
	case m.dateOnly:
		m.zone = r.home
	case p.zone == "":
		m.zone = otherwise
	default:
		if m.zone = r.zone(ctx, p.zone); m.zone == nil {
			err = errZone
		}
	}
	return m, err
}

// moments reads lists of times. Of a period it takes the start.
func (r *reader) moments(ctx context.Context, lists []property, otherwise zone) (all []moment, err error) {
	for _, list := range lists {
		for value := range strings.FieldsFuncSeq(list.value, func(c rune) bool { return c == ',' }) {
			value, _, _ = strings.Cut(value, "/")
			m, err := r.moment(ctx, property{zone: list.zone, value: value}, otherwise)
			if err != nil {
				return nil, err
			}
			all = append(all, m)
		}
	}
	return all, nil
}
