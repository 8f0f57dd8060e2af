package local_test

import (
	"strings"
	"testing"

	"parley/internal/discovery/intent"
)

// Model-labelled: the side, and then any place and presence.
var typed = map[string]string{
	"I might want a mentor someday":          "seeks",
	"I think I may need an accountant":       "seeks",
	"I'm thinking about hiring a bookkeeper": "seeks",
	"I'm thinking of starting a podcast":     "seeks",
	"I'm gonna need a van":                   "seeks",
	"I'm planning to learn pottery":          "seeks",
	"I can't find a good electrician":        "seeks",
	"I have a leaking tap":                   "seeks",
	"I think I can help with marketing":      "offers",
	"I'm thinking of selling my bike":        "offers",
	"I will find bugs in your code":          "offers",
	"I fix broken phones":                    "offers",
	"I have a spare desk":                    "offers",
	"Free sofa, pick up in Leeds":            "offers Leeds",
	"Looking for a job in Berlin":            "offers Berlin",
	"Looking for a remote job":               "offers remote",
	"Looking for a job":                      "",
	"I need help in Berlin":                  "",
	"I can teach piano in Leeds":             "offers Leeds",
	"I offer wedding photography in Lisbon":  "offers Lisbon",
	"I can write about nightlife in Berlin":  "offers",
	"Looking for a remote React developer":   "seeks remote",
	"I need a remote sensing specialist":     "seeks",
	"I research remote workers":              "offers",
}

func TestWhatPeopleTypeIsReadWithNoQuestionToGoBy(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	for text, want := range typed {
		reading, err := j.Verify(t.Context(), intent.Answer{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		assessed, err := j.Assess(t.Context(), &intent.Party{}, reading.Statements)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for i, a := range assessed {
			got = append(got, string(reading.Statements[i].Side))
			if len(a.Terms.Places) > 0 {
				got = append(got, a.Terms.Places[0].Name)
			}
			if a.Terms.Remote {
				got = append(got, "remote")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}
