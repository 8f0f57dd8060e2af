package app_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"parley/internal/adapter/encoder/encodertest"
	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs/jobstest"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/local"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/roster/rostertest"
	"parley/internal/discovery/summary"
	"parley/internal/people/network"
)

var seeker, provider = rostertest.Seeker, rostertest.Provider

// The matches are blatant, so that no tuning of scores moves them.
var (
	ana = seeker("Ana", "I need a plumber")
	bo  = provider("Bo", "I am a plumber")
	cy  = seeker("Cy", "Looking for piano lessons")
	di  = provider("Di", "I give piano lessons")
	ed  = provider("Ed", "Wedding photography")
)

// parley is a running App.
type parley struct {
	*app.App
	t     *testing.T
	close func()
}

func open(t *testing.T, config store.Config, encoder local.Encoder) *parley {
	t.Helper()
	running, err := app.Open(t.Context(), app.Config{Store: config, Encoder: encoder})
	if err != nil {
		t.Fatal(err)
	}
	p := &parley{running, t, sync.OnceFunc(func() {
		if err := running.Close(); err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(p.close)
	return p
}

// eachParley runs test on both databases, with the real encoder.
func eachParley(t *testing.T, test func(*testing.T, *parley)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) { test(t, open(t, config, encodertest.Remembering(t))) })
}

func (p *parley) enrol(title string, limit int, people ...roster.Person) network.Network {
	p.t.Helper()
	community, err := p.Enrolment.Enrol(p.t.Context(), access.System, title, limit, people)
	if err != nil {
		p.t.Fatal(err)
	}
	return community.Network
}

// club enrols people in the usual network.
func (p *parley) club(people ...roster.Person) network.Network {
	p.t.Helper()
	return p.enrol("club", network.DefaultCap, people...)
}

// settled returns how a network stands once no work is left.
func (p *parley) settled(community network.Network) *summary.Summary {
	p.t.Helper()
	jobstest.Drain(p.t, p.Jobs)
	result, err := p.Summaries.Of(p.t.Context(), access.System, community)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// want checks a network's introductions, each written as "Seeker>Provider", in alphabetical order.
func (p *parley) want(community network.Network, pairs ...string) *summary.Summary {
	p.t.Helper()
	result, names := p.settled(community), map[string]string{}
	for _, member := range result.People {
		names[member.ID] = member.Name
	}
	var got []string
	for _, pair := range result.Introductions {
		got = append(got, names[pair.Seeker]+">"+names[pair.Candidate])
	}
	if slices.Sort(got); !slices.Equal(got, pairs) {
		p.t.Fatalf("%s introduces %v, want %v; unmatched: %v", community.Title, got, pairs, result.Unmatched)
	}
	return result
}

func (p *parley) log() []bus.Event {
	p.t.Helper()
	events, err := p.Bus.After(p.t.Context(), access.System, 0, math.MaxInt32)
	if err != nil {
		p.t.Fatal(err)
	}
	return events
}
