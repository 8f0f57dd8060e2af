package terms

import (
	"cmp"
	"slices"
	"strings"
)

// Parts of a day, and days from Monday, as bits.
const (
	morning = 1 << iota
	afternoon
	evening
	night
	allDay = morning | afternoon | evening | night

	weekdays = 0b0011111
	weekend  = 0b1100000
	allDays  = weekdays | weekend
)

// weekItem is one mention of days, of parts of a day, or of both.
type weekItem struct {
	days, parts uint32
	end         int
	recurs      bool // plural, a range or an idiom, so it needs no "on" or "every"
	doubtful    bool // "sat", "sun" and "9-5" count only beside another item
}

var (
	dayNumbers = func() map[string]int {
		numbers := map[string]int{}
		for n, names := range []string{
			"monday mondays mon", "tuesday tuesdays tue tues", "wednesday wednesdays wed weds",
			"thursday thursdays thu thur thurs", "friday fridays fri", "saturday saturdays sat", "sunday sundays sun",
		} {
			for name := range strings.FieldsSeq(names) {
				numbers[name] = n
			}
		}
		return numbers
	}()
	weekWords = map[string]weekItem{
		"weekday": {days: weekdays}, "weekend": {days: weekend}, "weeknight": {days: weekdays, parts: evening | night},
		"morning": {parts: morning}, "afternoon": {parts: afternoon}, "evening": {parts: evening},
		"night": {parts: evening | night}, "lunchtime": {parts: afternoon},
		"daytime": {parts: morning | afternoon}, "midweek": {days: weekdays, recurs: true},
	}
	weekIdioms = []struct {
		phraseSet
		days, parts uint32
	}{
		{phrases("after work"), weekdays, evening},
		{phrases("before work|school"), weekdays, morning},
		{phrases("after school"), weekdays, afternoon | evening},
		{phrases("office|business|working|school|work hours"), weekdays, morning | afternoon},
		{phrases("during the week, week days"), weekdays, 0},
		{phrases("during the day"), 0, morning | afternoon},
		{phrases("any time, anytime, 24 / 7, 7|seven days a week"), allDays, allDay},
	}

	weekLeads = phrases(`on|at|in|during|over the? early|late?, every other?, each|most|any|this|next|only|available|free,
		early|late, on a`)
	outsideLeads = phrases("outside of? normal|regular?, out of, after")
	weekJoiners  = phrases("and|or|/|&|+, and|or? on|at|in the?, from|between, and|or? early|late")
	dayRanges    = words("- to through thru till until")
	// Before these words a time is an amount, a deadline or part of a name.
	notWhenBefore = words(`few several couple some many two three four five six one of per by before until till
		since last black good cyber long`)
	notWhenAfter = phrases(`a|per|each week|month|year, of, school|league|roast|paper|com|project|projects|trip|trips|getaway|warrior,
		. com, too, as well, included, also`)
	// "Including weekends" widens a schedule.
	widening = phrases("including|even|also|incl|plus on|at?")
	busy     = phrases("busy|unavailable|away|closed, fully booked, at work|school|college|uni, tied up")
)

func (s *sentence) readWeek(times *timetable) {
	for i := 0; i < len(s.tokens); i++ {
		items := s.weekItemsAt(i)
		if items == nil {
			continue
		}
		first, end := i, items[len(items)-1].end
		i = end - 1
		start := s.skipBack(first, weekLeads)
		from, to, denied := s.negated(start, end)
		if occupied := s.skipBack(start, busy); occupied < start {
			from, denied = occupied, !negatives[s.word(occupied-1)]
		}
		isWhen := s.isWhen(start, first, items) || denied && !items[0].doubtful && s.breaksClause(end)
		if !isWhen || !denied && (s.isRoutine(from, end) || s.doubted(from, end)) {
			continue
		}
		if denied && s.startsAt(end, goodNews) {
			continue // "not Mondays, Tuesdays are fine" is no list
		}
		slots := s.weekSlots(items)
		if outside := s.skipBack(start, outsideLeads); outside < start && s.word(end-1) == "hours" {
			from, slots = outside, wholeWeek&^slots
		}
		if s.word(to) == "only" {
			to++
		}
		s.take(from, to)
		switch {
		case s.wished(from, to):
			continue
		case denied:
			times.notWeek |= slots
		default:
			times.Week |= slots
		}
		times.Quote = addQuote(times.Quote, s.quote(from, to))
	}
}

