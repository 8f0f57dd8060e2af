package introductions

import (
	"strings"
	"testing"

	"parley/internal/discovery/opportunity"
)

func TestAReasonIsWordedForThePersonWhoWasFound(t *testing.T) {
	for reason, want := range map[string]string{
		`Al asks: “a”. Al offers: “b”.`:                                              `They ask “a”|You offer “b”`,
		`Dr. Al asks: “say “hi”. Now”. Bo (CTO)'s bio says: “b”.`:                    `They ask “say “hi”. Now”|Your bio says “b”`,
		`Al asks: a private request. Bo (“c”) offers: “b”.`:                          `They ask a private request|You offer “b”|Your bio says “c”`,
		`Al asks: “a”. Bo offers: “b”. In return, Bo asks: “c”. Al offers: “d”.`:     `They ask “a”|You offer “b”|You ask “c”|They offer “d”`,
		`Al asks: “a”. Bo offers: “b”. In return, Bo asks: “c”. Al's bio says: “d”.`: `They ask “a”|You offer “b”|You ask “c”|Their bio says “d”`,
		`Both want company. Al: “a”. Bo: “b”.`:                                       `They want company “a”|You want company “b”`,
		`Bo has built what Al needs.`:                                                ``,
	} {
		var got []string
		for _, p := range pointsOf(opportunity.View{Card: reason}) {
			got = append(got, p.label+" "+p.words)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s reads %q, want %s", reason, got, want)
		}
	}
}
