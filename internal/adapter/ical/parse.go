package ical

import (
	"regexp"
	"slices"
	"strings"

	ics "github.com/arran4/golang-ical"

	"parley/internal/core/charset"
	"parley/internal/core/fault"
)

// wanted is every property that is kept. ATTENDEE and ORGANIZER must never be among them.
var wanted = []string{
	"UID", "SEQUENCE", "STATUS", "CLASS", "SUMMARY", "DESCRIPTION", "LOCATION",
	"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID",
	"X-WR-TIMEZONE", "TZID", "TZOFFSETFROM", "TZOFFSETTO",
}

// component is what lies between a BEGIN and its END.
type component struct {
	kind       string
	properties []property
	parts      []*component
}

// property has no value if its line could not be read.
type property struct{ name, zone, value string }

func (c *component) all(name string) (found []property) {
	for _, p := range c.properties {
		if p.name == name {
			found = append(found, p)
		}
	}
	return found
}

func (c *component) get(name string) property {
	if i := slices.IndexFunc(c.properties, func(p property) bool { return p.name == name }); i >= 0 {
		return c.properties[i]
	}
	return property{}
}

func (c *component) is(name string, values ...string) bool {
	return slices.Contains(values, strings.ToUpper(c.get(name).value))
}

var (
	fold = regexp.MustCompile(`(\r*\n|\r)[ \t]`)

	errNoCalendar = fault.New(fault.Invalid, "That address gives no iCal calendar. Give the feed's own address, which often ends in .ics, and not that of a web page.")
	errCutOff     = fault.New(fault.Unavailable, "The calendar is cut off or damaged: a BEGIN has no END.")
)

// parse returns a feed's calendars as one. It reads line by line, so that one bad entry does not cost the others.
func parse(feed []byte) (*component, error) {
	// A fold may fall inside a character, so folds go before decoding. Those of UTF-16 can only go after.
	text, _, err := charset.Decode(fold.ReplaceAll(feed, nil))
	if err != nil {
		return nil, errNoCalendar
	}
	whole, begun := &component{kind: "VCALENDAR"}, false
	var open []*component
	for line := range strings.Lines(fold.ReplaceAllString(text, "")) {
		line = strings.TrimSpace(line)
		at := max(0, strings.IndexAny(line, ":;"))
		switch name, rest := strings.ToUpper(line[:at]), line[at:]; {
		case strings.EqualFold(line, "BEGIN:VCALENDAR"):
			open, begun = append(open, whole), true
		case len(open) == 0:
		case name == "BEGIN":
			part, parent := &component{kind: strings.ToUpper(rest[1:])}, open[len(open)-1]
			parent.parts, open = append(parent.parts, part), append(open, part)
		case name == "END":
			if !strings.EqualFold(rest[1:], open[len(open)-1].kind) {
				return nil, errCutOff
			}
			open = open[:len(open)-1]
		case slices.Contains(wanted, name):
			open[len(open)-1].properties = append(open[len(open)-1].properties, propertyOf(name, rest))
		}
	}
	switch {
	case !begun:
		return nil, errNoCalendar
	case len(open) > 0:
		return nil, errCutOff
	}
	return whole, nil
}

func propertyOf(name, rest string) property {
	p := property{name: name}
	if read, err := ics.ParseProperty(ics.ContentLine(name + rest)); err == nil && read != nil {
		p.value = strings.TrimSpace(read.Value)
		for parameter, values := range read.ICalParameters {
			if strings.EqualFold(parameter, "TZID") {
				p.zone = strings.Join(values, ",")
			}
		}
	}
	return p
}
