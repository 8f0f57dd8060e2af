package roster_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"parley/internal/discovery/roster"
)

// files names its contents a.csv, b.csv and so on.
func files(contents ...string) []roster.File {
	var all []roster.File
	for i, content := range contents {
		all = append(all, roster.File{Name: fmt.Sprintf("forms/%c.csv", 'a'+i), Data: []byte(content)})
	}
	return all
}

func read(t *testing.T, contents ...string) *roster.Roster {
	t.Helper()
	return readWith(t, roster.Options{}, contents...)
}

func readWith(t *testing.T, opts roster.Options, contents ...string) *roster.Roster {
	t.Helper()
	r, err := roster.Read(files(contents...), opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func refuses(t *testing.T, opts roster.Options, content string, wants ...string) {
	t.Helper()
	r, err := roster.Read(files(content), opts)
	if err == nil {
		t.Fatalf("read %q, want an error with %q", people(r), wants)
	}
	contains(t, err.Error(), wants...)
}

// people writes each person on a line, leaving out what is empty.
func people(r *roster.Roster) []string {
	var lines []string
	for _, p := range r.People {
		parts := []string{p.Name}
		add := func(tag, text string) {
			if text != "" {
				parts = append(parts, tag+text)
			}
		}
		add("", p.Email)
		add("in ", p.Location)
		add("at ", p.Organisation)
		for _, text := range p.Bio {
			add("is ", text)
		}
		for i, answers := range [][]roster.Answer{p.LookingFor, p.Offering, p.Intent} {
			for _, a := range answers {
				add([]string{"seeks ", "offers ", "says "}[i], a.Text)
			}
		}
		lines = append(lines, strings.Join(parts, " | "))
	}
	return lines
}

func hasPeople(t *testing.T, r *roster.Roster, want ...string) {
	t.Helper()
	equal(t, people(r), want)
}

func described(r *roster.Roster) string {
	var b strings.Builder
	r.Describe(&b)
	return b.String()
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %#v\nwant %#v", got, want)
	}
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestAnswersKeepTheirQuestions(t *testing.T) {
	t.Parallel()
	r := read(t, "Name,Your ask ,Who do you want to meet?,Skills\nAna,A kiln,Potters,Glazing\n")
	equal(t, r.People, []roster.Person{{
		Name:       "Ana",
		LookingFor: []roster.Answer{{Text: "A kiln", Question: "Your ask"}, {Text: "Potters", Question: "Who do you want to meet?"}},
		Offering:   []roster.Answer{{Text: "Glazing", Question: "Skills"}},
	}})
}

func TestLimits(t *testing.T) {
	t.Parallel()
	const three = "name,intent\nAna,chess\nBo,tennis\nCy,rowing\n"
	equal(t, len(readWith(t, roster.Options{MaxRows: 3}, three).People), 3)
	refuses(t, roster.Options{MaxRows: 2}, three, "a.csv", "more than 2 rows", "--max-rows")
	refuses(t, roster.Options{MaxRows: 2}, three+strings.Repeat("Di,golf\n", 500), "--max-rows")
	refuses(t, roster.Options{MaxFileBytes: 10}, three, "10 bytes", "--max-file-bytes")

	long := strings.Repeat("word\n", roster.DefaultMaxCellBytes/5) + "s"
	hasPeople(t, read(t, "name,intent\nAna,\""+long+"\"\n"), "Ana | says "+long)
	refuses(t, roster.Options{}, "name,intent\nAna,\""+long+"!\"\n", "row 2, column B", "64 KB", "--max-cell-bytes")
}

func TestCorrections(t *testing.T) {
	t.Parallel()
	const file = "Name,Pitch: one line,Spare,Spam\nAna,Tiles,Kiln,Ham\n"
	for _, reference := range []string{"spare", "SPAR", "3", "c", "a.csv:Spare", "forms/a.csv:3"} {
		hasPeople(t, readWith(t, roster.Options{Columns: []string{reference + "=offering", "Pitch: one=ignore"}}, file), "Ana | offers Kiln")
	}
	for correction, want := range map[string]string{
		"Spa=offering":     `both C ("Spare") and D ("Spam")`,
		"Wishes=offering":  `no column "Wishes"`,
		"9=offering":       `no column "9"`,
		"z.csv:3=offering": `no column "z.csv:3"`,
		"Spare=gift":       "one of name, first_name",
		"offering":         "HEADER=FIELD",
	} {
		refuses(t, roster.Options{Columns: []string{correction}}, file, correction, want)
	}

	sides := roster.Options{Columns: []string{"a.csv:Topics=looking_for", "b.csv:Topics=offering"}}
	hasPeople(t, readWith(t, sides, "Name,Topics\nAna,Tax\n", "Name,Topics\nBo,Law\n"), "Ana | seeks Tax", "Bo | offers Law")
}

func TestBiosNeedAFileWithIntents(t *testing.T) {
	t.Parallel()
	const bios = "Name,Position,Blurb\nAna Reis,Potter,Would love to borrow a kiln\n"
	refuses(t, roster.Options{}, bios, "a.csv", "Position", "Blurb", `--column "C=looking_for"`)
	hasPeople(t, read(t, bios, "Name,Needs\nBo Ek,Mugs\n"), "Ana Reis | is Potter", "Bo Ek | seeks Mugs")
}

func TestDescribe(t *testing.T) {
	t.Parallel()
	r := read(t, "Spring fair\nid;Name;Status;Needs;Fun fact\n1;Ana Reis;going;Clay;I keep bees\n2;Bo Ek;declined;Wool;I am tall\n3;Ana Reis;going;Glaze;\n")
	equal(t, described(r), `forms/a.csv: 2 rows read (UTF-8, separator: semicolon)
  B  name          Name
  C  status        Status
  D  looking_for   Needs
  E  ignored       Fun fact (free text)
  Also ignored: id
  Skipped 1 row, above the header: 1
  Skipped 1 row, declined: 4
  To keep guests of every status, add --column "C=ignore"
  Merged 1 row into people already listed
1 person in all. To read a column differently, add --column "HEADER=FIELD" or "LETTER=FIELD".
Fields: name, first_name, last_name, email, bio, location, organisation, looking_for, offering, intent, status, ignore.
`)
}

func TestTerminalCodesDoNotPass(t *testing.T) {
	t.Parallel()
	r, err := roster.Read([]roster.File{{
		Name: "a\x1b[2J.csv",
		Data: []byte("name,email,\x1b[31mneeds,odd\x1b]0;title\a\u009b\u202E\nAna,\x1b[1mnowhere,clay,some words\n"),
	}}, roster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	hasPeople(t, r, "Ana | seeks clay")
	if text := described(r); strings.ContainsAny(text, "\x1b\a\u009b\u202E") {
		t.Errorf("control characters in %q", text)
	}
}

// Work is counted in allocations, which a busy machine does not change.
func TestWorkGrowsWithTheRows(t *testing.T) {
	for kind, row := range map[string]string{
		"different people": "Person %d,p%[1]d@example.org,Oslo,Clay\n",
		"one person":       "Ana Reis,ana@example.org,Oslo,Clay %d\n",
		"one address":      "Person %d,ana@example.org,Oslo,Clay\n",
		"one name":         "Ana Reis,,Town %d,Clay\n",
		"names alone":      "Person %d\n",
	} {
		work := func(rows int) float64 {
			var text strings.Builder
			text.WriteString("Could we have your name?,email,city,needs\n")
			for i := range rows {
				fmt.Fprintf(&text, row, i)
			}
			return testing.AllocsPerRun(1, func() { read(t, text.String()) })
		}
		if few, many := work(300), work(1200); many > 5*few {
			t.Errorf("%s: four times the rows took %.0f times the work", kind, many/few)
		}
	}
}

func BenchmarkRead100000Rows(b *testing.B) {
	var text strings.Builder
	text.WriteString("name,email,bio,location,looking_for,offering\n")
	for i := range roster.DefaultMaxRows {
		fmt.Fprintf(&text, "Person %d,p%[1]d@example.org,\"Potter, twelve years at the wheel\",Zürich,Someone to share a kiln with on weekends,Glazing lessons\n", i)
	}
	input := files(text.String())
	for b.Loop() {
		if _, err := roster.Read(input, roster.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
