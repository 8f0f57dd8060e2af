package ical_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	_ "time/tzdata"

	"parley/internal/adapter/ical"
	"parley/internal/people/calendar"
)

// read gives a feed's sessions in an event over which Lisbon's clocks go forward, on 28 March. New York's did on the 14th.
func read(t *testing.T, feed string) (string, error) {
	span, err := calendar.Event{StartsOn: "2027-03-26", EndsOn: "2027-03-30", Timezone: "Europe/Lisbon"}.Span()
	if err != nil {
		t.Fatal(err)
	}
	schedule, err := ical.Read(t.Context(), []byte(strings.ReplaceAll(feed, "|", "\r\n")), span)
	slices.SortFunc(schedule.Sessions, func(a, b calendar.Session) int { return a.Start.Compare(b.Start) })
	var lines []string
	for _, s := range schedule.Sessions {
		const layout = "02 15:04"
		line := fmt.Sprintf("%s to %s %s", s.Start.In(span.From.Location()).Format(layout), s.End.In(span.From.Location()).Format(layout), s.Title)
		if line = strings.TrimSpace(line); s.AllDay {
			line += " (all day)"
		}
		lines = append(lines, line)
	}
	for reason, count := range schedule.LeftOut {
		lines = append(lines, fmt.Sprint(count, " ", reason))
	}
	return strings.Join(lines, "; "), err
}

func entry(lines string) string { return "BEGIN:VEVENT|UID:one|" + lines + "|END:VEVENT|" }

