package plain_test

import (
	"os"
	"strings"
	"testing"

	"parley/internal/assistant/plain"
	"parley/internal/surface/api/apitest"
)

// tally counts what became of labelled messages.
type tally struct{ right, asked, missed, wrong int }

// score reads each message of a file. A reading is wrong if it would change something that was not asked for.
func score(t *testing.T, reader *plain.Reader, file string) (count tally) {
	t.Helper()
	content, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	harmless := "intents introductions memories weather summary help greeting thanks no other"
	for line := range strings.Lines(string(content)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		got, err := reader.Read(t.Context(), fields[2])
		if err != nil {
			t.Fatal(err)
		}
		label := string(got.Kind)
		if got.Incognito {
			label = "secret"
		}
		switch fits := label == fields[0] && strings.Contains(got.About, fields[1]); {
		case fits && !got.Unsure:
			count.right++
			continue
		case fits:
			count.asked++
		case got.Unsure || strings.Contains(harmless, label):
			count.missed++
		default:
			count.wrong++
		}
		t.Logf("%q is %s, and was read as %+v", fields[2], fields[0], got)
	}
	t.Logf("%+v", count)
	return count
}

func TestLabelledMessages(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]apitest.Option{"encoder": nil, "keywords": {apitest.NoEncoder}} {
		t.Run(name, func(t *testing.T) {
			reader := start(t, options...).Plain.Reader
			for file, least := range map[string]int{"tuning.tsv": 38, "heldout.tsv": 25, "harder.tsv": 15} {
				t.Run(file, func(t *testing.T) {
					if got := score(t, reader, file); got.wrong > 0 || got.right < least {
						t.Errorf("got %+v, want none wrong and at least %d right", got, least)
					}
				})
			}
		})
	}
}
