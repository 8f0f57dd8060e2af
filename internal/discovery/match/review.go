package match

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/calendar"
)

const (
	// Shortlist is how many candidates a Reviewer judges for an intent, besides those in an open opportunity.
	Shortlist = 25
	// reserved is how many of those places go to leads, whom the Judge may score low for lack of the right words.
	reserved = 10
	// passedOver scales the score of someone whom the Reviewer was not shown to below the Threshold.
	passedOver = 0.49
)

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// grounds is a digest of all that a verdict rests on. That leaves out the seeker's other wishes, and the
// requests of a candidate who does not fit anyway: so one new request does not have everyone judged again.
func (s *Service) grounds(r result, candidate *intent.Party, v Verdict) string {
	parts := []string{s.Reviewer.Name(), fmt.Sprint(r.event)}
	add := func(party *intent.Party, counts func(intent.Intent) bool) {
		parts = append(append(parts, party.ID, party.Location, party.Organisation), party.Background()...)
		for _, held := range party.Intents {
			if counts(held) {
				parts = append(parts, held.ID, string(held.Side), held.Text)
			}
		}
	}
	add(r.seeker, func(held intent.Intent) bool { return held.ID == r.intent || !held.Side.Wants() })
	wish, _ := r.seeker.Intent(r.intent)
	requests := v.Score >= Threshold || v.Broken == SameSide || wish.Side == intent.Peer
	add(candidate, func(held intent.Intent) bool { return requests || held.Side != intent.Seeks })
	return digest(parts...)
}

// recall puts in the Reviewer's stored verdicts whose grounds have not changed, and holds them to the hard rules.
func (s *Service) recall(ctx context.Context, networkID string, r *result) error {
	if s.Reviewer == nil {
		return nil
	}
	for _, f := range r.findings {
		r.ranked = append(r.ranked, f.candidate.ID)
	}
	rows, err := query.New(s.db.Read()).ListVerdicts(ctx, query.ListVerdictsParams{IntentID: r.intent, NetworkID: networkID})
	if err != nil {
		return fmt.Errorf("read verdicts: %w", err)
	}
	if r.event, err = calendar.Ahead(ctx, s.db.Read(), networkID, s.db.Now()); err != nil {
		return err
	}
	var (
		passing  []*finding
		c        = Case{Seeker: r.seeker, Intent: r.intent}
		verdicts []Verdict
	)
	for _, row := range rows {
		i := slices.Index(r.ranked, row.CandidateID)
		v := Verdict{row.Score, opportunity.Relation(row.Relation), row.CandidateIntentID, Rule(row.Rule)}
		if i < 0 || row.Digest != s.grounds(*r, r.findings[i].candidate, v) {
			continue
		}
		f := &r.findings[i]
		if f.Verdict, f.tier = v, opportunity.ByModel; v.Score >= Threshold {
			passing, c.Candidates, verdicts = append(passing, f), append(c.Candidates, f.candidate), append(verdicts, v)
		}
	}
	rules, err := s.judge.Contradictions(ctx, c, verdicts)
	for i, rule := range rules {
		if rule != "" {
			passing[i].Score, passing[i].Broken = passing[i].Score*Stopped/100, rule
		}
	}
	slices.SortFunc(r.findings, betterFirst)
	return err
}

// shortlist chooses whom the Reviewer must judge, and lets nobody else pass on the Judge's word.
func (r *result) shortlist(open []opportunity.Opportunity) {
	listed := map[string]bool{}
	fill := func(size int, people []string) {
		for _, id := range people {
			if len(listed) < size {
				listed[id] = true
			}
		}
	}
	fill(Shortlist-reserved, r.ranked)
	fill(Shortlist, slices.DeleteFunc(slices.Clone(r.people), func(id string) bool { return !slices.Contains(r.ranked, id) }))
	fill(Shortlist, r.ranked)
	for _, earlier := range open {
		listed[earlier.Provider] = true
	}
	for i, f := range r.findings {
		switch {
		case f.tier == opportunity.ByModel:
		case listed[f.candidate.ID]:
			r.unjudged = append(r.unjudged, f)
		default:
			r.findings[i].Score *= passedOver
		}
	}
	slices.SortFunc(r.findings, betterFirst)
}

// review asks the Reviewer about a result's unjudged candidates, and stores its verdicts.
func (s *Service) review(ctx context.Context, networkID string, r result) error {
	c, first := Case{Seeker: r.seeker, Intent: r.intent, Event: r.event}, []Verdict(nil)
	for _, f := range r.unjudged {
		c.Candidates, first = append(c.Candidates, f.candidate), append(first, f.Verdict)
	}
	verdicts, err := s.Reviewer.Review(ctx, c, first)
	if err != nil {
		return errors.Join(errNoVerdict, err)
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		for i, v := range verdicts {
			err := query.New(tx).PutVerdict(ctx, query.PutVerdictParams{
				IntentID: r.intent, NetworkID: networkID, CandidateID: c.Candidates[i].ID, Digest: s.grounds(r, c.Candidates[i], v),
				Score: v.Score, Relation: string(v.Relation), CandidateIntentID: v.Intent, Rule: string(v.Broken),
			})
			if err != nil {
				return fmt.Errorf("store verdict: %w", err)
			}
		}
		return nil
	})
}

// OnWithdrawn forgets what a model made of an intent in the network that it has left.
func (s *Service) OnWithdrawn(ctx context.Context, tx *store.Tx, event bus.Event) error {
	queries := query.New(tx)
	if err := queries.DeleteVerdictsFor(ctx, query.DeleteVerdictsForParams{IntentID: event.Subject, NetworkID: event.Detail["network"]}); err != nil {
		return err
	}
	if err := queries.DeleteUnsharedSketch(ctx, event.Subject); err != nil {
		return err
	}
	return s.keepEmbeddings(ctx, tx, event.Detail["user"], event.Subject, nil)
}

// OnLeft forgets what a model made of someone in the network that they have left.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).DeleteVerdictsOn(ctx, query.DeleteVerdictsOnParams{CandidateID: event.Subject, NetworkID: event.Detail["network"]})
}
