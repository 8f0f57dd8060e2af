// Package cv reads a CV, or a page about a person, by its layout and with no model. It is built for English.
package cv

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// CV is what a document says about its person. It may still hold contact details.
type CV struct {
	Name, Location string
	// Headline is their present job, as a sentence.
	Headline string
	// Summary is their own account of themselves. Prose is what else they say in the first person, and Rest any other sentence.
	Summary, Prose, Rest []string
	// Facts are whole, and in the first person.
	Facts, Skills, Interests []string
	// Shortened means that some job had more duties than were read.
	Shortened bool
	// Text is every line but the references and the personal details.
	Text []string
}

type reader struct {
	CV
	isPlace func(string) bool
	job     string
}

var (
	firstPerson = regexp.MustCompile(`^(I|My|We|Our)\b|\b(I|I'm|I've|[Mm]y) \p{Ll}`)
	personal    = regexp.MustCompile(`(?i)^(date of birth|place of birth|birth ?date|birthday|d\.?o\.?b\.?|age|nationality|citizenship|gender|sex|marital status|` +
		`religion|children|health|(home |postal )?address|salary)\s*[:|]|^born\b.*\d|^references\b.*\brequest\b`)
	whereabouts = regexp.MustCompile(`(?i)^((home |postal )?address|location|city|based in)\s*[:|]?\s*`)
	ownTitle    = regexp.MustCompile(`(?i)\b(curriculum vitae|r[ée]sum[ée]|cv)(\b|$)|^(full )?name\s*[:|]|^page \d+( of \d+)?$`)
	column      = regexp.MustCompile(`\s*[|·•]\s*| [-–—] `)
	houseNumber = regexp.MustCompile(`^\s*\d{1,4}[a-zA-Z]? \pL+ \pL|(^|\s)\d{1,3}[a-zA-Z]?\s*$`)
	postcode    = regexp.MustCompile(`\S*\d\S*`)
)

// leads put the lines of the lesser sections in the first person.
var leads = map[section]string{
	certificates: "My training includes ", awards: "My achievements include ", publications: "My published work includes ",
	projects: "My projects include ", memberships: "My activities include ",
}

// Read sorts a document's lines. isPlace reports whether a text is only the name of a place.
func Read(markdown string, isPlace func(string) bool) CV {
	r := reader{isPlace: func(text string) bool {
		return !strings.ContainsAny(text, "@/") && !organised.MatchString(text) && isPlace(text)
	}}
	for _, p := range r.topFirst(sections(Lines(markdown))) {
		if p.kind == top || p.kind == contact {
			r.findPlace(p.lines)
		}
		if p.kind == contact || p.kind == references {
			continue
		}
		lines := slices.DeleteFunc(p.lines, func(line Line) bool { return personal.MatchString(line.Text) })
		for _, line := range lines {
			r.Text = append(r.Text, line.Text)
		}
		switch p.kind {
		case top:
			r.readTop(lines)
		case work:
			r.readWork(lines)
		case education:
			r.readEducation(lines)
		default:
			for _, line := range lines {
				r.readLine(p.kind, line)
			}
		}
	}
	if r.job == "" && r.Headline != "" {
		r.Facts = slices.Insert(r.Facts, 0, r.Headline)
	}
	r.Headline = cmp.Or(r.job, r.Headline)
	return r.CV
}

// topFirst finds the name, the headline and the place where a sidebar comes before them, as in LinkedIn's PDF.
func (r *reader) topFirst(parts []part) []part {
	const size = 3
	main := slices.IndexFunc(parts, func(p part) bool { return p.kind == summary || p.kind == work })
	if len(parts[0].lines) > 0 || main < 2 {
		return parts
	}
	lines := parts[main-1].lines
	if at := len(lines) - size; at >= 0 && nameLike(lines[at].Text) && r.isPlace(lines[len(lines)-1].Text) {
		parts[0].lines, parts[main-1].lines = lines[at:], lines[:at]
	}
	return parts
}

// nextLanguage finds where a PDF has run two lines together, as in "English (native) Tamil (fluent)".
var nextLanguage = regexp.MustCompile(`(\b[a-z]+|[\d)]) (\p{Lu}\pL+ ?[–(:-])`)

