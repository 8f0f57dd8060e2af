package local_test

import (
	"slices"
	"strings"
	"testing"

	"parley/internal/discovery/intent"
)

func TestSeveralIntentsInOneCell(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	for _, c := range []struct {
		asked       intent.Side
		text, sides string
	}{
		{intent.Seeks, "- a bookkeeper\n- a logo designer", "seeks seeks"},
		{intent.Seeks, "1. Seed investors 2. A patent lawyer 3. Office space", "seeks seeks seeks"},
		{intent.Seeks, "1) web developer 2) advice on hiring", "seeks seeks"},
		{intent.Seeks, "A plumber; a piano teacher", "seeks seeks"},
		{intent.Seeks, "I need an accountant. I also need a photographer.", "seeks seeks"},
		{intent.Seeks, "A designer and a copywriter", "seeks seeks"},
		{intent.Seeks, "Investors, mentors and developers", "seeks seeks seeks"},
		{intent.Seeks, "funding, mentorship, legal advice", "seeks seeks seeks"},
		{intent.Seeks, "Marketing advice and investor introductions", "seeks seeks"},
		{intent.Seeks, "SEO help, a bookkeeper, office space", "seeks seeks seeks"},
		{intent.Seeks, "A web developer, a tax adviser", "seeks seeks"},
		{intent.Seeks, "Looking for a dog walker and also a maths tutor", "seeks seeks"},
		{intent.Seeks, "An accountant. Also anyone up for tennis?", "seeks peer"},
		{intent.Seeks, "A French tutor and a running buddy", "seeks peer"},
		{intent.Seeks, "Need a website, can offer photography in return", "seeks offers"},
		{intent.Seeks, "Clients, and a good accountant", "offers seeks"},
		{intent.Seeks, "New clients and a mentor", "offers seeks"},
		{intent.Seeks, "Investors / advisors", "seeks seeks"},
		{intent.Seeks, "Help with branding and help with hiring", "seeks seeks"},
		{intent.Seeks, "Seed funding + a CTO", "seeks seeks"},
		{intent.Seeks, "• Legal advice • Beta testers • Designer", "seeks seeks seeks"},
		{intent.Seeks, "Need a van driver. Need a storage unit.", "seeks seeks"},
		{unknown, "I need a lawyer and I can offer web design", "seeks offers"},
		{unknown, "I teach maths. Looking for a cleaner.", "offers seeks"},
		{unknown, "Seeking: investors. Offering: marketing advice", "seeks offers"},
		{unknown, "Offer: Python lessons / Need: a bike mechanic", "offers seeks"},
		{intent.Offers, "- Tax returns\n- Guitar lessons", "offers offers"},
		{intent.Offers, "I fix bikes. I also teach Spanish.", "offers offers"},
		{unknown, "Looking for:\n- a lawyer\n- an accountant\nOffering:\n- web design", "seeks seeks offers"},
		{unknown, "Can offer: Spanish lessons. Need: a bike", "offers seeks"},
		{intent.Seeks, "I'm looking for a designer, and I'm also looking for seed investors", "seeks seeks"},
		{intent.Seeks, "Two things: a lawyer and an accountant", "seeks seeks"},
		{intent.Seeks, "First, a bookkeeper. Second, a van.", "seeks seeks"},
		{intent.Seeks, "Investors and advisors", "seeks seeks"},
		{intent.Seeks, "Customers and investors", "offers seeks"},
		{intent.Seeks, "Investors, mentors, customers", "seeks seeks offers"},
		{intent.Seeks, "A plumber\nTennis partner", "seeks peer"},
		{intent.Seeks, "Help with marketing, advice on fundraising", "seeks seeks"},
		{intent.Seeks, "A mentor in finance, and feedback on my CV", "seeks seeks"},
		{intent.Seeks, "Looking for a cleaner and someone to walk my dog", "seeks seeks"},
		{intent.Seeks, "Co-founder & investors", "seeks seeks"},
		{intent.Seeks, "Legal advice and a web designer", "seeks seeks"},
		{intent.Seeks, "1. Funding\n2. Mentors", "seeks seeks"},
		{intent.Seeks, "(a) a translator (b) a printer", "seeks seeks"},
		{intent.Seeks, "Investors. Also a lawyer.", "seeks seeks"},
		{intent.Seeks, "* Plumber\n* Electrician", "seeks seeks"},
		{intent.Seeks, "Mentorship, funding, networking", "seeks seeks seeks"},
		{intent.Seeks, "Looking for a mentor and happy to mentor others", "seeks offers"},
		{intent.Seeks, "Beta users | Seed investors", "seeks seeks"},
	} {
		statements := j.read(c.asked, c.text)
		var got []string
		for _, statement := range statements {
			got = append(got, string(statement.Side))
		}
		if strings.Join(got, " ") != c.sides {
			t.Errorf("%q: got %q, want %s", c.text, statements, c.sides)
		}
	}
}

func TestDetailsStayWithTheirIntent(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	for asked, texts := range map[intent.Side][]string{
		intent.Seeks: {
			"A wedding photographer. Budget is $2,000. Must be in Austin.",
			"I run a bakery. We need help with payroll. It is a mess.", "A tutor for my daughter. She is 12 and hates fractions.",
			"Looking for a CTO. Equity only. Remote OK.", "A lawyer for a lease review. Nothing complicated. Thanks!",
			"React developer (TypeScript, Next.js, GraphQL)", "Looking for a nanny. Experience with twins preferred.",
			"Need a cleaner. References required.", "Seeking a sales lead. B2B experience a plus.",
			"Research and development tax advice", "Health and safety training", "Tennis partner. Intermediate level. Weekends.",
			"Running buddy, 5k, slow pace", "A chess partner. Beginners welcome!",
			"Looking for a developer. Must know Rust. Part-time is fine.", "A bookkeeper\nmust know Xero",
			"An accountant, experienced, friendly", "Marketing and advertising help", "Need a lawyer. It's about a lease.",
			"Senior backend engineer, Go, Kubernetes, AWS", "Looking for investors. We have 2,000 users and $10k MRR.",
			"Need help moving house. Can pay £50.", "Climbing partner, I lead 6a, have my own rope",
			"Investors (angels, VCs, family offices)", "An editor for my thesis. 80,000 words. Due in May.",
			"Need a caterer. Vegetarian only. 40 people.", "A co-founder: technical, based in Berlin, full time",
		},
		intent.Offers: {
			"Piano lessons. All ages. £30 an hour.", "Web design; no WordPress", "Mentoring, hiring, team building",
		},
	} {
		for _, text := range texts {
			if got := j.read(asked, text); len(got) != 1 {
				t.Errorf("%q: got %q, want one statement", text, got)
			}
		}
	}
}

func TestStatementsKeepTheWritersWords(t *testing.T) {
	j := byKeywords(t)
	for text, want := range map[string][]string{
		"1) A roofer 2) advice on gutters":          {"A roofer", "advice on gutters"},
		"I need a glazier. Also a locksmith, ASAP!": {"I need a glazier.", "a locksmith, ASAP!"},
		"Seeking: a notary / Offering: bread":       {"a notary", "bread"},
		"A caterer\nno buffets":                     {"A caterer; no buffets"},
	} {
		var got []string
		for _, statement := range j.read(intent.Seeks, text) {
			got = append(got, statement.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
