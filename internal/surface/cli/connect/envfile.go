package connect

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"parley/internal/core/fault"
	"parley/internal/surface/cli/login"
)

// envFile is Hermes's .env, which is the user's. Our lines go at its top, and any of theirs
// that set the same names become comments, so that taking ours out gives back every byte.
type envFile string

const (
	envHeading  = "# The INDEX_ lines are from parley connect hermes, whose --undo takes them out."
	envSetAside = "# before parley connect: "
)

// All three addresses are set, so that one left in the shell cannot lead the key elsewhere.
var envNames = []string{"INDEX_API_KEY", "INDEX_API_URL", "INDEX_MCP_URL", "INDEX_APP_BASE_URL"}

var (
	// envStatement is a line, or an assignment whose quoted value spans several, as python-dotenv reads them.
	envStatement = regexp.MustCompile(`(?:[ \t]*(?:export[ \t]+)?'?([^=#\s']+)'?[ \t]*=[ \t]*(?:'((?:\\'|[^'])*)'|"((?:\\"|[^"])*)"|(\S*)))?[^\r\n]*(?:\r\n|\n|\r|$)`)
	envLine      = regexp.MustCompile(`[^\r\n]+`)
	envLineEnd   = regexp.MustCompile(`\r\n|\n|\r`)
)

func (f envFile) load() (login.Login, error) {
	file, err := f.read()
	values := map[string]string{}
	for _, found := range envStatement.FindAllStringSubmatch(file.text, -1) {
		values[found[1]] = cmp.Or(found[2:]...)
	}
	return login.Login{URL: strings.TrimSuffix(values["INDEX_API_URL"], "/api"), Key: values["INDEX_API_KEY"]}, err
}

func (f envFile) save(to login.Login) error {
	file, err := f.read()
	if err != nil {
		return err
	}
	end := cmp.Or(envLineEnd.FindString(file.text), "\n")
	text := envHeading + end
	for i, value := range []string{to.Key, to.URL + "/api", to.URL + "/mcp", to.URL} {
		text += envNames[i] + "=" + value + end
	}
	return file.write(text + eachStatement(withoutOurs(file.text), func(name, statement string) string {
		if slices.Contains(envNames, name) {
			return envLine.ReplaceAllString(statement, envSetAside+"$0")
		}
		return statement
	}))
}

func (f envFile) clear() error {
	file, err := f.read()
	if text := withoutOurs(file.text); err == nil && text != file.text {
		return file.write(text)
	}
	return err
}

// withoutOurs takes out the first line of each name under our heading. Any other is one that the user has added since.
func withoutOurs(text string) string {
	if !strings.Contains(text, envHeading) {
		return text
	}
	var ours []string
	return eachStatement(text, func(name, statement string) string {
		if strings.HasPrefix(statement, envHeading) {
			ours = slices.Clone(envNames)
			return ""
		} else if i := slices.Index(ours, name); i >= 0 {
			ours = slices.Delete(ours, i, i+1)
			return ""
		}
		return strings.TrimPrefix(statement, envSetAside)
	})
}

func eachStatement(text string, change func(name, statement string) string) string {
	var changed strings.Builder
	for _, found := range envStatement.FindAllStringSubmatch(text, -1) {
		changed.WriteString(change(found[1], found[0]))
	}
	return changed.String()
}

// envText is the file's text, and how to put it back. Path is past any link.
type envText struct {
	path, mark, text string
	encoding         encoding.Encoding
}

// byteOrderMarks are those that Hermes reads. With none, bytes pass as they are.
var byteOrderMarks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

func (f envFile) read() (file envText, err error) {
	file = envText{path: string(f), encoding: encoding.Nop}
	if _, err := os.Lstat(file.path); errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if file.path, err = filepath.EvalSymlinks(file.path); err != nil {
		return file, fault.New(fault.Invalid, "%s is a link that leads to no file: mend or remove it", f)
	}
	content, err := os.ReadFile(file.path)
	if err != nil {
		return file, err
	}
	for mark, marked := range byteOrderMarks {
		if strings.HasPrefix(string(content), mark) {
			file.mark, file.encoding = mark, marked
		}
	}
	saved := string(content[len(file.mark):])
	file.text, err = file.encoding.NewDecoder().String(saved)
	// The decoder mends broken UTF-16 in silence, and it could then not be put back.
	if again, _ := file.encoding.NewEncoder().String(file.text); err != nil || again != saved || strings.Contains(file.text, "\x00") {
		return file, fault.New(fault.Invalid, "%s is not text that Hermes reads: save it as UTF-8", f)
	}
	return file, nil
}

func (file envText) write(text string) error {
	encoded, err := file.encoding.NewEncoder().String(text)
	if err != nil {
		return err
	}
	return login.WritePrivately(file.path, []byte(file.mark+encoded))
}