func (r *reader) readLine(kind section, line Line) {
	switch text := line.Text; {
	case kind == summary && line.Level == 0:
		r.Summary = append(r.Summary, text)
	case firstPerson.MatchString(text) && line.Level == 0:
		r.Prose = append(r.Prose, text)
	case kind == skills:
		r.Skills = append(r.Skills, items(text)...)
	case kind == interests:
		r.Interests = append(r.Interests, items(text)...)
	case kind == languages:
		for _, language := range listed(nextLanguage.ReplaceAllString(text, "$1, $2")) {
			if name, level, has := strings.Cut(strings.NewReplacer(" - ", ": ", " – ", ": ").Replace(language), ": "); has {
				language = name + " (" + level + ")"
			}
			r.Facts = append(r.Facts, "I speak "+language)
		}
	case leads[kind] != "" && pastTense.MatchString(text) && line.Item && kind != certificates && kind != publications:
		r.Facts = append(r.Facts, ownWords(text, false))
	case leads[kind] != "":
		r.Facts = append(r.Facts, leads[kind]+strings.TrimRight(strings.ReplaceAll(text, " | ", ", "), "."))
	case line.Level == 0:
		r.Rest = append(r.Rest, text)
	}
}

// readTop reads what stands above the first heading: a name, a headline, and perhaps a summary.
func (r *reader) readTop(lines []Line) {
	const leastProse, mostHeadline = 10, 6 // words
	for _, line := range lines {
		if words := strings.Fields(line.Text); firstPerson.MatchString(line.Text) {
			r.Prose = append(r.Prose, line.Text)
			continue
		} else if !column.MatchString(line.Text) && (len(words) >= leastProse || line.Item || strings.HasSuffix(line.Text, ".")) {
			r.Rest = append(r.Rest, line.Text)
			continue
		}
		for _, text := range column.Split(ownTitle.ReplaceAllString(line.Text, ""), -1) {
			switch text = strings.Trim(text, " :,"); {
			case text == "" || strings.ContainsAny(text, "@/:0123456789") || r.Name != "" && r.isPlace(text):
			case r.Name == "" && r.Headline == "" && nameLike(text):
				r.Name = text
			case r.Headline == "" && roleLike(text) && len(strings.Fields(text)) <= mostHeadline:
				r.Headline = "I work as " + text
			}
		}
	}
}

func nameLike(text string) bool {
	words := strings.Fields(text)
	capital := func(word string) bool { return unicode.IsUpper([]rune(word)[0]) }
	return len(words) >= 2 && len(words) <= 5 && capital(words[0]) && capital(words[len(words)-1])
}

// findPlace takes the town from an address, and leaves the street.
func (r *reader) findPlace(lines []Line) {
	for _, line := range lines {
		if personal.MatchString(line.Text) && !whereabouts.MatchString(line.Text) {
			continue
		}
		for _, text := range column.Split(line.Text, -1) {
			var places []string
			for part := range strings.SplitSeq(whereabouts.ReplaceAllString(text, ""), ",") {
				if houseNumber.MatchString(part) {
					continue
				}
				if part = strings.Join(strings.Fields(postcode.ReplaceAllString(part, "")), " "); part != "" && r.isPlace(part) {
					places = append(places, part)
				}
			}
			r.Location = cmp.Or(r.Location, strings.Join(places, ", "))
		}
	}
}

var group = regexp.MustCompile(`^[^,()]{2,40}: `)

// items returns those of a list such as "Databases: PostgreSQL, Redis", without its label.
func items(text string) []string {
	if label := labelled.FindStringSubmatch(text); label != nil && strings.Contains(label[2], ",") {
		text = label[2]
	}
	return listed(group.ReplaceAllString(text, ""))
}

// listed cuts a line at its commas and bars, but not inside brackets.
func listed(text string) (found []string) {
	depth := 0
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool {
		if r == '(' {
			depth++
		} else if r == ')' && depth > 0 {
			depth--
		}
		return depth == 0 && strings.ContainsRune(",;|·•", r)
	}) {
		if item = strings.TrimPrefix(strings.TrimRight(strings.TrimSpace(item), "."), "and "); item != "" && !strings.HasSuffix(item, ":") {
			found = append(found, item)
		}
	}
	return found
}
