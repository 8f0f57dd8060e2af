package terms_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"parley/internal/discovery/terms"
)

func read(text string) terms.Terms {
	t, _ := terms.Read(text)
	return t
}

// check compares what describe makes of each text's terms with what is wanted.
func check(t *testing.T, describe func(terms.Terms) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := describe(read(text)); got != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

// checkNothing takes one text a line.
func checkNothing(t *testing.T, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		text := strings.TrimSpace(line)
		if got, spans := terms.Read(text); !reflect.DeepEqual(got, terms.Terms{}) || len(spans) > 0 {
			t.Errorf("%q reads as %+v at %v, want nothing", text, got, spans)
		}
	}
}

func TestSpansLeaveTheSubject(t *testing.T) {
	for text, want := range map[string]string{
		"Logo design, budget under $500":                "Logo design",
		"A bouldering partner, weekday evenings":        "A bouldering partner",
		"Maths tutor (online is fine)":                  "Maths tutor",
		"In-person piano lessons in München":            "piano lessons",
		"Bookkeeping, £35 an hour, remote is fine":      "Bookkeeping",
		"Raising $2M seed":                              "Raising seed",
		"Need a volunteer designer":                     "Need a volunteer designer",
		"Café staff in Zürich. Must like dogs and cats": "Café staff . Must like dogs and cats",
	} {
		_, spans := terms.Read(text)
		rest, at := "", 0
		for _, span := range spans {
			rest, at = rest+text[at:span.Start], span.End
		}
		if got := strings.Join(strings.Fields(rest+text[at:]), " "); got != want {
			t.Errorf("%q leaves %q, want %q", text, got, want)
		}
	}
}

func TestQuotesAreThePersonsWords(t *testing.T) {
	got := read("Spanish tutor, I can't spend more than €25/hour. No weekends!")
	if got.Money.Quote != "I can't spend more than €25/hour" || got.Time.Quote != "No weekends" {
		t.Errorf("quotes are %q and %q", got.Money.Quote, got.Time.Quote)
	}
}

func TestOr(t *testing.T) {
	for _, c := range []struct{ text, fallback, want string }{
		{"", "in person in Berlin, $50 an hour, Mondays", "Berlin in-person|$ 50..50 hour|Mo"},
		{"$90 an hour, Fridays", "$50 an hour, Mondays", "|$ 90..90 hour|Fr"},
		{"must be in Oslo", "remote is fine", "Oslo||"},
		{"remote is fine", "in person in Berlin", "remote||"},
		{"in person only", "must be in Berlin", "Berlin in-person||"},
	} {
		merged := read(c.text).Or(read(c.fallback))
		if got := where(merged) + "|" + money(merged) + "|" + when(merged); got != c.want {
			t.Errorf("%q or %q = %q, want %q", c.text, c.fallback, got, c.want)
		}
	}
}

func TestTermsSurviveJSON(t *testing.T) {
	for _, text := range []string{"", "In person in Leeds or online, up to £30 an hour, weekends, from March"} {
		want := read(text)
		data, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got terms.Terms
		if err := json.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v from %s", got, err, data)
		}
	}
}

func TestJobTitlesSetNoTerms(t *testing.T) {
	checkNothing(t, `
		Night Auditor
		Weekend Supervisor
		Remote Sensing Analyst
		Online Marketing Manager
		Virtual Assistant
		Volunteer Coordinator
		Local Government Officer
		Hybrid Cloud Architect
		Paid Search Specialist
		Budget Analyst 2
		US Tax Accountant
		PHP 8 Developer
		RS232 firmware engineer`)
}

func TestReportsSetNoTerms(t *testing.T) {
	checkNothing(t, `
		Malaria remains a leading cause of death in Kenya.
		We sampled 40 lakes in Finland between June and August.
		We describe a new beetle found near Manaus.
		We find that minimum wages of $15 an hour reduce turnover.
		Our approach reduces cost to $0.02 per query.
		Our code is available online.
		Code and data are available for free.
		The intervention costs $45 per patient.
		The programme cost $1.2 million per year.
		The observatory is located in Chile.
		The mesh is refined locally.
		Remote work has grown since the pandemic.
		Flowering occurs from March to May.
		Admissions on weekends have higher mortality.
		Volunteers received either drug or placebo.
		In Germany, wind supplies a quarter of electricity.
		Across Europe, heat waves are becoming longer.
		Farmers in Ethiopia need better forecasts.
		Results show that people who want online lessons pay $20 an hour.
		Two variants need replication (rs1234567, rs7654321).`)
}

func BenchmarkRead(b *testing.B) {
	for name, text := range map[string]string{
		"plain": "Someone who can build us a stock dashboard and teach the team to use it",
		"terms": "Piano lessons in Lisbon, in person, up to €30 an hour, weekday evenings",
		"64KB":  strings.Repeat("need help in London on Mondays for $5 and ", 1560),
	} {
		read(text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				terms.Read(text)
			}
		})
	}
}
