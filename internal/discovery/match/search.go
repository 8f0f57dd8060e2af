package match

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/calendar"
)

// Searched is the event of one search; its subject is the intent.
const Searched bus.Type = "intent.searched"

const (
	byMeaning = 30
	byKeyword = 15
	// A search records its best few, beyond its intent's room, and some spares.
	kept, spares = 8, 4
)

// finding is a candidate with their verdict.
type finding struct {
	candidate *intent.Party
	Verdict
	tier string
	draw uint64
}

// result is a search's findings, best first.
type result struct {
	seeker   *intent.Party
	intent   string
	event    *calendar.Event
	findings []finding
	leads
	// ranked is the candidates in the Judge's order, which a Reviewer's verdicts do not move.
	ranked []string
	// unjudged is the part of the shortlist on which the Reviewer has given no verdict.
	unjudged []finding
}

func (r result) passed() []finding {
	if end := slices.IndexFunc(r.findings, func(f finding) bool { return f.Score < Threshold }); end >= 0 {
		return r.findings[:end]
	}
	return r.findings
}

// chosen returns the best findings, and strong spares by lot. Those who want the same thing
// have the same best, whose places would soon be gone while others had nobody.
func (r result) chosen() []finding {
	wanted, _ := r.seeker.Intent(r.intent)
	passed := r.passed()
	best := min(len(passed), kept+wanted.Room)
	strong := slices.DeleteFunc(slices.Clone(passed[best:]), func(f finding) bool { return f.Score < opportunity.Strong })
	slices.SortStableFunc(strong, func(a, b finding) int { return cmp.Compare(a.draw, b.draw) })
	return slices.Concat(passed[:best], strong[:min(len(strong), spares)])
}

func (r result) find(networkID string, f finding) opportunity.Opportunity {
	return opportunity.Opportunity{
		Network: networkID, Seeker: r.seeker.ID, SeekerIntent: r.intent,
		Provider: f.candidate.ID, ProviderIntent: f.Intent,
		Relation: f.Relation, Score: f.Score, Tier: f.tier, Draw: int64(f.draw >> 1),
	}
}

func (s *Service) search(ctx context.Context, b *batch) error {
	var began int64
	err := s.db.Write(ctx, func(tx *store.Tx) error {
		began = tx.Now
		return query.New(tx).MarkSearched(ctx, query.MarkSearchedParams{NetworkID: b.network, UserIds: store.List(b.users), Reviewer: s.reviewer()})
	})
	if err != nil {
		return err
	}
	results, open, err := s.shortlisted(ctx, b)
	if err != nil {
		return err
	}
	lacking, undecided := map[string]bool{}, map[string]bool{}
	for _, r := range results {
		id := r.seeker.ID
		undecided[id] = undecided[id] || len(r.unjudged) > 0
		lacking[id] = lacking[id] || undecided[id] || r.unsketched || r.unembedded
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := opportunity.Lock(ctx, tx); err != nil {
			return err
		}
		ready, err := s.dispatch(ctx, tx, b, searchStep, lacking, undecided)
		if err != nil {
			return err
		}
		for _, r := range results {
			if !slices.Contains(ready, r.seeker.ID) {
				continue
			}
			if err := s.record(bus.Because(ctx, b.due[r.seeker.ID].Cause), tx, b.network, r, open[r.intent]); err != nil {
				return err
			}
		}
		// Until the model has spoken, a person is told that the search goes on, and not that it found nobody.
		settled := slices.DeleteFunc(ready, func(id string) bool { return undecided[id] })
		return query.New(tx).MarkSettled(ctx, query.MarkSettledParams{NetworkID: b.network, UserIds: store.List(settled), Began: began})
	})
}

// shortlisted returns the results of the batch's searches, and its open opportunities by intent.
func (s *Service) shortlisted(ctx context.Context, b *batch) ([]result, map[string][]opportunity.Opportunity, error) {
	earlier, err := opportunity.Seeking(ctx, s.db.Read(), b.users)
	if err != nil {
		return nil, nil, err
	}
	open := map[string][]opportunity.Opportunity{}
	for _, found := range earlier {
		if found.Network == b.network && found.Status.Open() {
			open[found.SeekerIntent] = append(open[found.SeekerIntent], found)
		}
	}
	results, err := s.find(ctx, b, Query{ByMeaning: byMeaning, ByKeyword: byKeyword}, open)
	if s.Reviewer != nil {
		for i := range results {
			results[i].shortlist(open[results[i].intent])
		}
	}
	return results, open, err
}

