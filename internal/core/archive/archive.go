// Package archive tells what an office file holds, before anything is unpacked.
package archive

import (
	"archive/zip"
	"bytes"
	"strings"
)

// Kind says what an archive is, in words that can follow "this is".
type Kind string

const (
	Workbook Kind = "an Excel workbook"
	Word     Kind = "a Word document"
)

// Archive is an open zip file.
type Archive struct {
	Kind  Kind
	files []*zip.File
	parts map[string]*zip.File
}

// Is reports whether data begins as a zip file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// Open reads a zip file's directory.
func Open(data []byte) (*Archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	a := &Archive{Kind: "a zip archive", files: reader.File, parts: map[string]*zip.File{}}
	for _, file := range reader.File {
		name := fold(file.Name)
		a.parts[name] = file
		switch isXML := strings.HasSuffix(name, ".xml"); {
		case a.Kind == Workbook:
		case isXML && strings.HasPrefix(name, "xl/workbook"):
			a.Kind = Workbook
		case isXML && strings.HasPrefix(name, "word/document"):
			a.Kind = Word
		case name == "xl/workbook.bin":
			a.Kind = "a binary Excel workbook (.xlsb)"
		case name == "ppt/presentation.xml":
			a.Kind = "a PowerPoint presentation"
		case name == "content.xml":
			a.Kind = "an OpenDocument file (.ods or .odt)"
		case strings.HasSuffix(name, ".iwa"):
			a.Kind = "an Apple Numbers or Pages file (.numbers or .pages)"
		}
	}
	return a, nil
}

// Fits reports whether all parts unpack to no more than most bytes. The declared
// sizes can be trusted, since archive/zip fails on the first byte past one.
func (a *Archive) Fits(most int64) bool {
	room := uint64(max(most, 0))
	for _, file := range a.files {
		if file.UncompressedSize64 > room {
			return false
		}
		room -= file.UncompressedSize64
	}
	return true
}

// Part returns the file of that name, in any case and with either slash, or nil.
func (a *Archive) Part(name string) *zip.File { return a.parts[fold(name)] }

func fold(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}
