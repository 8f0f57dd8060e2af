// Package format turns files into a document's Markdown, and back. Each reader and writer works on
// blocks, so Markdown is read and escaped in one place. PDF, which has only places on a page, has its own: see package pdf.
package format

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"

	"parley/internal/adapter/format/pdf"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

// Names are the formats that a document comes from and goes to.
var Names = []string{"text", "markdown", "docx", "xlsx", "html", "json", "pdf"}

var aliases = map[string]string{"txt": "text", "md": "markdown", "htm": "html", "xhtml": "html"}

func canonical(name string) string {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), ".")
	return cmp.Or(aliases[name], name)
}

// Converter imports and exports documents. Its zero value is ready, and it is safe for concurrent use.
type Converter struct {
	// MostUnpackedBytes bounds what an archive unpacks to, and what any file grows to in memory. 0 means 200 MB.
	MostUnpackedBytes int64
	// PDF holds the limits for reading a PDF.
	PDF pdf.Reader
}

// Import reads a file as Markdown. A file that cannot be read gives fault.Invalid.
func (c *Converter) Import(ctx context.Context, fileName string, data []byte) (imported outline.Imported, err error) {
	j := c.newJob(ctx)
	defer j.rescue(&err, errDamaged)
	fileName = path.Base(strings.ReplaceAll(fileName, `\`, "/"))
	extension := path.Ext(fileName)
	if named := canonical(extension); isPDF(named, data) {
		imported, err = c.PDF.Read(ctx, data)
		imported.Title, imported.Format = realTitle(imported.Title), "pdf"
	} else {
		imported, err = j.read(named, data)
	}
	if err != nil {
		return outline.Imported{}, err
	}
	imported.Warnings = append(imported.Warnings, j.warnings()...)
	imported.Markdown = strings.ReplaceAll(strings.ToValidUTF8(imported.Markdown, "\uFFFD"), "\x00", "")
	if strings.TrimSpace(imported.Markdown) == "" && (imported.Title == "" || len(imported.Warnings) > 0) {
		return outline.Imported{}, fault.New(fault.Invalid, "%s", strings.Join(append([]string{"That file is empty: it has no text."}, imported.Warnings...), " "))
	}
	imported.Title = cmp.Or(oneLine(imported.Title), oneLine(strings.TrimSuffix(fileName, extension)), "Untitled")
	return imported, nil
}

var writers = map[string]struct {
	extension, mediaType string
	write                func(j *job, title, markdown string) ([]byte, error)
}{
	"text":     {"txt", "text/plain; charset=utf-8", writeText},
	"markdown": {"md", "text/markdown; charset=utf-8", func(_ *job, _, markdown string) ([]byte, error) { return []byte(markdown), nil }},
	"docx":     {"docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", writeDOCX},
	"xlsx":     {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", writeXLSX},
	"html":     {"html", "text/html; charset=utf-8", writeHTML},
	"json":     {"json", "application/json", writeJSON},
	"pdf":      {"pdf", "application/pdf", writePDF},
}

func writePDF(j *job, title, markdown string) ([]byte, error) {
	const pageBytes = 64 << 10 // short lines make a small text into very many pages
	data, warnings, err := pdf.Write(title, markdown, func() { j.spend(pageBytes) })
	for _, sentence := range warnings {
		j.warn(sentence)
	}
	return data, err
}

// Export writes a document in the named format.
func (c *Converter) Export(ctx context.Context, formatName, title, markdown string) (exported outline.Exported, err error) {
	writer, ok := writers[canonical(formatName)]
	if !ok {
		return exported, fault.New(fault.Invalid, "There is no format %.40q. Choose one of %s.", formatName, strings.Join(Names, ", "))
	}
	j := c.newJob(ctx)
	defer j.rescue(&err, fault.New(fault.Invalid, "This document cannot be written in that format. Export it as Markdown."))
	data, err := writer.write(j, oneLine(title), markdown)
	if err != nil {
		return exported, err
	}
	return outline.Exported{Data: data, MediaType: writer.mediaType, Extension: writer.extension, Warnings: j.warnings()}, nil
}

// Close frees what reading a PDF has started.
func (c *Converter) Close() error { return c.PDF.Close() }

// placeholder matches the titles that programs fill in by themselves.
var placeholder = regexp.MustCompile(`(?i)^((untitled|no title|word|new)?\s*(document|spreadsheet|workbook|book)?\s*\d*|title|-|microsoft word - .*|.*\.(docx?|odt|xlsx?|html?|md|txt|rtf))$`)

func realTitle(title string) string {
	if title = oneLine(title); placeholder.MatchString(title) && strings.Trim(title, "0123456789") != "" {
		return ""
	}
	return title
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// printable leaves out what neither XML nor a database can hold.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\v' || r == '\f' || r == '\r':
			return '\n'
		case r < ' ' && r != '\t' && r != '\n', r == 0xFEFF, r == 0xFFFE, r == 0xFFFF:
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
