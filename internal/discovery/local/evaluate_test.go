package local_test

import (
	"slices"
	"testing"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
)

func TestHardRulesStopACandidateAndPassTheirTwin(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	// A rule is named only for a candidate who seemed strong.
	const unnamed match.Rule = ""
	var (
		hirer      = person{"CTO of a small startup", "Remote", "Hiring a data engineer", ""}
		engineer   = person{"Data engineer, Spark and Airflow", "Remote", "Open to work", ""}
		restaurant = person{"Restaurant owner", "Lyon", "We need a pastry chef", ""}
		chef       = person{"Pastry chef", "Lyon", "Looking for a new position", ""}
		founder    = person{"Founder of an edtech startup", "Berlin", "Angel investors for our seed round", ""}
		angel      = person{"Angel investor", "Berlin", "Edtech startups to invest in", ""}
		marketer   = person{"Marketer at Brightwater Foods", "Cork", "Help with Excel macros", ""}
	)
	for _, c := range []struct {
		name                  string
		rule                  match.Rule
		seeker, stopped, twin person
	}{
		{"two hirers", match.SameSide, hirer, person{"Head of analytics", "Remote", "We are hiring data engineers", ""}, engineer},
		{"two founders", match.SameSide, founder, person{"Founder of a fintech startup", "Berlin", "Raising our seed round from angels", ""}, angel},
		{"one need in other words", unnamed, person{"Founder", "Remote", "Investors", ""},
			person{"Founder", "Remote", "Seed funding", ""}, person{"Angel investor", "Remote", "Investment opportunities", ""}},
		{"two mentees", match.SameSide, person{"Junior UX designer", "Remote", "A mentor in UX design", ""},
			person{"Design student", "Remote", "Looking for a UX mentor", ""}, person{"Design director", "Remote", "Happy to mentor junior designers", ""}},
		{"co-founders", match.SameSide, person{"Backend engineer", "Berlin", "A business co-founder with sales experience", ""},
			person{"iOS developer", "Berlin", "Business co-founder wanted", ""}, person{"Sales director, ten years in B2B", "Berlin", "A technical co-founder", ""}},
		{"language swap", match.SameSide, person{"Nurse", "Madrid", "Japanese conversation practice", "Spanish conversation"},
			person{"Chef", "Madrid", "Japanese conversation practice", "Italian conversation"},
			person{"Engineer from Osaka", "Madrid", "Someone to practise Spanish with", "Native Japanese"}},
		{"recruiter", match.AdjacentRole, hirer, person{"Recruiter for data engineers", "Remote", "", "I place data engineers with startups"}, engineer},
		{"serves that kind", match.AdjacentRole, founder, person{"Lawyer", "Berlin", "", "Legal advice for angel investors"}, angel},
		{"other speciality", unnamed, person{"Inventor", "Boston", "An immigration lawyer", ""},
			person{"Criminal defence lawyer", "Boston", "", "Representation in criminal trials"},
			person{"Attorney", "Boston", "", "Visas, green cards and immigration appeals"}},
		{"other language", match.AdjacentRole, person{"Nurse", "Madrid", "A Japanese tutor", ""},
			person{"Teacher", "Madrid", "", "Chinese tutoring"}, person{"Teacher", "Madrid", "", "Japanese lessons"}},
		{"other instrument", match.AdjacentRole, person{"Student", "Perth", "Violin lessons", ""},
			person{"Piano teacher", "Perth", "", "Piano lessons"}, person{"Violinist", "Perth", "", "Music lessons, also piano"}},
		{"other player", match.AdjacentRole, person{"Bandleader", "Perth", "A drummer for our band", ""},
			person{"Guitarist", "Perth", "Looking to join a band", ""}, person{"I play drums and guitar", "Perth", "Looking to join a band", ""}},
		{"blogger", match.AboutNotIs, restaurant, person{"Food writer, I blog about pastry chefs", "Lyon", "", ""}, chef},
		{"interviewer", match.AboutNotIs, founder, person{"Podcast host, I interview angel investors", "Berlin", "", ""}, angel},
		{"past role", unnamed, person{"Baker", "Leeds", "An accountant", ""},
			person{"Former accountant, now a driving instructor", "Leeds", "", "Driving lessons"}, person{"Retired accountant", "Leeds", "", "Happy to help with accounts"}},
		{"past title", match.NoLonger, restaurant, person{"Used to be a pastry chef. These days I sell insurance", "Lyon", "", ""}, chef},
		{"place stated", match.Place, person{"Author", "Bristol", "A proofreader based in Bristol", ""},
			person{"Editor", "Sydney", "", "Proofreading and copy-editing"}, person{"Editor", "Bristol", "", "Proofreading and copy-editing"}},
		{"place implied, and unknown", match.Place, person{"Homeowner", "Bristol", "A plumber", ""},
			person{"Plumber", "Glasgow", "", "Plumbing repairs"}, person{"Plumber", "", "", "Plumbing repairs"}},
		{"company far away", match.Place, person{"Analyst", "Oslo", "A squash partner", ""},
			person{"Dentist", "Lima", "Anyone up for squash?", ""}, person{"Dentist", "Oslo", "Anyone up for squash?", ""}},
		{"remote", match.Place, person{"Parent", "Bristol", "A maths tutor", ""},
			person{"Teacher", "Sydney", "", "Maths tutoring, in person only"}, person{"Teacher", "Sydney", "", "Online maths tutoring"}},
		{"budget", match.Budget, person{"Shop owner", "Remote", "A website, budget $2,500", ""},
			person{"Web designer", "Remote", "", "Websites from $18,000"}, person{"Web designer", "Remote", "", "Websites from $2,000"}},
		{"colleagues", match.Colleagues, marketer, person{"Analyst at Brightwater Foods", "Cork", "", "Excel macros and dashboards"},
			person{"Analyst, previously at Brightwater Foods", "Cork", "", "Excel macros and dashboards"}},
	} {
		if got := j.verdict(c.seeker, c.stopped); got.Score >= 30 || got.Broken != c.rule {
			t.Errorf("%s: got %+v, want it stopped by %q", c.name, got, c.rule)
		}
		if got := j.verdict(c.seeker, c.twin); got.Score < match.Threshold {
			t.Errorf("%s: the twin got %+v", c.name, got)
		}
	}
}

