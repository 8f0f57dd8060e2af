// Package pdf reads a PDF as Markdown, and writes Markdown as a PDF.
package pdf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

// The limits of a Reader that sets none.
const (
	DefaultPages      = 1000
	DefaultCharacters = 3_000_000
	DefaultMemoryMB   = 512
	DefaultSeconds    = 60
)

// Reader imports PDFs. Its zero value is ready, and it is safe for concurrent use.
type Reader struct {
	MostBytes      int           // 0 means 25 MB
	MostPages      int           // 0 means 1,000
	MostCharacters int           // 0 means 3,000,000
	MostMemoryMB   int           // PDFium's, for one file; 0 means 512
	MostTime       time.Duration // for one file; 0 means a minute

	engine engine
}

var errDamaged = fault.New(fault.Invalid, "That PDF is damaged and cannot be read. Save or download it again.")

// Read returns a PDF's text and structure. The title is the metadata's, if there is one.
func (r *Reader) Read(ctx context.Context, data []byte) (outline.Imported, error) {
	if err := r.check(data); err != nil {
		return outline.Imported{}, err
	}
	var read outline.Imported
	mostTime, mostMemory := cmp.Or(r.MostTime, DefaultSeconds*time.Second), cmp.Or(r.MostMemoryMB, DefaultMemoryMB)
	err := r.engine.use(ctx, mostMemory, mostTime, func(limited context.Context, lib pdfium.Pdfium) error {
		doc, err := extract(limited, lib, data, cmp.Or(r.MostPages, DefaultPages), cmp.Or(r.MostCharacters, DefaultCharacters))
		if err == nil {
			read, err = doc.imported()
		}
		return err
	})
	switch {
	case ctx.Err() != nil:
		return outline.Imported{}, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return outline.Imported{}, fault.New(fault.Invalid, "That PDF takes longer to read than the limit of %s. Split it into smaller files.", mostTime)
	case errors.Is(err, errCrashed):
		return outline.Imported{}, fault.New(fault.Invalid, "That PDF is damaged, or needs more than the limit of %d MB of memory. Save it again, or split it.", mostMemory)
	case err != nil:
		return outline.Imported{}, err
	}
	return read, nil
}

// Close unloads PDFium, once the reads under way have ended. A later Read loads it again.
func (r *Reader) Close() error { return r.engine.close() }

// check makes the refusals that need no PDFium.
func (r *Reader) check(data []byte) error {
	switch most := cmp.Or(r.MostBytes, 25<<20); {
	case len(data) == 0:
		return fault.New(fault.Invalid, "That file is empty.")
	case len(data) > most:
		return fault.New(fault.Invalid, "That PDF is larger than the limit of %.3g MB. Split it into smaller files.", float64(most)/(1<<20))
	case !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")):
		return fault.New(fault.Invalid, "That file is not a PDF, or its start is damaged.")
	}
	// PDFium would repair a file that is cut short, and say nothing of what is missing.
	if end := bytes.LastIndex(data, []byte("%%EOF")); end < 0 || bytes.Contains(data[end:], []byte(" obj")) {
		return fault.New(fault.Invalid, "That PDF is damaged: it is cut short (truncated). Save or download it again.")
	}
	return nil
}

func (d *document) warnings() (warnings []string) {
	var blank, pictured, annotated []string
	for i, p := range d.pages {
		if p.annotated {
			annotated = append(annotated, strconv.Itoa(i+1))
		}
		if len(p.words) == 0 {
			blank = append(blank, strconv.Itoa(i+1))
		} else if p.pictures > 0 {
			pictured = append(pictured, strconv.Itoa(i+1))
		}
	}
	if len(blank) > 0 {
		warnings = append(warnings, "Pages with no text, which may be scanned, were left out: "+some(blank)+".")
	}
	if len(pictured) > 0 {
		warnings = append(warnings, "Pictures were left out, on these pages: "+some(pictured)+".")
	}
	if len(annotated) > 0 {
		warnings = append(warnings, "Comments and form fields were left out, on these pages: "+some(annotated)+".")
	}
	if d.unmapped > 0 {
		warnings = append(warnings, fmt.Sprintf("Glyphs that map to no character are shown as %c: %d in all.", standIn, d.unmapped))
	}
	return warnings
}

// some lists the first few of many.
func some(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func (d *document) imported() (outline.Imported, error) {
	d.measureBody()
	d.dropFurniture()
	switch {
	case d.letters == 0 && d.unmapped > 0:
		return outline.Imported{}, fault.New(fault.Invalid, "That PDF's fonts do not say which characters they draw. Run text recognition (OCR) on it first.")
	case len(d.words()) == 0:
		return outline.Imported{}, fault.New(fault.Invalid, "That PDF has no text: it is scanned or blank. Run text recognition (OCR) on it first.")
	}
	blocks, tagged := d.taggedBlocks()
	if !tagged {
		blocks = d.layoutBlocks(d.pages)
	}
	markdown := newPrinter(d).print(d.rankHeadings(blocks))
	return outline.Imported{Title: d.title, Markdown: markdown, Format: "pdf", Warnings: d.warnings()}, nil
}
