package ical

import (
	"context"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

// zone gives the moment at which its clocks show a time. Clock times are held as if they were in UTC.
type zone func(clock time.Time) time.Time

func utc(clock time.Time) time.Time { return clock }

// named follows RFC 5545 where time.Date promises nothing: a time that clocks skip or repeat takes the earlier offset.
func named(location *time.Location) zone {
	offset := func(at time.Time) time.Duration {
		_, seconds := at.In(location).Zone()
		return time.Duration(seconds) * time.Second
	}
	return func(clock time.Time) time.Time {
		before, after := offset(clock.Add(-day)), offset(clock.Add(day))
		if offset(clock.Add(-before)) != before && offset(clock.Add(-after)) == after {
			return clock.Add(-after)
		}
		return clock.Add(-before)
	}
}

// zone returns nil for a name that neither the world nor the feed defines.
func (r *reader) zone(ctx context.Context, name string) zone {
	found, known := r.zones[name]
	if !known {
		if location := locationOf(name); location != nil {
			found = named(location)
		} else if definition := r.definitions[name]; definition != nil {
			found = defined(ctx, definition, r.horizon)
		}
		r.zones[name] = found
	}
	return found
}

// locationOf knows the names of IANA, also after a prefix such as /mozilla.org/20050126_1/, and those of Windows.
func locationOf(name string) *time.Location {
	const longest = 100
	for rest := name; rest != "" && rest != "Local" && len(rest) < longest; _, rest, _ = strings.Cut(rest, "/") {
		if location, err := time.LoadLocation(rest); err == nil {
			return location
		}
	}
	return ics.WindowsTimezoneToIANA(name)
}

// defined reads a VTIMEZONE, as Outlook writes for a zone with a name of its own. It returns nil if it cannot.
func defined(ctx context.Context, definition *component, horizon time.Time) zone {
	const mostChanges = 5000 // Outlook's rules start in 1601
	type change struct {
		at     time.Time
		offset time.Duration
	}
	var changes []change
	for _, part := range definition.parts {
		start, startErr := readMoment(part.get("DTSTART").value)
		from, fromOK := readOffset(part.get("TZOFFSETFROM").value)
		to, toOK := readOffset(part.get("TZOFFSETTO").value)
		if startErr != nil || !fromOK || !toOK {
			return nil
		}
		start.zone = func(clock time.Time) time.Time { return clock.Add(-from) }
		clocks, err := repeats(ctx, part.get("RRULE").value, start, time.Time{}, horizon)
		for _, date := range part.all("RDATE") {
			for value := range strings.SplitSeq(date.value, ",") {
				if further, err := readMoment(value); err == nil {
					clocks = append(clocks, further.clock)
				}
			}
		}
		if err != nil || len(changes)+len(clocks) > mostChanges {
			return nil
		}
		for _, clock := range clocks {
			changes = append(changes, change{clock, to})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	slices.SortFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	return func(clock time.Time) time.Time {
		next, _ := slices.BinarySearchFunc(changes, clock.Add(time.Second), func(c change, at time.Time) int { return c.at.Compare(at) })
		return clock.Add(-changes[max(0, next-1)].offset)
	}
}

func readOffset(value string) (time.Duration, bool) {
	read, err := time.Parse("-0700", value[:min(len(value), 5)])
	_, seconds := read.Zone()
	return time.Duration(seconds) * time.Second, err == nil
}