// weekItemsAt reads a run such as "Tuesday and Thursday evenings, 6-9pm".
func (s *sentence) weekItemsAt(i int) []weekItem {
	var items []weekItem
	for len(items) < reach {
		item, ok := s.weekItemAt(i)
		if !ok && items != nil {
			if s.word(i) == "," {
				i++
			}
			if item, ok = s.weekItemAt(i); !ok {
				item, ok = s.weekItemAt(s.skip(i, weekJoiners))
			}
		}
		if !ok {
			break
		}
		items, i = append(items, item), item.end
	}
	return items
}

func (s *sentence) startsWeekItem(i int) bool {
	_, ok := s.weekItemAt(i)
	return ok
}

func (s *sentence) weekItemAt(i int) (weekItem, bool) {
	word := s.word(i)
	if s.at(i).taken || word == "" {
		return weekItem{}, false
	}
	if day, ok := dayNumbers[word]; ok {
		return s.daysFrom(i, day), true
	}
	singular, plural := strings.CutSuffix(word, "s")
	if item, ok := weekWords[singular]; ok {
		item.end, item.recurs = i+1, item.recurs || plural
		return item, true
	}
	for _, idiom := range weekIdioms {
		if end := s.skip(i, idiom.phraseSet); end > i {
			return weekItem{days: idiom.days, parts: idiom.parts, end: end, recurs: true}, true
		}
	}
	return s.hoursAt(i)
}

func (s *sentence) daysFrom(i, day int) weekItem {
	word, next := s.word(i), i+1
	if dayRanges[s.word(next)] {
		next++
	}
	last, isDay := dayNumbers[s.word(next)]
	if !isDay || next == i+1 && !s.at(next).hyphen {
		return weekItem{days: 1 << day, end: i + 1, recurs: strings.HasSuffix(word, "days"), doubtful: !strings.Contains(word, "day")}
	}
	item := weekItem{end: next + 1, recurs: true}
	for n := range (last-day+7)%7 + 1 {
		item.days |= 1 << ((day + n) % 7)
	}
	return item
}

// isWhen tells a time to meet from "quiz nights", "night auditor" and "a few weekends".
func (s *sentence) isWhen(start, first int, items []weekItem) bool {
	item, end := items[0], items[len(items)-1].end
	before := s.at(start - 1)
	counted := start == first && (notWhenBefore[before.word] || before.kind == digits)
	if counted || s.at(first).hyphen || s.startsAt(end, notWhenAfter) || s.inTitle(end) {
		return false
	}
	if s.endsAt(first, widening) && s.word(end) != "only" && !s.hasEarlier(first, negatives) {
		return false
	}
	led := start < first
	if s.word(end-1) == "hours" && len(items) == 1 {
		// Mentors hold "office hours" at any time of day.
		return led || s.word(end) == "only" || s.endsAt(first, outsideLeads)
	}
	if ownShifts[s.word(end)] && !s.hasEarlier(first, seeking) && !activelyWanted[s.word(end+1)] {
		return false
	}
	if len(items) > 1 {
		return slices.ContainsFunc(items, func(item weekItem) bool { return !item.doubtful || item.days != 0 && item.end < end }) &&
			(s.describesService(end) || item.days != 0 && (led || s.breaksClause(first-1) || items[len(items)-1].recurs))
	}
	alone := s.breaksClause(first-1) && (s.breaksClause(end) || s.word(end) == "only")
	switch {
	case item.doubtful:
		return false
	case !s.endsPhrase(end):
		// "Weekend" may describe anyone, but "evening" only a service.
		describes := s.describesService(end) || item.days == weekend || item.days == weekdays
		return led && item.recurs || describes && s.opensPhrase(first)
	case item.recurs:
		return led || item.days != 0 || s.opensPhrase(first) || services[before.word] || s.at(first).kind == digits || functionWords[s.word(first)]
	}
	return alone || led && s.word(first-1) != "a" || led && item.parts == 0 && s.word(start) == "on"
}

