package model

import (
	"maps"
	"sync"
)

// Tally is what some calls took.
type Tally struct {
	Usage
	Calls, EstimatedCalls int64
	// Unanswered counts the queries that got no usable answer.
	Unanswered int64
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(more Tally) Tally {
	return Tally{t.Usage.Plus(more.Usage), t.Calls + more.Calls, t.EstimatedCalls + more.EstimatedCalls, t.Unanswered + more.Unanswered}
}

func oneCall(usage Usage) Tally {
	if usage.Estimated {
		return Tally{Usage: usage, Calls: 1, EstimatedCalls: 1}
	}
	return Tally{Usage: usage, Calls: 1}
}

// meter counts for as long as the process runs.
type meter struct {
	mu        sync.Mutex
	byPurpose map[string]Tally
	failure   error
}

func (m *meter) add(purpose string, more Tally) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.byPurpose[purpose] = m.byPurpose[purpose].Plus(more)
}

func (m *meter) fail(purpose string, err error) {
	m.add(purpose, Tally{Unanswered: 1})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failure = err
}

// Run is what a Service has done since it started.
type Run struct {
	Total     Tally
	ByPurpose map[string]Tally
	// Failure is why the last unanswered query was.
	Failure error
}

// Run returns the figures so far.
func (s *Service) Run() Run {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	run := Run{ByPurpose: maps.Clone(s.meter.byPurpose), Failure: s.meter.failure}
	for _, tally := range run.ByPurpose {
		run.Total = run.Total.Plus(tally)
	}
	return run
}