func TestPeopleWhoCompleteEachOther(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	for _, c := range [][2]person{
		{{"Agency director", "London", "Hiring a junior marketer", ""}, {"Marketing graduate", "London", "Looking for a job in marketing", ""}},
		{{"CTO", "Remote", "", "We're hiring backend engineers"}, {"Backend engineer", "Remote", "Open to work", ""}},
		{{"HR manager", "Remote", "A recruiter for engineering roles", ""}, {"Technical recruiter", "Remote", "", "I place engineers with startups"}},
		{{"Founder", "Remote", "Pre-seed investors", ""}, {"Partner at a venture fund", "Remote", "Founders raising pre-seed", ""}},
		{{"Founder", "London", "A journalist who covers fintech", ""}, {"Reporter covering fintech and banking", "London", "", "Always keen on story pitches"}},
		{{"Newly qualified teacher", "Remote", "A mentor to help with classroom management", ""}, {"Head teacher, 25 years in schools", "Remote", "Mentees", "Mentoring for new teachers"}},
		{{"Software developer", "Paris", "Looking for a co-founder who can sell", ""}, {"Head of sales", "Paris", "Looking for a co-founder who can code", ""}},
		{{"Founder", "Remote", "Someone to write our website copy", ""}, {"Copywriter", "Remote", "Looking for clients", ""}},
		{{"Pensioner", "Leeds", "My kitchen tap is leaking", ""}, {"Plumber", "Leeds", "New customers", ""}},
		{{"Author", "Bristol", "A proofreader for my novel", ""}, {"Editor", "Sydney", "", "Proofreading and copy-editing"}},
		{{"Founder", "Leeds", "A physio for a running injury", ""}, {"Physiotherapist", "Leeds", "", "Sports physio, mostly cycling and swimming injuries"}},
	} {
		if got := j.verdict(c[0], c[1]); got.Score < match.Threshold {
			t.Errorf("%q: got %+v", c, got)
		}
	}
}

