package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// column is a column and what it is taken for. Its field stays empty until
// something settles it.
type column struct {
	label
	index  int
	header string
	values values
	note   string
	choice string // what a tick in this column stands for
}

func (c *column) set(field Field, note string) { c.label, c.note = label{field: field}, note }

func (c *column) String() string {
	if c.header == "" {
		return letter(c.index)
	}
	return fmt.Sprintf("%s (%q)", letter(c.index), excerpt(c.header))
}

func (t *table) with(field Field) []*column {
	var found []*column
	for _, c := range t.columns {
		if c.field == field {
			found = append(found, c)
		}
	}
	return found
}

func (t *table) hasIntents() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return c.field.isIntent() })
}

func (t *table) namesPeople() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return c.field == Email || c.field.isName() })
}

// addColumns widens the table, and reads the header of each new column.
func (t *table) addColumns(width int) {
	for i := len(t.columns); i < width; i++ {
		t.columns = append(t.columns, &column{index: i, header: oneLine(t.header.cell(i)), label: readHeader(t.header.cell(i))})
	}
}

// guessColumns holds each header against the values below it.
func (t *table) guessColumns() {
	for _, r := range t.rows {
		t.addColumns(r.width())
		for i, cell := range r.cells[:r.width()] {
			if c := t.columns[i]; cell != "" && len(c.values) < sampleSize && cell != "0" && (!isPlaceholder(cell) || isTick(cell)) {
				c.values = append(c.values, cell)
			}
		}
	}
	choices := map[string]int{}
	for _, c := range t.columns {
		question, _ := splitChoice(c.header)
		choices[question]++
	}
	for i, c := range t.columns {
		question, choice := splitChoice(c.header)
		var field Field
		if choice != "" && choices[question] > 1 {
			field = readHeader(question).field
		}
		switch {
		case field.isIntent():
			c.set(field, "")
			if c.values.mostly(isTick) {
				c.choice, c.note = choice, "ticks"
				continue
			}
		case i > 0 && otherAnswer.has(c.header) && t.columns[i-1].field.isIntent():
			c.set(t.columns[i-1].field, "continues the question before it")
		}
		c.weighValues()
	}
	t.dropMenus()
}

// dropMenus ignores a column that only sounds like an intent and holds a few
// set answers ("Which lanyard would you like?"), if another plainly asks for that side.
func (t *table) dropMenus() {
	for _, field := range []Field{LookingFor, Offering} {
		columns := t.with(field)
		if !slices.ContainsFunc(columns, func(c *column) bool { return c.rank != spare }) {
			continue
		}
		for _, c := range columns {
			if c.rank == spare && len(c.values) > 0 && !c.values.areFreeText() {
				c.set(Ignore, "set answers")
			}
		}
	}
}

var otherAnswer = newPhrases("other, other please specify, if other please specify, sonstiges, autre, otro, outro, altro, anders")

// weighValues lets the values overrule the header, or speak where it is silent.
func (c *column) weighValues() {
	v := c.values
	switch {
	case asksConsent(c.header) && (len(v) == 0 || v.areYesOrNo()):
		c.set(Status, consentNote)
	case len(v) == 0 || c.field == Status:
	case c.field == Email:
		if c.rank != plain && !v.areAddresses() {
			c.set(Ignore, "")
		}
	case v.areAddresses() && !c.field.isName() && !otherPerson.MatchString(foldHeader(c.header)) && !isLogistics(foldHeader(c.header)):
		c.label, c.note = label{field: Email, rank: spare}, "holds addresses"
	case v.areStatuses() && (c.field == "" || c.field == Location):
		c.set(Status, "holds statuses")
	case c.field == Ignore:
	case v.areYesOrNo():
		c.set(Ignore, "yes or no")
	case c.field.isName() && c.rank != spare:
	case !v.areWords(), c.field == Bio && v.mostly(honorific.has):
		c.set(Ignore, "")
	case c.field == "" && v.mostly(func(s string) bool { return strings.EqualFold(s, c.header) }):
		c.set(Ignore, "ticks")
	}
}

// settleColumns chooses among columns that compete, and records the outcome.
func (t *table) settleColumns(opts Options) error {
	err := t.chooseEmail(opts)
	t.findName()
	t.findRole()
	if t.hasIntents() && !t.namesPeople() {
		t.warn(`no column gives a name or an email address, so people go by their row; if one does, %s`,
			opts.advice(`add --column "LETTER=name"`, "read it as the name"))
	}
	for _, c := range t.columns {
		if c.field = cmp.Or(c.field, Ignore); c.header != "" || len(c.values) > 0 {
			t.Columns = append(t.Columns, Column{c.index + 1, c.header, c.field, c.note, c.values.areFreeText(), c.samples()})
		}
	}
	return err
}

// chooseEmail refuses to guess between equally likely columns that disagree.
func (t *table) chooseEmail(opts Options) error {
	var holders []*column
	for _, c := range t.with(Email) {
		if c.values.share(func(s string) bool { return firstAddress(s) != "" }) > 0 {
			holders = append(holders, c)
		}
	}
	if len(holders) == 0 {
		return nil
	}
	for _, c := range t.with(Email) {
		if c.rank != corrected && !slices.Contains(holders, c) {
			c.set(Ignore, "")
		}
	}
	slices.SortStableFunc(holders, byRank)
	best := holders[0]
	for _, c := range holders[1:] {
		if c.rank == best.rank && c.rank != corrected && t.disagree(best, c) {
			return fmt.Errorf(`columns %s and %s hold different email addresses; %s`, best, c,
				opts.advice(fmt.Sprintf(`choose one with --column "%s=email"`, letter(best.index)), "leave one of them out"))
		}
		c.note = fmt.Sprintf("where %s is blank", letter(best.index))
	}
	return nil
}

func byRank(a, b *column) int { return cmp.Compare(a.rank, b.rank) }

func (t *table) disagree(a, b *column) bool {
	balance := 0
	for _, r := range t.rows {
		switch x, y := firstAddress(r.cell(a.index)), firstAddress(r.cell(b.index)); {
		case x == "" || y == "":
		case x == y:
			balance--
		default:
			balance++
		}
	}
	return balance > 0
}

// findName takes for the name, where no header gives one, a column whose words
// turn up in people's addresses.
func (t *table) findName() {
	emails := t.with(Email)
	if len(emails) == 0 || slices.ContainsFunc(t.columns, func(c *column) bool { return c.field.isName() }) {
		return
	}
	sample := t.rows[:min(len(t.rows), sampleSize)]
	for _, c := range t.with("") {
		echoes := 0
		for _, r := range sample {
			local, _, _ := strings.Cut(firstAddress(r.cell(emails[0].index)), "@")
			words := strings.Fields(fold(r.cell(c.index)))
			if len(words) <= 4 && slices.ContainsFunc(words, func(w string) bool { return len(w) > 1 && strings.Contains(local, w) }) {
				echoes++
			}
		}
		if 2*echoes > len(sample) {
			c.set(Name, "agrees with the addresses")
			return
		}
	}
}