var (
	ownShifts = words("shift shifts work job")
	// After "I", these say when the writer can, and not what they do with their week.
	offeringVerbs = words(`can could will would need want prefer offer give provide do only
		meet like love`)
	readiness  = words("around up open happy able keen only usually mostly flexible")
	freeTime   = words("free available spare slots availability time space capacity you your")
	goodNews   = phrases("is|are ok|okay|fine|good|great|perfect|free|possible|available|open|all|when, is|are the? only")
	workingFor = words("work working works job booked")
)

// isRoutine recognises a time that may as well be when the writer is busy:
// "I work nights", "I have my kids at weekends", "Sundays are for family".
func (s *sentence) isRoutine(start, end int) bool {
	if next := s.word(end); next == "is" || next == "are" {
		return !s.startsAt(end, goodNews) && !s.wished(start, end)
	}
	if s.word(end) == "only" || s.word(start) == "only" || s.hasEarlier(start, freeTime) || freeTime[s.word(start)] {
		return false
	}
	self := s.earlier(start, speaker)
	if s.earlier(start, seeking) > self {
		return false
	}
	verb := ""
	if self >= 0 {
		verb = s.word(self + 1)
	}
	if workingFor[s.word(start-1)] {
		return verb != "can" && verb != "only" && s.word(start-2) != "to" && s.word(start-2) != "can" && s.word(start-2) != "only"
	}
	switch s.word(self) {
	case "i":
		return !offeringVerbs[verb]
	case "i'm", "im", "am":
		return !readiness[verb] && self+1 < start
	}
	return verb == "have"
}

// weekSlots pairs days with the parts of day that go with them. "Saturday
// mornings" is one pair; "evenings and weekends" is two.
func (s *sentence) weekSlots(items []weekItem) uint32 {
	var slots, days, parts uint32
	flush := func() {
		for day := range 7 {
			if cmp.Or(days, allDays)&(1<<day) != 0 {
				slots |= cmp.Or(parts, allDay) << (4 * day)
			}
		}
		days, parts = 0, 0
	}
	for n, item := range items {
		if n > 0 && s.startsPair(items[n-1], item, days) {
			flush()
		}
		if item.days != 0 && item.parts != 0 && days != 0 {
			item.days = 0 // "Fridays after work"
		}
		days, parts = days|item.days, parts|item.parts
	}
	flush()
	return slots
}

func (s *sentence) startsPair(previous, item weekItem, daysSoFar uint32) bool {
	joiner := s.word(previous.end)
	if joiner == "," && joiners[s.word(previous.end+1)] {
		joiner = s.word(previous.end + 1)
	}
	listed := joiners[joiner] && joiner != "-" || joiner == "+"
	switch {
	case previous.parts != 0 && item.days != 0:
		// "At lunchtime, Mon-Thu" is one pair, and "evenings, weekends" two.
		narrows := joiner == "," && daysSoFar == 0 && item.days != weekend && item.parts == 0 && item.end > previous.end+2
		return listed && !narrows || daysSoFar != 0 && joiner != "on"
	case previous.parts == 0 && item.parts != 0:
		return listed && joiner != ","
	case previous.parts == 0:
		return previous.recurs && !item.recurs // "weekends and weekday evenings"
	}
	return false
}
