package terms

import (
	"strings"
	"time"
)

var (
	monthNames = func() map[string]time.Month {
		names := map[string]time.Month{"sept": time.September}
		for m := time.January; m <= time.December; m++ {
			name := strings.ToLower(m.String())
			names[name], names[name[:3]] = m, m
		}
		return names
	}()
	monthParts = phrases("the? end|start|beginning|middle of, early|mid|late, end, the, all of?")
	ordinals   = phrases("st|nd|rd|th of?, of")

	duringLeads = phrases("in|on|during|for|this|next|throughout|over|between|available|free")
	plainWhen   = phrases("in|on|during|this|next|throughout|over|until|till|through")
	fromLeads   = phrases("from|after, start|starts|starting|beginning in|on|from?, as of")
	byLeads     = phrases("by|before|until|till|through, no later than, deadline is|in|on|by|:?, due on|by?")
	busyLeads   = phrases(`fully? booked up|out|solid?, busy|unavailable|away|closed|full|committed|taken|occupied|travelling|traveling,
		tied up, sold out, on leave|holiday|vacation|tour|sabbatical, no availability|capacity`)

	availing     = words("for can could able available availability free slots capacity")
	statingVerbs = words("is are has after when because since")

	// A date after these belongs to the writer's story, not to the work.
	storyWords = words(`moving move moved relocating arriving arrive launching launch launched launches opening opens opened
		graduating graduate graduated exam exams test marathon race baby expecting retiring retired leaving left
		founded started joined began born since was were had published raised closing finished released`)
)

// date is a month, a list of months or a range.
type date struct {
	months      uint16
	first, last time.Month
	exact       bool // names a day
	isRange     bool
	start, end  int
}

func (s *sentence) readDates(times *timetable) {
	for i := 0; i < len(s.tokens); i++ {
		if d, ok := s.dateAt(i); ok {
			s.readDate(d, times)
			i = d.end - 1
		}
	}
}

func (s *sentence) dateAt(i int) (date, bool) {
	month, ok := monthNames[s.word(i)]
	if !ok {
		return date{}, false
	}
	d := date{months: monthRange(month, month), first: month, last: month, start: i, end: s.skipDayOfMonth(i + 1)}
	if day := s.skipBack(i, ordinals) - 1; s.isDayOfMonth(day) {
		d.start = day
		if joiner := s.word(day - 1); (dayRanges[joiner] || joiner == "and") && s.isDayOfMonth(day-2) {
			d.start -= 2
		}
	}
	d.exact = d.start < i || d.end > i+1
	between := s.word(d.start-1) == "between"
	for range 12 {
		next := d.end
		isRange := dayRanges[s.word(next)] || s.at(next).hyphen || between && s.word(next) == "and"
		if dayRanges[s.word(next)] || joiners[s.word(next)] {
			next++
		}
		next = s.skipDayOfMonth(s.skip(next, monthParts))
		month, ok := monthNames[s.word(next)]
		if !ok || next == d.end && !isRange {
			break
		}
		if d.months |= monthRange(month, month); isRange {
			d.months |= monthRange(d.last, month)
		}
		d.last, d.isRange, d.end = month, d.isRange || isRange, s.skipDayOfMonth(next+1)
	}
	d.start = s.skipBack(d.start, monthParts)
	if _, isDay := dayNumbers[s.word(d.start-1)]; isDay && d.exact {
		d.start-- // "Saturday 14 June" is one date, and says nothing of other Saturdays
	}
	return d, true
}

func (s *sentence) isDayOfMonth(i int) bool {
	t := s.at(i)
	return t.kind == digits && !t.taken && (len(t.word) == 1 || len(t.word) == 2 && t.word <= "31")
}

func (s *sentence) skipDayOfMonth(i int) int {
	if !s.isDayOfMonth(i) {
		return i
	}
	if s.word(i+1) == "-" && s.isDayOfMonth(i+2) {
		i += 2
	}
	return s.skip(i+1, ordinals)
}

// datesTheWork asks for a sign that "in May" is when the work is, since people
// date their news in the same words: "my son's exam is in May".
func (s *sentence) datesTheWork(start int) bool {
	if s.standsAlone(start) || services[s.word(start-1)] {
		return true
	}
	sign := max(s.earlier(start, seeking), s.earlier(start, availing))
	return sign > s.earlier(start, statingVerbs)
}

func (s *sentence) readDate(d date, times *timetable) {
	// A year may be past or far ahead, and there is no today to tell.
	hasYear := s.at(d.end).kind == digits || s.word(d.end) == "," && len(s.word(d.end+1)) == 4 && s.at(d.end+1).kind == digits
	if hasYear || !s.endsPhrase(d.end) && !d.exact && !d.isRange {
		return
	}
	from, by := s.skipBack(d.start, fromLeads), s.skipBack(d.start, byLeads)
	start := min(from, by, s.skipBack(d.start, duringLeads))
	led := start < d.start
	if story := s.earlier(start, storyWords); story >= 0 && story > s.earlier(start, seeking) || s.isPast(start) {
		return
	}
	begin, end, denied := s.negated(start, d.end)
	if busy := s.skipBack(start, busyLeads); busy < start {
		begin, denied = busy, true
	}
	if s.word(end) == "only" {
		end, led = end+1, true
	}
	if !denied && s.doubted(begin, end) {
		return
	}
	if !denied && !d.exact && !d.isRange && (!led || s.startsAt(start, plainWhen) && !s.datesTheWork(start)) {
		return
	}
	s.take(begin, end)
	opens, closes := from == start && from < d.start && !d.isRange, by == start && by < d.start
	switch {
	case s.wished(begin, end):
		return
	case opens && !denied, closes && denied:
		times.From = d.first
	case opens || closes:
		times.By = d.last
	case !denied:
		times.Months |= d.months
	case d.exact:
		return // a few days away leave the month open
	default:
		times.notMonths |= d.months
	}
	times.Quote = addQuote(times.Quote, s.quote(begin, end))
}