func TestFeeds(t *testing.T) {
	const (
		daily      = "DTSTART;TZID=Europe/Lisbon:20270327T090000|DURATION:PT1H|RRULE:FREQ=DAILY;"
		unfollowed = "1 with a rule of repetition that cannot be followed"
		outlook    = "BEGIN:VTIMEZONE|TZID:(UTC+01:00) Amsterdam\\, Berlin|" +
			"BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0200|TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10|END:STANDARD|" +
			"BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:+0100|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE|"
	)
	for _, c := range []struct{ name, body, want string }{
		{"UTC", entry("DTSTART:20270329T090000Z|DTEND:20270329T103000Z"), "29 10:00 to 29 11:30"},
		{"a flight between zones", entry("DTSTART;TZID=America/New_York:20270326T090000|DTEND;TZID=Europe/Paris:20270326T220000"), "26 13:00 to 26 21:00"},
		{"no zone", entry("DTSTART:20270329T090000"), "29 09:00 to 29 09:00"},
		{"the feed's zone", "X-WR-TIMEZONE:Asia/Tokyo|" + entry("DTSTART:20270329T090000"), "29 01:00 to 29 01:00"},
		{"a Windows zone", entry("DTSTART;TZID=Eastern Standard Time:20270326T090000"), "26 13:00 to 26 13:00"},
		{"a prefixed zone", entry("DTSTART;TZID=/mozilla.org/20050126_1/Europe/Paris:20270326T090000"), "26 08:00 to 26 08:00"},
		{"a zone that the feed defines", entry(`DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20270327T090000|RRULE:FREQ=DAILY;COUNT=2`) + outlook, "27 08:00 to 27 08:00; 28 08:00 to 28 08:00"},
		{"an unknown zone", entry("DTSTART;TZID=Narnia:20270326T090000"), "1 in a time zone that is not known"},
		{"a time that clocks skip", entry("DTSTART;TZID=Europe/Lisbon:20270328T013000"), "28 02:30 to 28 02:30"},
		{"a day of 23 hours", entry("DTSTART;VALUE=DATE:20270328"), "28 00:00 to 29 00:00 (all day)"},
		{"days that began before", entry("DTSTART;VALUE=DATE:20270324|DTEND;VALUE=DATE:20270327"), "24 00:00 to 27 00:00 (all day)"},
		{"days that ended before", entry("DTSTART;VALUE=DATE:20270324|DTEND;VALUE=DATE:20270326"), ""},
		{"repeats keep the clock", entry(daily + "COUNT=2"), "27 09:00 to 27 10:00; 28 09:00 to 28 10:00"},
		{"until a moment", entry(daily + "UNTIL=20270328T080000Z"), "27 09:00 to 27 10:00; 28 09:00 to 28 10:00"},
		{"until a date", entry(daily + "UNTIL=20270328"), "27 09:00 to 27 10:00; 28 09:00 to 28 10:00"},
		{"weekly since years", entry("DTSTART;TZID=America/New_York:20190107T090000|RRULE:FREQ=WEEKLY;BYDAY=MO"), "29 14:00 to 29 14:00"},
		{"dates taken and added", entry(daily + "COUNT=3|EXDATE:20270327T090000Z,20270328T080000Z|RDATE;TZID=Europe/Lisbon:20270330T150000"), "29 09:00 to 29 10:00; 30 15:00 to 30 16:00"},
		{"a day taken", entry("DTSTART;VALUE=DATE:20270329|RRULE:FREQ=DAILY|EXDATE;VALUE=DATE:20270329"), "30 00:00 to 31 00:00 (all day)"},
		{
			"one moved and one cancelled",
			entry("RECURRENCE-ID:20270328T080000Z|DTSTART:20270328T150000Z|SUMMARY:Moved") + entry(daily+"COUNT=3") + entry("RECURRENCE-ID;TZID=Europe/Lisbon:20270329T090000|STATUS:CANCELLED"),
			"27 09:00 to 27 10:00; 28 16:00 to 28 16:00 Moved",
		},
		{"a series cancelled", entry(daily+"COUNT=3|STATUS:CANCELLED") + entry("RECURRENCE-ID:20270328T080000Z|DTSTART:20270328T150000Z"), ""},
		{"a revision", entry("SEQUENCE:2|DTSTART:20270326T110000Z") + entry("SEQUENCE:1|DTSTART:20270326T090000Z"), "26 11:00 to 26 11:00"},
		{"a private series", entry(daily+"COUNT=3|CLASS:PRIVATE") + entry("RECURRENCE-ID:20270328T080000Z|DTSTART:20270328T150000Z"), "2 marked private"},
		{"escapes, an alarm, and a fold inside a letter", entry("BEGIN:VALARM|SUMMARY:Ring|END:VALARM|DTSTART:20270326T090000Z|summary:Caf\xc3| \xa9\\, tea"), "26 09:00 to 26 09:00 Café, tea"},
		{"one bad entry", entry("DTSTART:soon") + entry("DTSTART:20270326T090000Z"), "26 09:00 to 26 09:00; 1 with times that cannot be read"},
		{"an end before its start", entry("DTSTART:20270326T090000Z|DTEND:20270326T080000Z"), "1 with times that cannot be read"},
		{"a rule that would never end", entry("DTSTART:20270326T090000Z|RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=10"), unfollowed},
		{"a rule past the year's end", entry("DTSTART:20261201T090000Z|RRULE:FREQ=MONTHLY;BYDAY=53MO"), unfollowed},
	} {
		if got, err := read(t, "\uFEFFBEGIN:VCALENDAR|VERSION:2.0|"+c.body+"END:VCALENDAR"); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestWhatIsNoWholeCalendarIsRefused(t *testing.T) {
	for feed, want := range map[string]string{
		"":                            "no iCal calendar",
		"<html><p>Sign in</p></html>": "no iCal calendar",
		"BEGIN:VCALENDAR|" + entry("DTSTART:20270326T090000Z"):                                                          "cut off",
		"BEGIN:VCALENDAR|BEGIN:VEVENT|END:VCALENDAR":                                                                    "cut off",
		"BEGIN:VCALENDAR|" + strings.Repeat(entry("DTSTART:20270326T090000Z|RRULE:FREQ=DAILY"), 1001) + "END:VCALENDAR": "more than 5000 sessions",
	} {
		if _, err := read(t, feed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", feed, err, want)
		}
	}
}
