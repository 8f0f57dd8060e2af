package cv

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	month = `(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|spring|summer|autumn|fall|winter)[a-z]{0,6}\.? |(?:\d{1,2}[./]){1,2})?`
	year  = `((?:19|20)\d\d)(?:[./-](?:0\d|1[0-2])\b)?`
	// mostDuties are read of each job, so that a draft can be looked over.
	mostDuties = 4
)

var (
	// period's groups are "since", the first year, the last, its last two digits alone, and a word for now.
	period = regexp.MustCompile(`(?i)\(?\b(?:(since) |from )?` + month + year +
		`(?: ?(?:[-–—]+|to|until) ?(?:` + month + year + `|(\d\d)\b|(present|now|current(?:ly)?|today|ongoing|date)|\||$))?\)?`)
	duration  = regexp.MustCompile(`(?i)\(?\b\d+ (years?|yrs?|months?|mos?)( \d+ (months?|mos?))?\)?$`)
	separator = regexp.MustCompile(`\s*[|·•]\s*| [-–—@] |[,:] | at `)

	// A job's title has a noun for someone who does something. An employer has its legal form or its kind.
	doer      = regexp.MustCompile(`(?i)\b(\pL{3,}(er|or|ist|yst|ant|ian|eur)|head|lead|chief|intern|nurse|chef|architect|executive|associate|president|fellow|student|trainee|apprentice|coach|agent|clerk|secretary|principal|midwife|vp|c[etfom]o)\b`)
	organised = regexp.MustCompile(`(?i)\b(ltd|inc|llc|llp|plc|gmbh|ag|lda|corp|corporation|company|group|university|college|school|institute|hospital|council|cent(er|re)|trust|foundation|bank)\b`)

	pastTense = regexp.MustCompile(`(?i)^(\pL+ly )?(co-)?(\pL{2,}[^e\s]ed|led|built|rebuilt|ran|won|wrote|rewrote|made|grew|drove|taught|sold|cut|set|took|gave|held|kept|oversaw|brought|began|spoke|met|drew|found)\b,? `)
)

func roleLike(text string) bool { return doer.MatchString(text) && !organised.MatchString(text) }

// entry is a job or a course of study: the lines that name it, and those that tell of it.
type entry struct{ head, body []string }

func (e entry) dated() bool { return slices.ContainsFunc(e.head, period.MatchString) }

// naming reports whether a line names an entry, and does not tell of one.
func naming(line Line) bool {
	const mostWords = 12
	bare := strings.Trim(period.ReplaceAllString(line.Text, ""), " |,")
	dates := period.FindStringIndex(line.Text)
	atEdge := dates != nil && (dates[0] == 0 || dates[1] == len(line.Text))
	switch words := len(strings.Fields(strings.ReplaceAll(bare, "|", ""))); {
	case line.Level > 0:
		return true
	case pastTense.MatchString(bare) && !(atEdge && separator.MatchString(bare) && roleLike(separator.Split(bare, 2)[0])), firstPerson.MatchString(bare):
		return false
	case line.Item:
		return atEdge && words <= mostWords && separator.MatchString(bare)
	default:
		return atEdge && words <= 2*mostWords || words <= mostWords && (!strings.HasSuffix(bare, ".") || organised.MatchString(bare))
	}
}

func (r *reader) entries(lines []Line) (all []entry) {
	level := 0 // of the heading that opened the last entry
	for i, line := range lines {
		if len(all) == 0 {
			all = append(all, entry{})
		}
		last := &all[len(all)-1]
		if !naming(line) {
			last.body = append(last.body, line.Text)
			continue
		}
		// Where the dates come last, a line after them belongs to the next entry, if one follows at once.
		datesLast := last.dated() && !period.MatchString(last.head[0]) && !r.isPlace(line.Text) &&
			slices.ContainsFunc(lines[i:min(i+3, len(lines))], func(next Line) bool { return naming(next) && period.MatchString(next.Text) })
		if len(last.body) > 0 || line.Item || line.Level > 0 && line.Level <= level || last.dated() && period.MatchString(line.Text) || datesLast {
			all = append(all, entry{})
			last = &all[len(all)-1]
		}
		if len(last.head) == 0 {
			level = line.Level
		}
		last.head = append(last.head, line.Text)
	}
	return all
}

