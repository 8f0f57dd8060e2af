package cli_test

import (
	"fmt"
	"testing"
)

func TestTwoFilesAndStandardInputMakeOneNetwork(t *testing.T) {
	d := newDesk(t)
	d.write("seekers.csv", header+ana+cy)
	d.stdin = header + ben + di
	wantList(t, d.report("seekers.csv", "-").pairs(), "Ana+Ben", "Cy+Di")
}

func TestOnePerson(t *testing.T) {
	d := newDesk(t)
	d.stdin = header + ana
	wantText(t, d.match("-", "--out", "out.csv").stdout, "No introductions.", "1 person, 0 introductions")
	if rows := readCSV(t, "out.csv"); len(rows) != 1 {
		t.Errorf("got %q, want the header alone", rows)
	}
}

func TestNobodyMatches(t *testing.T) {
	d := newDesk(t)
	d.stdin = header + ben + cy +
		"Ed,ed@example.org,,,A glassblower,Falconry displays\n" +
		"Flo,flo@example.org,Just moved here,,,\n"
	got := d.report("-")
	wantList(t, got.pairs())
	wantList(t, []string{got.why("Ben"), got.why("Ed"), got.why("Flo")},
		"Found nobody who is looking for their offer: “Plumbing and boiler repair”.",
		"Found nobody who offers “A glassblower”. Found nobody who is looking for their offer: “Falconry displays”.",
		"They named nothing that they seek or offer, and their bio fits nobody's request.")
}

func TestTopRaisesTheCap(t *testing.T) {
	d := newDesk(t)
	d.stdin = header + ben
	for i := range 12 {
		d.stdin += fmt.Sprintf("Guest %d,guest%[1]d@example.org,,,A plumber to fix my boiler,\n", i)
	}
	if usual, raised := d.report("-").busiest(), d.report("-", "--top", "10").busiest(); usual != 3 || raised != 10 {
		t.Errorf("Ben meets %d, and %d with --top 10", usual, raised)
	}
	if got := d.report("-", "--top", "0xa", "--max-rows", "1_000").busiest(); got != 10 {
		t.Errorf("Ben meets %d with --top 0xa", got)
	}
}

func TestUnmatchedPeopleGetTheTrueReason(t *testing.T) {
	for name, c := range map[string]struct{ rows, want string }{
		"the provider's cap": {
			ana + ben + "Al,al@example.org,,,A plumber to fix my boiler,\n",
			"Ben could fit, but has reached the cap of 1.",
		},
		"a wish that is met": {
			ana + ben + "Bo,bo@example.org,Plumber,,,Plumbing and boiler repair\n",
			"could fit, but Ana meets B",
		},
		"distance": {
			"Ana,ana@example.org,,Lisbon,\"A plumber to fix my boiler, in person\",\n" +
				"Ben,ben@example.org,Plumber,Tokyo,,Plumbing and boiler repair\n",
			"Ben could fit, but they are too far apart.",
		},
		"a refusal": {
			"Cy,cy@example.org,,,Violin lessons. I can only do weekends.,\n" +
				"Di,di@example.org,,,,\"Violin lessons, weekday mornings only\"\n",
			"does not meet “weekends”",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.stdin = header + c.rows
			got := d.report("-", "--top", "1")
			if len(got.Unmatched) == 0 {
				t.Fatalf("everyone is introduced: %v", got.pairs())
			}
			for _, u := range got.Unmatched {
				wantText(t, u.Reason, c.want)
			}
		})
	}
}

func TestStoreFollowsTheRoster(t *testing.T) {
	d := newDesk(t)
	wantList(t, d.report("guests.csv", "--data", "store").pairs(), "Ana+Ben")

	d.write("guests.csv", header+ana+ben+cy+di)
	wantList(t, d.report("guests.csv", "--data", "store").pairs(), "Ana+Ben", "Cy+Di")

	d.write("later.csv", header+ana+cy+di)
	got := d.report("later.csv", "--data", "store", "--network", "guests")
	wantList(t, got.pairs(), "Cy+Di")
	if len(got.People) != 3 || got.why("Ana") == "" {
		t.Errorf("Ben left, so Ana should be unmatched among three: %+v", got)
	}

	// Under its own name the file is another network, where the pair does not meet again.
	wantText(t, d.report("later.csv", "--data", "store").why("Cy"), "Cy and Di are already introduced in another network.")
}

func TestLowerCapOnAStoreSaysWhatItKept(t *testing.T) {
	d := newDesk(t)
	d.write("guests.csv", header+ana+ben+"Al,al@example.org,,,A plumber to fix my boiler,\n")
	wantList(t, d.report("guests.csv", "--data", "store").pairs(), "Al+Ben", "Ana+Ben")

	got := d.match("guests.csv", "--data", "store", "--top", "1", "--out", "out.html")
	wantText(t, got.stderr, "more than --top 1")
	wantNoText(t, read(t, "out.html"), "Nobody gets more than")
}
