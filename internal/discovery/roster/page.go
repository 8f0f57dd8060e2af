package roster

import (
	"fmt"
	"slices"
)

// Choice reads one column as a field. Sheet and Number are those of a Reading and its Column.
type Choice struct {
	Sheet  string
	Number int
	Field  Field
}

// Unsettled is an error that reading a column differently may mend.
type Unsettled struct {
	error
	Files []Reading
}

func unsettled(err error, tables []*table) error {
	refusal := &Unsettled{error: err}
	for _, t := range tables {
		refusal.Files = append(refusal.Files, t.Reading)
	}
	return refusal
}

func choose(tables []*table, choices []Choice) error {
	for _, choice := range choices {
		if !slices.Contains(fields, choice.Field) {
			return fmt.Errorf("a column cannot be read as %q", excerpt(string(choice.Field)))
		}
		for _, t := range tables {
			if t.Sheet == choice.Sheet && choice.Number >= 1 && choice.Number <= len(t.columns) {
				t.assign(t.columns[choice.Number-1], choice.Field, "your choice")
			}
		}
	}
	return nil
}

// Letter is what a spreadsheet calls the column.
func (c Column) Letter() string { return letter(c.Number - 1) }

// samples returns the starts of the first few values that differ.
func (c *column) samples() (some []string) {
	const most = 3
	for _, value := range c.values {
		if value = excerpt(value); len(some) < most && !slices.Contains(some, value) {
			some = append(some, value)
		}
	}
	return some
}

func (o Options) advice(withFlags, onPage string) string {
	if o.OnPage {
		return onPage
	}
	return withFlags
}

func (o Options) orRaise(flag string) string { return o.advice(" or raise "+flag, "") }
