package roster

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"parley/internal/core/archive"
	"parley/internal/core/charset"
)

const saveAs = "save it as XLSX or as CSV UTF-8"

var errEmpty = errors.New("the file is empty; export the roster again")

// foreignFormats are files that get mistaken for a roster, by how they begin.
var foreignFormats = []struct{ magic, what string }{
	{"\xD0\xCF\x11\xE0", "an old Excel file (.xls) or one with a password"},
	{"%PDF-", "a PDF"},
	{"{\\rtf", "a rich text document"},
	{"\x1F\x8B", "a gzip archive"},
	{"\x89PNG", "a picture"},
	{"\xFF\xD8\xFF", "a picture"},
	{"BEGIN:VCARD", "a vCard file"},
}

var (
	jsonStart   = regexp.MustCompile(`^(\{\s*["}]|\[\s*[{\["\]])`)
	markupStart = regexp.MustCompile(`(?i)^<(\?xml|!doctype|html|head|meta|body|table|div)\b`)
)

// readFile returns a text file's one table, or a workbook's roster sheets.
func readFile(data []byte, opts Options) ([]*table, error) {
	if int64(len(data)) > opts.MaxFileBytes {
		return nil, fmt.Errorf("the file is larger than %s; remove columns you do not need%s", byteSize(opts.MaxFileBytes), opts.orRaise("--max-file-bytes"))
	}
	if archive.Is(data) {
		return readWorkbook(data, opts)
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(data, []byte(format.magic)) {
			return nil, notARoster(format.what)
		}
	}
	text, encoding, err := charset.Decode(data)
	if what, ok := errors.AsType[charset.NotText](err); ok {
		return nil, notARoster(string(what))
	} else if err != nil {
		return nil, fmt.Errorf("%w; %s", err, saveAs)
	}
	switch start := strings.TrimSpace(text); {
	case jsonStart.MatchString(start):
		return nil, notARoster("JSON")
	case markupStart.MatchString(start):
		return nil, notARoster("a web page or XML")
	}
	t, err := readDelimited(text, opts)
	if err != nil {
		return nil, err
	}
	t.Encoding = encoding
	return []*table{t}, nil
}

func notARoster(what string) error {
	return fmt.Errorf("this is %s, which Parley cannot read; open the roster in a spreadsheet and %s", what, saveAs)
}

func byteSize(n int64) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
