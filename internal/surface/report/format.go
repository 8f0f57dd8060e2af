// Package report writes the result of matching for an organiser: a table for
// the terminal, and CSV, JSON, XLSX and HTML files. Everything that people
// wrote is treated as hostile, and stays plain text in every format.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"parley/internal/discovery/summary"
)

// Format is a kind of report file, named by its extension.
type Format string

// The formats that Write knows.
const (
	CSV  Format = ".csv"
	JSON Format = ".json"
	XLSX Format = ".xlsx"
	HTML Format = ".html"
)

var writers = map[Format]func(io.Writer, *summary.Summary) error{
	CSV:  writeCSV,
	JSON: writeJSON,
	XLSX: writeXLSX,
	HTML: writeHTML,
}

// caveat is what a reader must know about how s was judged, if anything.
func caveat(s *summary.Summary) string {
	if s.Judge != summary.KeywordsOnly {
		return ""
	}
	return "Matched by keywords only, without the sentence encoder. People who say the same thing in other words may have been missed."
}

// FormatOf returns the format that path's extension names, in any case.
func FormatOf(path string) (Format, error) {
	f := Format(strings.ToLower(filepath.Ext(path)))
	if writers[f] == nil {
		return "", fmt.Errorf("%q must end in .csv, .json, .xlsx or .html", path)
	}
	return f, nil
}

// Write writes s to w in this format.
func (f Format) Write(w io.Writer, s *summary.Summary) error {
	write := writers[f]
	if write == nil {
		return fmt.Errorf("unknown report format %q", string(f))
	}
	if err := write(w, s); err != nil {
		return fmt.Errorf("write %s report: %w", f, err)
	}
	return nil
}
