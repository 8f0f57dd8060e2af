package pool

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/pool/internal/query"
	"parley/internal/discovery/question"
)

const (
	// The factors of those on another side than the chosen one, and of those on none. Their product is at least leastFactor.
	otherSide, noSide, leastFactor = 0.6, 0.9, 0.3
	// debounce lets several answers cost one edit and one search.
	debounce = time.Minute
	// folding is the cause of an edit that keeps its factors.
	folding = string(question.Pool)
)

// sentence is soft on purpose: the grammar reads "preferably" as no condition, so it ends no introduction.
func sentence(side string) string {
	return "Preferably " + strings.TrimRight(strings.Join(strings.Fields(side), " "), ".") + "."
}

// OnQuestionSettled takes an answer in its own transaction, so the radar is in its new order when the call returns.
func (s *Service) OnQuestionSettled(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["kind"] != string(question.Pool) {
		return nil
	}
	r, err := lock(ctx, tx, event.Detail["user"], event.Detail["source"])
	if err != nil || r.question != event.Subject {
		return err
	}
	q, err := question.Get(ctx, tx, event.Subject)
	if err != nil {
		return err
	}
	axis := &r.axes[slices.IndexFunc(r.axes, func(a held) bool { return a.State == asked })]
	axis.State, r.question = settled, ""
	if q.State != question.Answered { // whoever let one pass is not asked the next
		r.keepOnlySettled()
		return r.save(ctx, tx)
	}
	said := q.FreeText
	if len(q.Selected) > 0 {
		said = strings.Join(slices.Compact(q.Selected), " ")
	}
	var fold []string
	if side := slices.IndexFunc(axis.Sides, func(side string) bool { return strings.EqualFold(side, said) }); side >= 0 {
		axis.Chosen, fold = &side, []string{sentence(axis.Sides[side])}
	}
	if own := q.FreeText; own != "" && !slices.ContainsFunc(q.Options, func(o question.Option) bool { return strings.EqualFold(o.Label, own) }) {
		fold = append(fold, sentence(own))
	}
	if len(fold) > 0 && r.active() {
		axis.Fold, r.foldAt = strings.Join(fold, " "), tx.Now+debounce.Milliseconds()
	}
	s.tending.Add(tx, due{r.id, bus.CauseOf(ctx)})
	return r.save(ctx, tx)
}

// Weigh returns the factor of each of who's opportunities that an answer bears on.
func (s *Service) Weigh(ctx context.Context, who access.Actor) (map[string]float64, error) {
	records, err := recordsOf(ctx, s.DB.Read(), who.Person)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	visible, err := opportunity.Visible(ctx, s.DB.Read(), who)
	factors := map[string]float64{}
	for _, o := range visible {
		if i := slices.IndexFunc(records, func(r *record) bool { return r.id == o.IntentOf(who.Person) }); i >= 0 {
			factors[o.ID] = records[i].factor(o.Other(who.Person))
		}
	}
	return factors, err
}

func (r *record) factor(userID string) float64 {
	factor := 1.0
	for _, axis := range r.axes {
		switch side, _ := r.sideOf(userID, axis); {
		case axis.Chosen == nil || side == *axis.Chosen:
		case side == Unplaced:
			factor *= noSide
		default:
			factor *= otherSide
		}
	}
	return max(factor, leastFactor)
}

// Sweep adds the answers that have rested to their intents. Each edit starts a search.
func (s *Service) Sweep(ctx context.Context) error {
	ids, err := query.New(s.DB.Read()).ListFoldsDue(ctx, s.DB.Now())
	for _, id := range ids {
		err = errors.Join(err, s.DB.Write(ctx, func(tx *store.Tx) error { return s.fold(ctx, tx, id) }))
	}
	return err
}

func (s *Service) fold(ctx context.Context, tx *store.Tx, intentID string) error {
	r, err := load(ctx, tx, intentID)
	if err == nil {
		r, err = lock(ctx, tx, r.UserID, intentID)
	}
	if err != nil || r.foldAt == 0 || r.foldAt > tx.Now {
		return err
	}
	var sentences []string
	for i := range r.axes {
		if r.axes[i].Fold != "" {
			sentences, r.axes[i].Fold = append(sentences, r.axes[i].Fold), ""
		}
	}
	r.foldAt = 0
	if err := r.save(ctx, tx); err != nil || !r.active() {
		return err
	}
	err = s.Intents.Append(ctx, tx, access.AgentOf(r.UserID), intentID, strings.Join(sentences, " "), folding)
	if fault.Is(err, fault.Invalid) { // it has no room for more words; the order stands
		return nil
	}
	return err
}

// OnIntentChanged voids the question and the factors of an intent that was reworded or has ended.
func (s *Service) OnIntentChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	r, err := lock(ctx, tx, event.Detail["user"], event.Subject)
	switch {
	case err != nil || r.mined == "" || r.mined == r.Fingerprint && !r.ended():
		return err
	case event.Detail["cause"] == folding:
		r.mined = r.Fingerprint
		return r.save(ctx, tx)
	}
	if err := query.New(tx).DeletePool(ctx, r.id); err != nil || r.question == "" {
		return err
	}
	return s.Questions.Lapse(ctx, tx, r.question)
}
