package roster_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley/internal/discovery/roster"
)

// fieldOf reads a file that has the header over two answers in words.
func fieldOf(t *testing.T, header string, opts roster.Options) roster.Field {
	t.Helper()
	quoted := `"` + strings.ReplaceAll(header, `"`, `""`) + `"`
	r := readWith(t, opts, "id,intent,"+quoted+"\n1,chess,Some words here\n2,tennis,Other words there\n")
	return r.Files[0].Columns[2].Field
}

// Each file in testdata/headers is named after a field, and lists its headers.
func TestHeadersAreReadByGrammar(t *testing.T) {
	t.Parallel()
	lists, err := os.ReadDir("testdata/headers")
	must(t, err)
	for _, list := range lists {
		headers, err := os.ReadFile(filepath.Join("testdata/headers", list.Name()))
		must(t, err)
		want := roster.Field(strings.TrimSuffix(list.Name(), ".txt"))
		for line := range strings.Lines(string(headers)) {
			header := strings.TrimSpace(line)
			if got := fieldOf(t, header, roster.Options{}); got != want {
				t.Errorf("%q is read as %s, want %s", header, got, want)
			}
		}
	}
}

func TestDoubtfulQuestionsGoByTheirAnswers(t *testing.T) {
	t.Parallel()
	hasPeople(t, read(t, "Name,Needs,Which lanyard would you like?,Do you need a locker?\nAna,Clay,Red,Large\nBo,Wool,Blue,Small\n"),
		"Ana | seeks Clay", "Bo | seeks Wool")
	hasPeople(t, read(t, "Name,Which sport would you like to try?\nAna,Golf\nBo,Polo\n"), "Ana | seeks Golf", "Bo | seeks Polo")
}

func TestEncoderGivesNoSide(t *testing.T) {
	t.Parallel()
	const header = "What keeps you up at night?"
	opts := roster.Options{Embed: func(texts []string) ([][]float32, error) {
		vectors := make([][]float32, len(texts))
		for i, text := range texts {
			vectors[i] = []float32{0, 1}
			if text == header || text == "What do you need help with?" {
				vectors[i] = []float32{1, 0}
			}
		}
		return vectors, nil
	}}
	equal(t, fieldOf(t, header, opts), roster.Intent)
}

func TestEncoderIsAskedOnlyAboutOpenHeaders(t *testing.T) {
	t.Parallel()
	var asked []string
	broken := roster.Options{Embed: func(texts []string) ([][]float32, error) {
		asked = append(asked, texts[0])
		return nil, errors.New("no model")
	}}
	fieldOf(t, "What can you offer?", broken)
	fieldOf(t, "Dietary needs", broken)
	equal(t, fieldOf(t, "What keeps you up at night?", broken), roster.Ignore)
	equal(t, asked, []string{"What keeps you up at night?"})
}