// name returns what an entry's head says, less its places, and its years such as " (2019–2021)".
func (r *reader) name(e entry) (parts []string, years string, current bool) {
	for _, line := range e.head {
		line = strings.TrimSpace(duration.ReplaceAllString(line, ""))
		if dates := period.FindStringSubmatch(line); dates != nil && years == "" {
			open := dates[1]+dates[5] != "" || strings.ContainsAny(lastLetter(dates[0]), "-–—")
			switch from, to := dates[2], dates[3]+dates[4]; {
			case to != "" && to != from:
				years = " (" + from + "–" + to + ")"
			case open:
				years, current = " (since "+from+")", true
			default:
				years = " (" + from + ")"
			}
		}
		for _, part := range separator.Split(period.ReplaceAllString(line, " | "), -1) {
			if part = strings.Trim(part, " ,-–—"); part != "" {
				parts = append(parts, part)
			}
		}
	}
	// A second part stays even if it is a place, since Nokia is one.
	if named := slices.DeleteFunc(slices.Clone(parts), r.isPlace); len(named) > 1 {
		return named, years, current
	}
	return parts[:min(2, len(parts))], years, current
}

func lastLetter(text string) string {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, " )|"))
	return string(last)
}

func (r *reader) readWork(lines []Line) {
	for _, e := range r.entries(lines) {
		parts, years, current := r.name(e)
		if len(parts) > 1 && !roleLike(parts[0]) && doer.MatchString(parts[1]) {
			parts[0], parts[1] = parts[1], parts[0]
		}
		verb := map[bool]string{true: "I work", false: "I worked"}[current]
		if years == "" {
			verb = "I have worked"
		}
		switch {
		case len(parts) > 1 && r.isPlace(parts[1]):
			r.Facts = append(r.Facts, verb+" as "+parts[0]+", "+parts[1]+years)
		case len(parts) > 1:
			r.Facts = append(r.Facts, verb+" as "+parts[0]+" at "+strings.Join(parts[1:min(3, len(parts))], ", ")+years)
		case len(parts) == 1 && roleLike(parts[0]):
			r.Facts = append(r.Facts, verb+" as "+parts[0]+years)
		case len(parts) == 1 && years != "":
			r.Facts = append(r.Facts, verb+" at "+parts[0]+years)
		case len(parts) == 1:
			e.body = append(parts, e.body...)
		}
		if current && r.job == "" && len(parts) > 0 {
			r.job = r.Facts[len(r.Facts)-1]
		}
		r.Shortened = r.Shortened || len(e.body) > mostDuties
		for _, duty := range e.body[:min(len(e.body), mostDuties)] {
			r.Facts = append(r.Facts, ownWords(duty, current))
		}
	}
}

// ownWords gives a subject to a line that has none.
func ownWords(duty string, current bool) string {
	switch duty = strings.TrimRight(duty, ".;"); {
	case firstPerson.MatchString(duty):
		return duty
	case strings.HasPrefix(duty, "Responsible for"):
		return map[bool]string{true: "I am ", false: "I was "}[current] + lowered(duty)
	case pastTense.MatchString(duty):
		return "I " + lowered(duty)
	}
	return map[bool]string{true: "My work includes: ", false: "My work included: "}[current] + duty
}

func lowered(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToLower(first)) + text[size:]
}

func (r *reader) readEducation(lines []Line) {
	for _, e := range r.entries(lines) {
		parts, years, _ := r.name(e)
		if len(parts) > 0 {
			e.body = []string{strings.Join(parts, ", ") + years}
		}
		for _, text := range e.body {
			r.Facts = append(r.Facts, "My education includes "+strings.TrimRight(text, "."))
		}
	}
}