// find retrieves and evaluates candidates for each wanting intent of the batch.
// Those already in an open opportunity are judged again, found or not.
func (s *Service) find(ctx context.Context, b *batch, size Query, open map[string][]opportunity.Opportunity) ([]result, error) {
	seekers, descriptions, err := s.describe(ctx, b)
	if err != nil {
		return nil, err
	}
	var (
		cases   []Case
		mirrors [][]Passage // by case
		asked   inquiry
	)
	for i, seeker := range seekers {
		for _, mirror := range descriptions[i].Mirrors {
			if len(cases) == 0 || cases[len(cases)-1].Intent != mirror.Intent {
				cases, mirrors = append(cases, Case{Seeker: seeker, Intent: mirror.Intent}), append(mirrors, nil)
			}
			n := len(cases) - 1
			size.Passage, size.Asker, size.Draw = mirror.Passage, Member{seeker.ID, b.network}, draw(seeker.Name)
			asked.add(n, s.judge.Model(), size)
			mirrors[n] = append(mirrors[n], mirror.Passage)
		}
	}
	found := make([][]string, len(cases))
	if err := asked.run(ctx, s.index, func(n int, ids []string) { found[n] = append(found[n], ids...) }); err != nil {
		return nil, err
	}
	further, err := s.follow(ctx, b, cases, mirrors)
	if err != nil {
		return nil, err
	}
	everyone := map[string]bool{}
	for i, c := range cases {
		for _, earlier := range open[c.Intent] {
			found[i] = append(found[i], earlier.Provider)
		}
		found[i] = slices.Concat(found[i], further[i].people, further[i].approved)
		slices.Sort(found[i])
		found[i] = slices.Compact(found[i])
		for _, id := range found[i] {
			everyone[id] = true
		}
	}
	parties, err := intent.Parties(ctx, s.db.Read(), b.network, slices.Collect(maps.Keys(everyone)))
	if err != nil {
		return nil, err
	}
	for i := range cases {
		for _, id := range found[i] {
			if party := parties[id]; party != nil {
				cases[i].Candidates = append(cases[i].Candidates, party)
			}
		}
	}
	results, err := s.evaluate(ctx, b.network, cases)
	for i := range results {
		results[i].leads = further[i]
	}
	return results, err
}

// evaluate calls no model. The Judge's verdict stands wherever the Reviewer has left none.
func (s *Service) evaluate(ctx context.Context, networkID string, cases []Case) ([]result, error) {
	verdicts, err := s.judge.Evaluate(ctx, cases)
	if err != nil {
		return nil, err
	}
	results := make([]result, len(cases))
	for i, c := range cases {
		if len(verdicts) != len(cases) || len(verdicts[i]) != len(c.Candidates) {
			return nil, fmt.Errorf("the judge did not give one verdict for each candidate")
		}
		wanted, _ := c.Seeker.Intent(c.Intent)
		seed := draw(c.Seeker.Name + wanted.Text)
		findings := make([]finding, len(c.Candidates))
		for j, candidate := range c.Candidates {
			findings[j] = finding{candidate, verdicts[i][j], opportunity.ByLocal, (seed ^ draw(candidate.Name)) * 0x9e3779b97f4a7c15}
		}
		slices.SortFunc(findings, betterFirst)
		results[i] = result{seeker: c.Seeker, intent: c.Intent, findings: findings}
		if err := s.recall(ctx, networkID, &results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func betterFirst(a, b finding) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.draw, b.draw), cmp.Compare(a.candidate.Email, b.candidate.Email))
}

// draw is a lot that falls the same way on every run, which random ids would not.
func draw(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // a hash never fails
	return hash.Sum64()
}

// record proposes the best findings, and expires the open ones that no longer pass.
func (s *Service) record(ctx context.Context, tx *store.Tx, networkID string, r result, open []opportunity.Opportunity) error {
	passed := r.passed()
	tier := opportunity.ByLocal
	if s.Reviewer != nil && len(r.unjudged) == 0 {
		tier = opportunity.ByModel
	}
	cause, err := s.bus.Emit(ctx, tx, access.AgentOf(r.seeker.ID), Searched, r.intent, bus.Detail{
		"model": s.judge.Model(), "tier": tier, "judged": strconv.Itoa(len(r.findings)), "passed": strconv.Itoa(len(passed)),
	})
	if err != nil {
		return err
	}
	ctx = bus.Because(ctx, cause)
	for _, earlier := range open {
		theirs := func(f finding) bool { return f.candidate.ID == earlier.Provider }
		// What a model found is not lost because it cannot be asked again just now.
		awaited := func(f finding) bool { return theirs(f) && earlier.Tier == opportunity.ByModel && f.Broken == "" }
		if slices.ContainsFunc(passed, theirs) || slices.ContainsFunc(r.unjudged, awaited) {
			continue
		}
		if err := s.drop(ctx, tx, earlier.ID); err != nil {
			return err
		}
	}
	for _, f := range r.chosen() {
		if err := s.opportunities.Propose(ctx, tx, r.find(networkID, f)); err != nil {
			return err
		}
	}
	return recordNearMiss(ctx, tx, networkID, r)
}
