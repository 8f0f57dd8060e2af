package negotiation_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

// said reads statements written as "side: text".
func said(lines ...string) (statements []intent.Statement) {
	for _, line := range lines {
		side, text, _ := strings.Cut(line, ": ")
		statements = append(statements, intent.Statement{Text: text, Side: intent.Side(side)})
	}
	return statements
}

// The evaluator's tests have the must-haves that stop a pair before it negotiates.
func TestAModelsYesOverrulesNoMustHave(t *testing.T) {
	s, m := withModel(t)
	m.follow(func(p llmtest.Prompt) llmtest.Answer {
		switch p.Shape {
		case "sketch":
			return llmtest.JSON(M{"frame": []M{}, "lenses": []M{
				{"counterpart": "", "corpus": "supply", "document": "Boilers"}, {"counterpart": "", "corpus": "demand", "document": "Jogging"},
			}})
		case "evaluate":
			return llmtest.JSON(scripted.Verdicts(p, func(_, theirs string) bool {
				return strings.Contains(theirs, "Boilers") || strings.Contains(theirs, "Jogging")
			}))
		}
		return scripted.Agreeable(p)
	})
	const saturday, boilers, running = "seeks: A plumber on Saturday mornings", "offers: Boilers", "peer: A running partner on Saturday mornings"
	for name, two := range map[string][2][]intent.Statement{
		"none":                     {said(saturday, "limit: No Mondays"), said(boilers+" at weekends", "offers: Gardening on Mondays", "limit: No Fridays")},
		"none, of peers":           {said(running), said("peer: Jogging at weekends")},
		"a time":                   {said(saturday), said(boilers + ", weekday evenings only")},
		"the second offer's time":  {said(saturday), said("offers: Gardening on Saturday mornings", boilers+", weekday evenings only")},
		"a peer's time":            {said(running), said("peer: Jogging on weekday evenings")},
		"a peer's limit":           {said(running), said("peer: Jogging", "limit: No weekends")},
		"a second limit":           {said(saturday), said(boilers, "limit: No Mondays", "limit: No Saturdays")},
		"the seeker's second":      {said("seeks: A plumber", "limit: No Mondays", "limit: No Saturdays"), said(boilers + ", Saturdays only")},
		"a budget stated apart":    {said("seeks: A plumber", "limit: No more than £20 an hour"), said(boilers + ", £90 an hour")},
		"a place stated apart":     {said("seeks: A plumber", "limit: In person in Berlin only"), said(boilers + " in Lisbon")},
		"a full diary":             {said(saturday), said(boilers + ", fully booked")},
		"work that is ruled out":   {said("seeks: A plumber for a restaurant"), said(boilers, "limit: No restaurants")},
		"a kind that is ruled out": {said("seeks: A plumber, no agencies"), said(boilers + " agency")},
	} {
		c := strangers(s)
		c.state(two[0], two[1], false)
		s.Drain()
		var ends string
		for _, u := range []*apitest.User{c.ana, c.ben} { // of two peers, either may begin
			ends += u.Browser.MustTool("list_negotiations", nil).Text
		}
		introduced, refused := c.ana.Browser.MustTool("list_opportunities", nil).Len("opportunities") > 0, strings.Contains(ends, "declined") || strings.Contains(ends, "screened_out")
		if fine := strings.HasPrefix(name, "none"); introduced != fine || refused == fine {
			t.Errorf("%s: introduced %v, after %s", name, introduced, ends)
		}
	}
}

