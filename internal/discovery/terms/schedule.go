package terms

import (
	"cmp"
	"time"
)

// Schedule is when someone can, or needs it done. A zero field sets no limit.
type Schedule struct {
	Quote string `json:"quote,omitempty"` // the person's words
	// Week has four bits a day from Monday: morning, afternoon, evening, night.
	Week uint32 `json:"week,omitempty"`
	// Months has a bit for each possible month, from January.
	Months uint16     `json:"months,omitempty"`
	From   time.Month `json:"from,omitempty"` // not before
	By     time.Month `json:"by,omitempty"`   // not after
}

const (
	wholeWeek = 1<<28 - 1
	wholeYear = 1<<12 - 1
	// Without today's date, one month counts as before another only if it is at
	// most this many months earlier.
	horizon = 5
)

// Clash reports whether both schedules are stated and have no time in common.
func Clash(a, b Schedule) bool {
	return a.Week != 0 && b.Week != 0 && a.Week&b.Week == 0 ||
		a.Months != 0 && b.Months != 0 && a.Months&b.Months == 0 ||
		a.rulesOut(b) || b.rulesOut(a)
}

// rulesOut reports whether other falls before s starts or after it ends.
func (s Schedule) rulesOut(other Schedule) bool {
	var tooEarly, tooLate uint16
	if s.From != 0 {
		tooEarly = monthRange(s.From-horizon, s.From-1)
	}
	if s.By != 0 {
		tooLate = monthRange(s.By+1, s.By+horizon)
	}
	return other.By != 0 && monthRange(other.By, other.By)&tooEarly != 0 ||
		other.Months != 0 && other.Months&^(tooEarly|tooLate) == 0
}

// monthRange returns the bits from first to last, running over the new year.
func monthRange(first, last time.Month) uint16 {
	wrap := func(m time.Month) time.Month { return (m%12 + 12) % 12 }
	var bits uint16
	for n := range wrap(last-first) + 1 {
		bits |= 1 << wrap(first-1+n)
	}
	return bits
}

// timetable collects the times that a text allows and those that it rules out.
type timetable struct {
	Schedule
	notWeek   uint32
	notMonths uint16
}

func (t timetable) schedule() Schedule {
	s := t.Schedule
	if t.notWeek != 0 {
		s.Week = cmp.Or(s.Week, wholeWeek) &^ t.notWeek
	}
	if t.notMonths != 0 {
		s.Months = cmp.Or(s.Months, wholeYear) &^ t.notMonths
	}
	return s
}