func TestCompanyIsForTheSamePastime(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	for _, c := range []struct {
		one, other string
		pair       bool
	}{
		{"Running buddy", "Someone to go jogging with", true},
		{"People to play football with", "Anyone up for soccer?", true},
		{"Cycling buddy", "Anyone fancy a bike ride?", true},
		{"Gym buddy", "Weightlifting partner", true},
		{"Someone to play tennis or badminton with", "Badminton partner", true},
		{"Someone to play tennis with", "Someone to play badminton with", false},
		{"People to play volleyball with", "People to play basketball with", false},
		{"A squash partner", "A chess partner", false},
		{"Running buddy", "Swimming buddy", false},
		{"Tennis partner for weekends", "Golf partner for weekends", false},
		{"A book club", "A cycling club", false},
	} {
		got := j.verdict(person{"Analyst", "Oslo", c.one, ""}, person{"Dentist", "Oslo", c.other, ""})
		if (got.Score >= match.Threshold) != c.pair || c.pair && got.Relation != opportunity.Peers {
			t.Errorf("%q and %q: got %+v", c.one, c.other, got)
		}
	}
}

func TestNobodyFits(t *testing.T) {
	t.Parallel()
	for _, j := range []judge{byKeywords(t), withEncoder(t)} {
		for _, candidate := range []person{
			{"Tax adviser", "Perth", "", "Tax returns"},
			{"Mechanic", "Perth", "New customers", "Car servicing"},
			{"I'm a baker looking for a beekeeper", "Perth", "", ""},
			{"", "", "Looking for clients", ""},
			{},
		} {
			if got := j.verdict(person{"Retiree", "Perth", "A beekeeper to remove a swarm", ""}, candidate); got.Score >= match.Threshold {
				t.Errorf("model %q, %q: got %+v", j.Model(), candidate, got)
			}
		}
	}
}

func TestKeywordsAloneStillMatchAndRefuse(t *testing.T) {
	j := byKeywords(t)
	seeker := person{"Cafe owner", "Leeds", "Help with payroll", ""}
	if got := j.verdict(seeker, person{"Accountant", "Leeds", "", "Payroll and VAT returns"}); got.Score < match.Threshold || got.Intent != "Ben0" {
		t.Errorf("the offer got %+v", got)
	}
	if got := j.verdict(seeker, person{"Florist", "Leeds", "Need help with payroll", ""}); got.Score >= 30 {
		t.Errorf("the same wish got %+v", got)
	}
	if j.Model() != "" {
		t.Errorf("the model is %q", j.Model())
	}
}

func TestMirrorsAimAtThoseWhoWouldAnswer(t *testing.T) {
	t.Parallel()
	for _, j := range []judge{byKeywords(t), withEncoder(t)} {
		described := j.describe(j.party("Ada", person{"Potter", "Ghent", "A glazier; anyone up for squash?", "Wheel lessons"}))
		var aims []string
		for _, mirror := range described.Mirrors {
			aims = append(aims, mirror.Intent+" "+string(mirror.Corpus))
			if (mirror.Vector == nil) != (j.Model() == "") || slices.Contains(mirror.Terms, "potter") {
				t.Errorf("model %q: a mirror has %d dimensions and the terms %q", j.Model(), len(mirror.Vector), mirror.Terms)
			}
		}
		if want := []string{"Ada0 supply", "Ada1 supply", "Ada1 demand"}; !slices.Equal(aims, want) || len(described.Passages) != 4 {
			t.Errorf("model %q: got mirrors %q and %d passages", j.Model(), aims, len(described.Passages))
		}
	}
}

func TestAnOfferCannotBeEvaluated(t *testing.T) {
	j := byKeywords(t)
	party := j.party("Ada", person{offers: "Wheel lessons"})
	if _, err := j.Evaluate(t.Context(), []match.Case{{Seeker: party, Intent: "Ada0", Candidates: []*intent.Party{party}}}); err == nil {
		t.Error("got no error")
	}
}