func TestATimeoutIsNoYesNoNoAndNoEndOfTheSearch(t *testing.T) {
	t.Parallel()
	hanging := llmtest.Start(t, llmtest.InTurn(llmtest.Answer{Ending: llmtest.Hang}))
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, apitest.ModelTier(hanging),
		apitest.Configure(func(config *app.Config) { config.Model.Timeout = 30 * time.Millisecond }))
	ctx := t.Context()

	// The local tier finds this one, and sees no fit.
	c := strangers(s).say("A cello teacher for my daughter, who loves baroque sonatas", "Baroque furniture restoration", false)
	progress, err := s.Matching.Progress(ctx, access.Person(c.ana.ID))
	if err != nil || len(progress) != 1 || s.Models.Run().ByPurpose["evaluate"].Unanswered == 0 {
		t.Fatalf("no evaluation timed out: %v, %v", progress, err)
	}
	for id, of := range progress {
		if !of.Searching {
			t.Errorf("the search reads as over: %+v", of)
		}
		s.Write(func(tx *store.Tx) error { // as if the model had passed him before it hung
			return errors.Join(opportunity.Lock(ctx, tx), s.Opportunities.Propose(ctx, tx, opportunity.Opportunity{
				Network: c.network, Seeker: c.ana.ID, SeekerIntent: id, Provider: c.ben.ID, Relation: opportunity.Helps, Score: 95, Tier: "model",
			}))
		})
	}
	s.Drain()
	c.only(c.ana).Is("outcome.reason", "stalled")
	c.ana.Browser.Do("GET", "/api/questions", nil).Is("questions.0.payload.title", "No decision")

	// A fit that the local tier sees is its own to accept, and the record says so.
	c = pair(s, need, offer)
	c.only(c.ben).Is("outcome.reason", "agreed").Is("outcome.tier", "local")
	c.ana.Browser.MustTool("list_opportunities", nil).Is("opportunities.0.tier", "local")
}

func TestWhileAModelWritesOthersGoOnAndANewRuleCounts(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		m := newModel(t)
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(m.Server))
		writing, others := make(chan struct{}), make(chan struct{})
		begin, done := sync.OnceFunc(func() { close(writing) }), sync.OnceFunc(func() { close(others) })
		var overtaken atomic.Bool
		m.follow(scripted.Except("card", func(p llmtest.Prompt) llmtest.Answer {
			if !p.Contains("zebrafish") {
				done()
				return scripted.Agreeable(p)
			}
			begin()
			select {
			case <-others:
				overtaken.Store(true)
			case <-p.Gone:
			}
			return llmtest.JSON(M{"card": "It is about a zebrafish."})
		}))
		c := strangers(s)
		c.state(said("seeks: "+need), said("offers: "+offer), false)
		<-writing
		note(c.ana, "disclosure_rule", "Never say what my app is about")
		pair(s, "Cello lessons", "Cello lessons")
		if lacks(t, c.card(), "zebrafish"); !overtaken.Load() {
			t.Error("another pair's search waited for the model")
		}
	})
}

func TestAnUploadIsNotOverWhileTheModelWorksOnIt(t *testing.T) {
	s, m := withModel(t)
	c, ctx := strangers(s), t.Context()
	owner, seen := access.Person(c.ana.ID), make(chan enrolment.Upload, 2)
	m.follow(func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape == "evaluate" || p.Shape == "card" {
			upload, _ := s.Uploads.Latest(ctx, owner, c.network) // a failure leaves it at no stage
			seen <- upload
		}
		return scripted.Agreeable(p)
	})
	sheet := "name,email,looking_for,offering\nCy,cy@example.org,Cello lessons,\nDi,di@example.org,,Cello lessons\n"
	err := s.Uploads.Begin(ctx, owner, c.network, roster.File{Name: "club.csv", Data: []byte(sheet)})
	upload, readErr := s.Uploads.Latest(ctx, owner, c.network)
	if err := errors.Join(err, readErr, s.Uploads.Correct(ctx, owner, c.network, upload.ID, enrolment.Corrections{}, true)); err != nil {
		t.Fatal(err)
	}
	for _, negotiating := range []bool{false, true} {
		if upload := <-seen; upload.Stage != enrolment.Matching || !negotiating && upload.Progress.Negotiating {
			t.Errorf("while the model works it is at %q, with %+v", upload.Stage, upload.Progress)
		}
	}
}
