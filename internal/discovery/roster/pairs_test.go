package roster_test

import (
	"slices"
	"strings"
	"testing"

	"parley/internal/discovery/roster"
)

func TestPairsAreReadAsPeopleSaveThem(t *testing.T) {
	people := []roster.Person{{Email: "ana@example.org"}, {Email: "bo@example.org"}, {Email: "cy@example.org"}, {Name: "No address"}}
	want := []roster.Pair{
		{Emails: [2]string{"ana@example.org", "bo@example.org"}, Verdict: roster.Meet},
		{Emails: [2]string{"ana@example.org", "cy@example.org"}, Verdict: "same-side"},
	}
	const header = "a_email,b_email,verdict\n"
	for name, text := range map[string]string{
		"clean":     header + "ana@example.org,bo@example.org,meet\ncy@example.org,ana@example.org,same-side\n",
		"Excel":     "\ufeffsep=;\r\nA_Email;B_Email;Verdict\r\nAna@example.org ;bo@example.org;Meet\r\n;;\r\ncy@example.org;ana@example.org;same-side",
		"reordered": "Our labels\n\nverdict\tnote\tb_email\ta_email\nmeet\tyes, really\tana@example.org\tbo@example.org\nsame-side\t\tcy@example.org\tana@example.org\nmeet\t\tbo@example.org\tana@example.org\n",
	} {
		if got, err := roster.ReadPairs([]byte(text), people); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	for text, reason := range map[string]string{
		"a,b\n":                                 "a_email,b_email,verdict",
		header:                                  "no pair",
		header + "ana@example.org,,meet":        "row 2, column B",
		header + "ana@example.org,d@x.org,meet": `"d@x.org" is not an address on the roster`,
		header + "ana@example.org,bo@example.org":                                            "no verdict",
		header + "bo@example.org,bo@example.org,meet":                                        "themselves",
		header + "ana@example.org,bo@example.org,meet\nbo@example.org,ana@example.org,place": "row 3 contradicts",
	} {
		if _, err := roster.ReadPairs([]byte(text), people); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q: got %v, want %q", text, err, reason)
		}
	}
}
