package roster

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// correct applies the --column flags. One without a file applies to every
// table that has such a column.
func correct(tables []*table, corrections []string) error {
	for _, correction := range corrections {
		if err := applyCorrection(tables, correction); err != nil {
			return fmt.Errorf("--column %q: %w", correction, err)
		}
	}
	return nil
}

func applyCorrection(tables []*table, correction string) error {
	equals := strings.LastIndexByte(correction, '=')
	field := Field(strings.NewReplacer(" ", "_", "organization", "organisation").Replace(fold(correction[equals+1:])))
	if equals <= 0 || !slices.Contains(fields, field) {
		return fmt.Errorf("write HEADER=FIELD, where FIELD is one of %s", fieldList())
	}
	tables, reference := narrow(tables, oneLine(correction[:equals]))
	applied := false
	for _, t := range tables {
		columns, err := t.find(reference)
		if err != nil {
			return err
		}
		for _, c := range columns {
			t.assign(c, field, "set by --column")
			applied = true
		}
	}
	if applied {
		return nil
	}
	var b strings.Builder
	for _, t := range tables {
		fmt.Fprintf(&b, "\n%s has these columns:\n%s", t.source(), t.listColumns())
	}
	return fmt.Errorf("there is no column %q; use a header, number or letter from below%s", reference, b.String())
}

// narrow takes a file's or a sheet's name off the front of a reference.
// Headers hold colons too, so only a name that exists counts.
func narrow(tables []*table, reference string) ([]*table, string) {
	var named []*table
	column := reference
	for _, t := range tables {
		for _, name := range []string{t.File, filepath.Base(t.File), t.Sheet} {
			if rest, ok := strings.CutPrefix(strings.ToLower(reference), strings.ToLower(name)+":"); ok && name != "" {
				named, column = append(named, t), strings.TrimSpace(rest)
				break
			}
		}
	}
	if named == nil {
		return tables, reference
	}
	return named, column
}

// find tries a reference as a whole header, a number, a letter and a header's start.
func (t *table) find(reference string) ([]*column, error) {
	var whole, starts []*column
	for _, c := range t.columns {
		switch header := strings.ToLower(c.header); {
		case reference == "":
		case header == strings.ToLower(reference):
			whole = append(whole, c)
		case strings.HasPrefix(header, strings.ToLower(strings.TrimSuffix(reference, "…"))):
			starts = append(starts, c)
		}
	}
	if len(whole) > 0 {
		return whole, nil
	}
	n, err := strconv.Atoi(reference)
	if err != nil && len(reference) <= 2 {
		n, _ = excelize.ColumnNameToNumber(reference) // not a letter: out of range below
	}
	if n >= 1 && n <= len(t.columns) {
		return t.columns[n-1 : n], nil
	}
	if len(starts) > 1 {
		return nil, fmt.Errorf("%s: both %s and %s start that way; write more of the header, or its letter", t.source(), starts[0], starts[1])
	}
	return starts, nil
}

func (t *table) assign(c *column, field Field, note string) {
	if field == Email || field.isName() {
		for _, rival := range t.with(field) {
			if rival.rank != corrected {
				rival.set(Ignore, "")
			}
		}
	}
	c.label, c.note = label{field: field, part: c.part, rank: corrected}, note
	if c.values.mostly(isTick) && c.choice == "" && (field.isIntent() || field == Bio) {
		c.choice = c.header
	}
}

func fieldList() string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = string(f)
	}
	return strings.Join(names, ", ")
}
