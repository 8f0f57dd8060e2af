package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parley/internal/surface/cli"
)

const (
	header = "name,email,bio,location,looking_for,offering\n"
	ana    = "Ana,ana@example.org,,,A plumber to fix my boiler,\n"
	ben    = "Ben,ben@example.org,Plumber,,,Plumbing and boiler repair\n"
	cy     = "Cy,cy@example.org,,,A violin teacher,\n"
	di     = "Di,di@example.org,Violin teacher,,,Violin lessons\n"
)

// desk is an empty working folder with a temporary folder of its own. Runs in
// it go by keywords, which is quick and needs no download.
type desk struct {
	*testing.T
	temporary string
	stdin     string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	d := &desk{T: t, temporary: t.TempDir()}
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", d.temporary)
	t.Setenv("PARLEY_ENCODER", "none")
	t.Setenv("OPENROUTER_API_KEY", "")
	d.write("guests.csv", header+ana+ben+cy)
	return d
}

type outcome struct {
	status         int
	stdout, stderr string
}

// try runs a command line in this process. However it ends, it must leave no temporary file.
func (d *desk) try(args ...string) outcome {
	d.Helper()
	var stdout, stderr strings.Builder
	status := cli.Run(d.Context(), args, strings.NewReader(d.stdin), &stdout, &stderr)
	wantFiles(d.T, d.temporary)
	return outcome{status, stdout.String(), stderr.String()}
}

func (d *desk) report(args ...string) jsonReport {
	d.Helper()
	d.match(append(args, "--out", "out.json")...)
	return readReport(d.T, "out.json")
}

func (d *desk) write(path, text string) {
	d.Helper()
	must(d.T, os.WriteFile(path, []byte(text), 0o600))
}

func succeeded(t *testing.T, o outcome) outcome {
	t.Helper()
	if o.status != 0 {
		t.Fatalf("exit status %d: %s", o.status, o.stderr)
	}
	return o
}

type jsonReport struct {
	Judge                   string
	Introductions, Declined []jsonPair
	Unmatched               []struct{ Email, Name, Reason string }
	People                  []struct {
		Email   string
		Intents []struct{ Text, Side string }
	}
}

type jsonPair struct {
	SeekerEmail      string `json:"seeker_email"`
	CandidateEmail   string `json:"candidate_email"`
	SeekerName       string `json:"seeker_name"`
	CandidateName    string `json:"candidate_name"`
	Score            float64
	Relation, Reason string
	Turns            []struct{ Speaker, Action, Message string }
}

func readReport(t *testing.T, path string) (r jsonReport) {
	t.Helper()
	must(t, json.Unmarshal([]byte(read(t, path)), &r))
	return r
}

func firstName(name string) string {
	first, _, _ := strings.Cut(name, " ")
	return first
}

// String gives the two first names in alphabetical order, as "Ana+Ben".
func (p jsonPair) String() string {
	a, b := firstName(p.SeekerName), firstName(p.CandidateName)
	return min(a, b) + "+" + max(a, b)
}

func (r jsonReport) pairs() (pairs []string) {
	for _, p := range r.Introductions {
		pairs = append(pairs, p.String())
	}
	slices.Sort(pairs)
	return pairs
}

// why is empty for someone who is not among the unmatched.
func (r jsonReport) why(name string) string {
	for _, u := range r.Unmatched {
		if firstName(u.Name) == name {
			return u.Reason
		}
	}
	return ""
}

// busiest is the most introductions that one person has.
func (r jsonReport) busiest() (most int) {
	loads := map[string]int{}
	for _, p := range r.Introductions {
		loads[p.SeekerEmail]++
		loads[p.CandidateEmail]++
		most = max(most, loads[p.SeekerEmail], loads[p.CandidateEmail])
	}
	return most
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	must(t, err)
	return rows
}

func wantList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// wantText ignores where lines were wrapped.
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.2000s", part, text)
		}
	}
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*")) // which finds hidden files too
	must(t, err)
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	wantList(t, paths, want...)
}
