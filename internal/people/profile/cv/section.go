package cv

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// section is what a part of a CV is about.
type section int

const (
	top section = iota // before any heading
	other
	summary
	work
	education
	skills
	languages
	interests
	certificates
	awards
	publications
	projects
	memberships
	contact
	references
)

// titles holds the words that name each section. In "Research interests", the last one decides.
var titles = map[section]string{
	summary:      "summary profile about objective objectives statement bio biography overview introduction",
	work:         "experience experiences employment positions appointments volunteering internships",
	education:    "education qualifications studies degrees",
	skills:       "skills skill competencies competences expertise technologies tools strengths stack specialties specialities",
	languages:    "languages",
	interests:    "interests hobbies",
	certificates: "certifications certificates certification licences licenses courses training",
	awards:       "awards honours honors achievements prizes grants",
	publications: "publications talks presentations patents exhibitions",
	projects:     "projects portfolio",
	memberships:  "memberships affiliations activities",
	contact:      "contact details data",
	references:   "references referees declaration",
}

// qualifiers may stand in a title beside those.
var qualifiers = strings.Fields(`professional work working career relevant key core top main technical tech it computer digital soft personal
	selected recent previous current my me and of areas other additional further history background information info academic research
	teaching clinical industry volunteer voluntary executive programming language spoken foreign leadership`)

// mostTitleWords is the most that a section's title has.
const mostTitleWords = 5

// spacedOut is a title such as "S K I L L S".
var spacedOut = regexp.MustCompile(`^(\pL ){3,}\pL$`)

// titled returns the section that a text names. Every word must belong in a title, or "Head of Education" would be one.
func titled(text string) (found section, is bool) {
	if spacedOut.MatchString(text) {
		text = strings.ReplaceAll(text, " ", "")
	}
	text = strings.ToLower(text)
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) > mostTitleWords {
		return other, false
	}
	joined := strings.Contains(text, "&") || slices.Contains(words, "and")
	for _, word := range words {
		known := slices.Contains(qualifiers, word)
		for kind, names := range titles {
			if slices.Contains(strings.Fields(names), word) {
				if known = true; !is || !joined { // "Education and training" goes by its first
					found, is = kind, true
				}
			}
		}
		if !known {
			return other, false
		}
	}
	switch phrase := strings.Join(words, " "); {
	case phrase == "programming languages":
		return skills, true
	case phrase == "language skills":
		return languages, true
	case phrase == "personal information":
		return contact, true
	case phrase == "teaching" || phrase == "research":
		return memberships, true
	case phrase == "data":
		return other, false
	case phrase == "academic background":
		return education, true
	case !is && len(words) > 1 && (words[len(words)-1] == "history" || words[len(words)-1] == "background"):
		return work, true
	}
	return found, is
}

// part is a section and its lines.
type part struct {
	kind  section
	lines []Line
}

// labelled is "Skills: Go, SQL", or a table's row that says the same.
var labelled = regexp.MustCompile(`^([\pL &/]{2,40}?)\s*(?::| \|) *(\S.*)$`)

// alsoSkill is a title that could be an item in a list of skills.
var alsoSkill = regexp.MustCompile(`^(Teaching|Research|Training|Presentations|Volunteering)$`)

func sections(lines []Line) []part {
	parts, asides, level := []part{{kind: top}}, []part{}, 0
	for _, line := range lines {
		current := &parts[len(parts)-1]
		kind, is := titled(line.Text)
		switch label := labelled.FindStringSubmatch(line.Text); {
		case current.kind == skills && level > 0 && line.Level > level: // a group of skills
		case (current.kind == skills || current.kind == interests) && line.Level == 0 && alsoSkill.MatchString(line.Text):
			current.lines = append(current.lines, line)
		case is && !line.Item && (line.Level > 0 || level == 0 || current.kind != skills):
			parts, level = append(parts, part{kind: kind}), line.Level
		case line.Level > 0 && line.Level <= level && !period.MatchString(line.Text) && !roleLike(line.Text):
			parts = append(parts, part{other, []Line{line}})
		case label != nil && current.kind != skills && current.kind != references:
			if kind, is = titled(label[1]); is && (kind == skills || kind == interests || kind == languages && current.kind != work) {
				asides = append(asides, part{kind, []Line{{Text: label[2]}}})
			} else if is && current.kind != work && current.kind != education {
				parts = append(parts, part{kind, []Line{{Text: label[2]}}})
			} else {
				current.lines = append(current.lines, line)
			}
		default:
			current.lines = append(current.lines, line)
		}
	}
	return append(parts, asides...)
}
