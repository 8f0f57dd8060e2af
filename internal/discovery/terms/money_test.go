package terms_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"parley/internal/discovery/terms"
)

func money(t terms.Terms) string {
	m := t.Money
	figure := func(amount float64) string {
		if amount == 0 {
			return ""
		}
		return strconv.FormatFloat(amount, 'f', -1, 64)
	}
	text := ""
	if m.Low != 0 || m.High != 0 {
		text = fmt.Sprintf("%s %s..%s %s", m.Currency, figure(m.Low), figure(m.High), m.Per)
	}
	if m.Free {
		text += " free"
	}
	if m.Paid {
		text += " paid"
	}
	if m.Flexible {
		text += " flexible"
	}
	return strings.TrimSpace(text)
}

func TestAmounts(t *testing.T) {
	check(t, money, map[string]string{
		"budget under $500":                          "$ ..500",
		"budget of 5k":                               "..5000",
		"Budget 50 000 kr":                           "kr ..50000",
		"₹5 lakh budget":                             "INR ..500000",
		"budget is €1.500,50 total":                  "EUR ..1500.5 total",
		"projects start at $20k":                     "$ 20000..",
		"My rate is £450/day":                        "GBP 450..450 day",
		"I charge 80/hr":                             "80..80 hour",
		"Rates from 60€/h":                           "EUR 60.. hour",
		"$50-80/hr":                                  "$ 50..80 hour",
		"A$90 a lesson":                              "AUD 90..90 session",
		"The room is £600 a month":                   "GBP 600..600 month",
		"Editing, up to €80 an episode":              "EUR ..80 episode",
		"min $50, max $90":                           "$ 50..90",
		"Websites from $5,000, logos from $300":      "$ 300..",
		"Retainers from $5,000/month or $80 an hour": "$ 80..80 hour",
		"First session free, then $90 an hour":       "$ 90..90 hour",

		// A refusal turns a bound round.
		"no more than $500":                       "$ ..500",
		"Nothing under $10k please":               "$ 10000..",
		"No projects under $5,000":                "$ 5000..",
		"I won't work for less than $100 an hour": "$ 100.. hour",
		"Can't go above $500":                     "$ ..500",

		"raising $2M":                "$ ..2000000 round",
		"A lead for our $2M seed":    "$ ..2000000 round",
		"First cheques of 100-300k":  "100000.. round",
		"$500k-1M tickets":           "$ 500000.. round",
		"Minimum investment $5M":     "$ 5000000.. round",
		"I help founders raise $1M+": "",

		"I charge $200 an hour and need a bookkeeper for $30 an hour": "$ 30..30 hour",
	})
}

func TestPaymentWithoutFigures(t *testing.T) {
	check(t, money, map[string]string{
		"Happy to mentor for free":      "free",
		"Pro bono legal advice":         "free",
		"We have no budget":             "free",
		"Need a volunteer web designer": "free",
		"unpaid internship":             "free",
		"Equity only for now":           "free",
		"Paid work only":                "paid",
		"No unpaid work":                "paid",
		"I don't work for free":         "paid",
		"Paid or volunteer":             "flexible",
		"Therapy on a sliding scale":    "flexible",
		"no win no fee":                 "flexible",
	})
}

func TestDescriptionsAreNotPrices(t *testing.T) {
	checkNothing(t, `
		Shopify app founder, $450k ARR
		Raised a $2M seed, looking for a CTO
		We have a $50M fund
		I manage a budget of $2M
		Our churn is $2k
		I was quoted £900, looking for something cheaper
		Our app costs $5 a month and we need a marketer
		Accountant for businesses under £500k
		Helping families who live on $2 a day
		4K video editing, 10k runs, 401k advice
		We can't pay much
		Help collecting unpaid invoices
		Gluten free baker
		Feel free to get in touch
		Volunteer firefighter and dad of two
		I run the pro bono programme at a law firm
		Looking for customers who will pay`)
}

func TestUnaffordable(t *testing.T) {
	for _, c := range []struct {
		seeker, provider string
		want             bool
	}{
		{"budget under $500", "projects start at $20k", true},
		{"budget under $500", "logos from $300", false},
		{"budget under $500", "projects start at $600", false}, // room to haggle
		{"budget under $500", "Free intro call, projects from $8k", true},
		{"budget $500", "from $5,000 per video", true},
		{"budget $500", "$90 an hour", false},
		{"budget $500 total", "$2,000 a day", true},
		{"budget $60", "$3,000 a month", false}, // the budget may be hourly
		{"up to $30 an hour", "$150 an hour", true},
		{"up to $30 an hour", "$1,200 a day", true},
		{"up to $80 an hour", "$700 a day", false},
		{"up to $400 a month", "$50 an hour", false},
		{"up to €350 a month", "€2,600 a month", true},
		{"up to €80 an episode", "from €1,400 an episode", true},
		{"up to $1 a word", "$90 an hour", false},
		{"budget £400", "from $9,000", true},
		{"budget £400", "from $700", false},
		{"budget $500", "from ₹20,000", false},
		{"budget $500", "from ₺20,000", false}, // no rate is known

		{"raising $2M", "angel cheques of 25k", false},
		{"raising 300k pre-seed", "we write 5M+ cheques", true},
		{"raising 300k pre-seed", "first cheques of 100-300k", false},
		{"raising 300k pre-seed", "we invest up to $5M", false},
		{"budget $500", "we write 5M+ cheques", false},
		{"raising 300k", "fees from $900k", false},

		{"need a volunteer designer", "paid work only", true},
		{"unpaid internship", "I don't work for free", true},
		{"we have no budget", "$90 an hour", true},
		{"we have no budget", "pro bono", false},
		{"we have no budget", "$90 an hour, sliding scale", false},
		{"ideally free", "$90 an hour", false},
		{"budget $50", "free for nonprofits, otherwise $400/hr", false},

		{"A flat, up to 900 euros", "Garden flat, 2,400 a month", true},
		{"A flat, up to 900 euros", "Garden flat, 850 a month", false},
		{"A tutor, up to $60", "Tutoring, $4,000 a month", false},
		{"Cello lessons, at most £20 each", "Cello lessons, £120 an hour", true},
		{"A tutor. We can manage £25 an hour", "Tutoring, £95 per hour", true},
		{"Mugs printed, can't go over $900", "Printed mugs, $10,000 minimum order", true},
		{"", "projects start at $20k", false},
		{"budget under $500", "", false},
	} {
		if got := terms.Unaffordable(read(c.seeker).Money, read(c.provider).Money); got != c.want {
			t.Errorf("Unaffordable(%q, %q) = %v", c.seeker, c.provider, got)
		}
	}
}

func BenchmarkUnaffordable(b *testing.B) {
	seeker, provider := read("up to £30 an hour").Money, read("$1,200 a day").Money
	for b.Loop() {
		terms.Unaffordable(seeker, provider)
	}
}
