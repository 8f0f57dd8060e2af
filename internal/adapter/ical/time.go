package ical

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"parley/internal/people/calendar"
)

const day = 24 * time.Hour

// flaw is why an entry is left out.
type flaw string

func (f flaw) Error() string { return string(f) }

const (
	errTime flaw = calendar.Unreadable
	errZone flaw = "in a time zone that is not known"
	errRule flaw = "with a rule of repetition that cannot be followed"
)

// moment is a time as a feed writes it. Its zone is nil until that is known.
type moment struct {
	clock    time.Time
	zone     zone
	dateOnly bool
}

func (m moment) instant() time.Time { return m.zone(m.clock) }

func readMoment(value string) (m moment, err error) {
	layout := "20060102T150405"
	value, inUTC := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(value)), "Z")
	if m.dateOnly = !strings.Contains(value, "T"); m.dateOnly {
		layout = "20060102"
	} else if inUTC {
		m.zone = utc
	}
	if m.clock, err = time.Parse(layout, value); err != nil {
		return m, errTime
	}
	return m, nil
}

// length is days on the calendar, which may have 23 or 25 hours, and then time on a stopwatch.
type length struct {
	days int
	rest time.Duration
}

func (l length) after(start moment) time.Time {
	return start.zone(start.clock.AddDate(0, 0, l.days)).Add(l.rest)
}

var duration = regexp.MustCompile(`(?i)^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)

func readLength(value string) (length, error) {
	found := duration.FindStringSubmatch(value)
	if found == nil {
		return length{}, errTime
	}
	var n [5]int
	for i := range n {
		n[i], _ = strconv.Atoi(found[i+1]) // a part that is absent is zero
	}
	return length{7*n[0] + n[1], time.Duration(n[2])*time.Hour + time.Duration(n[3])*time.Minute + time.Duration(n[4])*time.Second}, nil
}

// repeats returns start's clock time, and those from after to before on which a rule, if any, repeats it.
// It counts on the clock, so that a weekly 09:00 stays at 09:00 when summer time begins.
func repeats(ctx context.Context, rule string, start moment, after, before time.Time) (clocks []time.Time, err error) {
	const longestRule, longestInterval, mostADay = 1000, 1000, 48
	if clocks = []time.Time{start.clock}; rule == "" {
		return clocks, nil
	}
	defer func() { // the library indexes past the year's end for such as the 53rd Monday of a month
		if recover() != nil {
			err = errRule
		}
	}()
	rule = strings.Trim(strings.ToUpper(rule), ";")
	option, err := rrule.StrToROption(rule)
	// Some rules in hours and minutes would never let it return.
	if err != nil || len(rule) > longestRule || option.Freq > rrule.DAILY || option.Interval > longestInterval ||
		max(1, len(option.Byhour))*max(1, len(option.Byminute))*max(1, len(option.Bysecond)) > mostADay {
		return nil, errRule
	}
	ended := func(time.Time) bool { return false }
	if _, value, found := strings.Cut(rule, "UNTIL="); found {
		value, _, _ = strings.Cut(value, ";")
		until, _ := readMoment(value) // the library has read it
		ended = func(clock time.Time) bool {
			switch {
			case until.dateOnly:
				return clock.Truncate(day).After(until.clock)
			case until.zone != nil:
				return start.zone(clock).After(until.clock)
			}
			return clock.After(until.clock)
		}
	}
	option.Dtstart, option.Until = start.clock, before
	built, err := rrule.NewRRule(*option)
	if err != nil {
		return nil, errRule
	}
	for next := built.Iterator(); ctx.Err() == nil && len(clocks) <= 2*calendar.MostSessions; {
		clock, more := next()
		if !more || ended(clock) {
			return clocks, nil
		} else if !clock.Before(after) && !clock.Equal(start.clock) {
			clocks = append(clocks, clock)
		}
	}
	return nil, errRule
}
