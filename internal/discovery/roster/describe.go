package roster

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// How much of a long list is shown.
const (
	shownRows     = 5
	shownWarnings = 8
	shownIgnored  = 12
	shownColumns  = 60
)

// Describe writes for the organiser how the files were understood and how to
// correct that. Text from a file is cleaned as it is read, so it is safe to
// show on a terminal.
func (r *Roster) Describe(w io.Writer) {
	var b strings.Builder
	for _, reading := range r.Files {
		reading.describe(&b)
	}
	fmt.Fprintf(&b, "%s in all. To read a column differently, add --column \"HEADER=FIELD\" or \"LETTER=FIELD\".\nFields: %s.\n",
		plural(len(r.People), "person", "people"), fieldList())
	_, _ = io.WriteString(w, b.String()) // an account that cannot be shown must not stop the work
}

func (r Reading) describe(b *strings.Builder) {
	fmt.Fprintf(b, "%s: %s read", r.source(), plural(r.Rows, "row", "rows"))
	if r.Encoding != "" {
		fmt.Fprintf(b, " (%s, separator: %s)", r.Encoding, r.Separator)
	}
	b.WriteString("\n")

	var ignored []string
	for _, c := range r.Columns {
		field, note := string(c.Field), c.Note
		if c.Field == Ignore {
			if !c.FreeText && note == "" {
				ignored = append(ignored, cmp.Or(excerpt(c.Header), letter(c.Number-1)))
				continue
			}
			field, note = "ignored", cmp.Or(note, "free text")
		}
		if note != "" {
			note = " (" + note + ")"
		}
		fmt.Fprintf(b, "  %-2s %-12s  %s%s\n", letter(c.Number-1), field, cmp.Or(excerpt(c.Header), "no header"), note)
	}
	if len(ignored) > 0 {
		fmt.Fprintf(b, "  Also ignored: %s\n", strings.Join(abridge(ignored, shownIgnored), ", "))
	}
	for _, skip := range r.Skipped {
		fmt.Fprintf(b, "  Skipped %s\n", skip)
	}
	if hint := r.statusHint(); hint != "" {
		fmt.Fprintf(b, "  %s\n", hint)
	}
	if r.Merged > 0 {
		fmt.Fprintf(b, "  Merged %s into people already listed\n", plural(r.Merged, "row", "rows"))
	}
	for _, warning := range abridge(r.Warnings, shownWarnings) {
		fmt.Fprintf(b, "  Warning: %s\n", warning)
	}
}

func (r Reading) source() string {
	if r.Sheet != "" {
		return fmt.Sprintf("%s, sheet %q", r.File, r.Sheet)
	}
	return r.File
}

// statusHint says how to keep the guests that a status ruled out, if any were.
func (r Reading) statusHint() string {
	flags := ""
	for _, c := range r.Columns {
		if c.Field == Status && c.Note != consentNote {
			flags += fmt.Sprintf(` --column "%s=ignore"`, letter(c.Number-1))
		}
	}
	for _, a := range absences {
		if slices.ContainsFunc(r.Skipped, func(s Skip) bool { return s.Reason == a.reason }) {
			return "To keep guests of every status, add" + flags
		}
	}
	return ""
}

// String reads like "2 rows, declined: 7, 12".
func (s Skip) String() string {
	numbers := make([]string, len(s.Rows))
	for i, n := range s.Rows {
		numbers[i] = strconv.Itoa(n)
	}
	return fmt.Sprintf("%s, %s: %s", plural(len(s.Rows), "row", "rows"), s.Reason, strings.Join(abridge(numbers, shownRows), ", "))
}

func (t *table) listColumns() string {
	lines := make([]string, len(t.columns))
	for i, c := range t.columns {
		header := excerpt(c.header)
		if header == "" && len(c.values) > 0 {
			header = fmt.Sprintf("no header; holds %q", excerpt(c.values[0]))
		}
		lines[i] = fmt.Sprintf("%-2s %-12s  %s", letter(i), cmp.Or(c.field, Ignore), header)
	}
	return "  " + strings.Join(abridge(lines, shownColumns), "\n  ")
}

// likeliestIntent names the column with the most prose, for use in an example.
func (t *table) likeliestIntent() string {
	best, most := len(t.columns)-1, 0
	for i, c := range t.columns {
		isProse := c.field == Bio || c.field == Ignore && c.values.areFreeText()
		if size := len(strings.Join(c.values, "")); isProse && size > most {
			best, most = i, size
		}
	}
	return letter(best)
}

func abridge(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(oneLine(name))
	}
	return strings.Join(quoted, ", ")
}
