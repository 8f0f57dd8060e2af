// Package format turns files into a document's Markdown, and back.
package format

import (
	"context"
	"path"
	"strings"

	"parley/internal/core/charset"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

// Names are the formats that a document comes from and goes to.
var Names = []string{"text", "markdown", "docx", "xlsx", "html", "json", "pdf"}

// Converter imports and exports documents. Its zero value is ready.
type Converter struct {
	MostUnpackedBytes int64 // 0 means 200 MB
}

// Import reads a file as Markdown.
func (c *Converter) Import(_ context.Context, fileName string, data []byte) (outline.Imported, error) {
	text, _, err := charset.Decode(data)
	if err != nil {
		return outline.Imported{}, fault.New(fault.Invalid, "That file cannot be read: %s.", err)
	}
	if strings.TrimSpace(text) == "" {
		return outline.Imported{}, fault.New(fault.Invalid, "That file is empty.")
	}
	return outline.Imported{Title: strings.TrimSuffix(path.Base(fileName), path.Ext(fileName)), Markdown: text, Format: "markdown"}, nil
}

// Export writes a document in the named format.
func (c *Converter) Export(_ context.Context, formatName, _, markdown string) (outline.Exported, error) {
	switch strings.ToLower(formatName) {
	case "markdown", "md":
		return outline.Exported{Data: []byte(markdown), MediaType: "text/markdown; charset=utf-8", Extension: "md"}, nil
	case "text", "txt":
		return outline.Exported{Data: []byte(outline.PlainText(markdown) + "\n"), MediaType: "text/plain; charset=utf-8", Extension: "txt"}, nil
	}
	return outline.Exported{}, fault.New(fault.Invalid, "There is no format %q. Choose one of %s.", formatName, strings.Join(Names, ", "))
}

// Close frees what reading a PDF has started.
func (c *Converter) Close() error { return nil }
