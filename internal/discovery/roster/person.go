package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// layout is a table's columns by field, in the order in which they are read.
type layout map[Field][]*column

func (t *table) layout() layout {
	l := layout{}
	for _, c := range t.columns {
		if c != t.role {
			l[c.field] = append(l[c.field], c)
		}
	}
	for _, field := range []Field{Name, FirstName, LastName, Email, Organisation} {
		slices.SortStableFunc(l[field], byRank)
	}
	slices.SortStableFunc(l[Location], func(a, b *column) int { return cmp.Compare(a.part, b.part) })
	return l
}

func (t *table) readPeople(people *register, oneOfSeveral bool) {
	l := t.layout()
	account := slices.IndexFunc(t.columns, func(c *column) bool { return accountHeaders.has(c.header) })
	answered := false
	for _, r := range t.rows {
		if reason := l.absence(r); reason != "" {
			t.skip(r, reason)
			continue
		}
		p := t.person(l, r)
		answers := len(p.LookingFor) + len(p.Offering) + len(p.Intent)
		if p.Name == "" && p.Email == "" && len(p.Bio)+answers == 0 {
			t.skip(r, "no name, email or answer")
			continue
		}
		answered = answered || answers > 0
		e := &entry{Person: p, row: r.number}
		if account >= 0 && !isPlaceholder(r.cell(account)) {
			e.account = membership{t, strings.ToLower(r.cell(account))}
		}
		if oneOfSeveral {
			e.source = t.source()
		}
		t.Rows++
		merged, holder := people.add(e)
		if merged {
			t.Merged++
		} else if holder != nil {
			t.warn("%s: %s has the same address as %s, and is kept as another person without it", r.place(), excerpt(p.Name), excerpt(holder.Name))
		}
	}
	if t.hasIntents() && !answered && t.Rows > 0 {
		t.warn("nobody here has said what they seek or offer; a formula counts only once a spreadsheet has calculated and saved it")
	}
}

func (t *table) person(l layout, r row) Person {
	p := Person{
		Name:       l.name(r),
		Location:   l.location(r),
		LookingFor: l.answers(r, LookingFor),
		Offering:   l.answers(r, Offering),
		Intent:     l.answers(r, Intent),
	}
	if t.role != nil {
		p.takeSide(r.cell(t.role.index))
	}
	p.Organisation = l.first(r, Organisation, isPlaceholder)
	for _, a := range l.answers(r, Bio) {
		p.Bio = append(p.Bio, a.Text)
	}
	for _, c := range l[Email] {
		cell := r.cell(c.index)
		if p.Email = firstAddress(cell); p.Email != "" {
			p.Name = cmp.Or(p.Name, displayName(cell))
			break
		}
		if !isPlaceholder(cell) && !nameless.has(cell) {
			t.warn("%s: %q is not an email address, and is left out", r.place(), excerpt(cell))
		}
	}
	if address := firstAddress(p.Name); address != "" && (isAddress(p.Name) || displayName(p.Name) != "") {
		p.Name, p.Email = displayName(p.Name), cmp.Or(p.Email, address)
	}
	return p
}

func (l layout) absence(r row) string {
	for _, c := range l[Status] {
		if reason := c.absence(r.cell(c.index)); reason != "" {
			return reason
		}
	}
	return ""
}

func (l layout) first(r row, field Field, isEmpty func(string) bool) string {
	for _, c := range l[field] {
		if cell := r.cell(c.index); !isEmpty(cell) {
			return strings.ReplaceAll(firstValue(cell), "\n", " ")
		}
	}
	return ""
}

// contactsJoiner is what Google Contacts puts between the values in one cell.
const contactsJoiner = " ::: "

func firstValue(cell string) string {
	first, _, _ := strings.Cut(cell, contactsJoiner)
	return first
}

// nameless is shorter than placeholders, because Na, Nil and Nada are names.
var nameless = newPhrases("n a, none, anonymous, unknown, tbd, no name, info requested")

func isNameless(cell string) bool { return isBlank(cell) || nameless.has(cell) }

func (l layout) name(r row) string {
	whole, first, last := l.first(r, Name, isNameless), l.first(r, FirstName, isNameless), l.first(r, LastName, isNameless)
	parts := strings.TrimSpace(first + " " + last)
	switch {
	case whole == "" || parts == "":
		return whole + parts
	case l[Name][0].rank == spare, first != "" && last != "" && !strings.Contains(whole, " "):
		return parts
	case len(l[LastName]) == 0 && !holdsWords(whole, first): // "Vorname, Name"
		return first + " " + whole
	case len(l[FirstName]) == 0 && !holdsWords(whole, last): // "Name, Surname"
		return whole + " " + last
	}
	return whole
}

func holdsWords(text, words string) bool {
	return strings.Contains(" "+fold(text)+" ", " "+fold(words)+" ")
}

func (l layout) location(r row) string {
	var main, fallback []string
	for _, c := range l[Location] {
		parts := &main
		if c.rank == spare {
			parts = &fallback
		}
		cell := firstValue(r.cell(c.index))
		if !isPlaceholder(cell) && !slices.ContainsFunc(*parts, func(part string) bool { return holdsWords(part, cell) }) {
			*parts = append(*parts, strings.ReplaceAll(cell, "\n", ", "))
		}
	}
	return cmp.Or(strings.Join(main, ", "), strings.Join(fallback, ", "))
}

func (l layout) answers(r row, field Field) []Answer {
	var answers []Answer
	for _, c := range l[field] {
		text := strings.ReplaceAll(r.cell(c.index), contactsJoiner, "; ")
		if isTick(text) {
			text = c.choice
		}
		if !hasLetter(text) || isPlaceholder(text) || slices.ContainsFunc(answers, func(a Answer) bool { return a.Text == text }) {
			continue
		}
		answers = append(answers, Answer{Text: text, Question: c.header})
	}
	return answers
}

// standInName names a person whom no row names.
func (e *entry) standInName() string {
	if name := nameFromAddress(e.Email); name != "" {
		return name
	}
	if e.source != "" {
		return fmt.Sprintf("Row %d of %s", e.row, e.source)
	}
	return fmt.Sprintf("Row %d", e.row)
}
