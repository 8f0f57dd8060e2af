package terms_test

import (
	"strings"
	"testing"
	"time"

	"parley/internal/discovery/terms"
)

// when writes a whole day as "Mo", and parts of one as "Mo:ae" for afternoon and evening.
func when(t terms.Terms) string {
	var parts []string
	for day, name := range strings.Fields("Mo Tu We Th Fr Sa Su") {
		bits := t.Time.Week >> (4 * day) & 15
		if bits != 15 {
			name += ":"
			for part, letter := range "maen" {
				if bits>>part&1 != 0 {
					name += string(letter)
				}
			}
		}
		if bits != 0 {
			parts = append(parts, name)
		}
	}
	for month := time.January; month <= time.December; month++ {
		if t.Time.Months>>(month-1)&1 != 0 {
			parts = append(parts, month.String()[:3])
		}
	}
	if t.Time.From != 0 {
		parts = append(parts, "from "+t.Time.From.String())
	}
	if t.Time.By != 0 {
		parts = append(parts, "by "+t.Time.By.String())
	}
	return strings.Join(parts, " ")
}

func TestWeek(t *testing.T) {
	check(t, when, map[string]string{
		"weekends only":                "Sa Su",
		"weekday evenings":             "Mo:e Tu:e We:e Th:e Fr:e",
		"Evenings and weekends":        "Mo:e Tu:e We:e Th:e Fr:e Sa Su",
		"Mon-Wed 9-5":                  "Mo:ma Tu:ma We:ma",
		"Tuesdays after 6pm":           "Tu:en",
		"Sundays 10am-1pm":             "Su:ma",
		"Saturday or Sunday mornings":  "Sa:m Su:m",
		"at lunchtime, Mon-Wed":        "Mo:a Tu:a We:a",
		"Classes run on Tuesdays":      "Tu",
		"Tuesdays are good":            "Tu",
		"I can teach on Saturdays":     "Sa",
		"I only work weekends":         "Sa Su",
		"I can't do weekends":          "Mo Tu We Th Fr",
		"Weekends are no good":         "Mo Tu We Th Fr",
		"Busy on weekdays":             "Sa Su",
		"any day but Friday":           "Mo Tu We Th Sa Su",
		"Weekends except Sunday":       "Sa",
		"mornings preferred":           "",
		"Mornings are best":            "",
		"I work Mon-Fri, so weekends.": "Sa Su",
	})
}

func TestDates(t *testing.T) {
	check(t, when, map[string]string{
		"Locum GP for July":                      "Jul",
		"Need a caterer for a party in December": "Dec",
		"Saturday 14 June":                       "Jun",
		"between 3 and 10 May":                   "May",
		"June to August":                         "Jun Jul Aug",
		"From November to January":               "Jan Nov Dec",
		"Available from March":                   "from March",
		"Fully booked until September":           "from September",
		"Not available until May":                "from May",
		"Need it done by March":                  "by March",
		"Available now until June":               "by June",
	})
}

func TestRoutinesAndNewsAreNotSchedules(t *testing.T) {
	checkNothing(t, `
		I work every Saturday and Sunday
		I have my kids at weekends
		I'm in meetings most mornings
		Weekends are for family
		Night shift nurse seeks a running partner
		I host a Friday night comedy show
		Happy to hold office hours
		Sunday school teacher
		Dog walker, three afternoons a week
		No calls after 6pm
		Can't do Mondays, Tuesdays are fine
		Got two hives in April, out of my depth
		My son has A-levels in May
		Due in March, first baby
		On maternity leave until March
		Wedding on 12 September 2031
		I may be able to help`)
}

func TestClash(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"weekends only", "weekday mornings only", true},
		{"weekday evenings", "Mon-Fri 9-5", true},
		{"Tuesday mornings", "Saturday or Sunday mornings", true},
		{"no weekends", "on Saturdays", true},
		{"weekday evenings", "after work", false},
		{"evenings and weekends", "Sunday mornings", false},
		{"ideally weekends", "weekdays only", false},
		{"12-14 June", "March to May", true},
		{"12-14 June", "June to August", false},
		{"12-14 June", "away in June", true},
		{"1-3 June", "away 20-25 June", false},
		{"need it by March", "fully booked until July", true},
		{"need it by January", "available from November", false},
		{"for July", "available from September", true},
		{"for July", "available from March", false},
		{"for July", "weekends only", false},
		{"", "weekends only", false},
	} {
		if got := terms.Clash(read(c.a).Time, read(c.b).Time); got != c.want {
			t.Errorf("Clash(%q, %q) = %v", c.a, c.b, got)
		}
	}
}

func BenchmarkClash(b *testing.B) {
	p, q := read("weekends, from March").Time, read("Sundays, by July").Time
	for b.Loop() {
		terms.Clash(p, q)
	}
}
