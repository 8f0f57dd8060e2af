package terms

import (
	"cmp"
	"strconv"
	"strings"
)

// clock is a time of day.
type clock struct {
	hour     float64
	meridiem string // "am", "pm" or empty
	certain  bool
	end      int
}

func (s *sentence) clockAt(i int) (clock, bool) {
	if s.word(i) == "noon" || s.word(i) == "midday" {
		return clock{12, "pm", true, i + 1}, true
	}
	if s.at(i).kind != digits {
		return clock{}, false
	}
	hours, minutes, _ := strings.Cut(strings.Replace(s.word(i), ".", ":", 1), ":")
	h, errHours := strconv.Atoi(hours)
	m, errMinutes := strconv.Atoi(cmp.Or(minutes, "0"))
	c := clock{hour: float64(h) + float64(m)/60, end: i + 1}
	if next := s.word(i + 1); (next == "am" || next == "pm") && h <= 12 {
		c.meridiem, c.certain, c.end = next, true, i+2
	} else {
		c.certain = len(hours) == 2 && len(minutes) == 2 && strings.Contains(s.word(i), ":")
	}
	return c, errHours == nil && errMinutes == nil && h <= 24 && m < 60
}

// in24 reads a bare small hour as the afternoon: "after 6", "9-5".
func (c clock) in24() float64 {
	switch {
	case c.meridiem == "am" && c.hour >= 12:
		return c.hour - 12
	case c.meridiem == "pm" && c.hour < 12, !c.certain && c.hour < 8:
		return c.hour + 12
	}
	return c.hour
}

// hoursAt reads "at 7pm", "after 18:00", "before noon" and "9-5".
func (s *sentence) hoursAt(i int) (weekItem, bool) {
	lead := s.word(i)
	switch lead {
	case "after", "from", "before", "until", "till", "between":
		i++
	}
	first, ok := s.clockAt(i)
	if !ok {
		return weekItem{}, false
	}
	from, to, last := first.in24(), first.in24()+1, first
	joiner := s.word(first.end)
	if c, ok := s.clockAt(first.end + 1); ok && (dayRanges[joiner] || joiner == "and" && lead == "between") {
		last, to = c, c.in24()
		if !first.certain && first.hour < 12 {
			from = first.hour
			if from+12 < to {
				from += 12 // "6-9pm"
			}
		}
		if !last.certain && to <= from {
			to += 12
		}
	} else if lead == "after" || lead == "from" {
		to = 24
	} else if lead == "before" || lead == "until" || lead == "till" {
		from, to = 5, from
	} else if !first.certain {
		return weekItem{}, false
	}
	certain := first.certain || last.certain
	item := weekItem{parts: partsBetween(from, to), end: last.end, recurs: certain, doubtful: !certain}
	return item, certain || s.endsPhrase(last.end)
}

func partsBetween(from, to float64) uint32 {
	if to <= from {
		to += 24
	}
	var parts uint32
	for hour := int(from); float64(hour) < to; hour++ {
		switch h := hour % 24; {
		case h < 5 || h >= 22:
			parts |= night
		case h < 12:
			parts |= morning
		case h < 17:
			parts |= afternoon
		default:
			parts |= evening
		}
	}
	return parts
}
