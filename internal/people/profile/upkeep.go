package profile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/profile/internal/query"
)

// The least score at which a premise fits a member's prompt: a model's, and the encoder's cosine.
const leastFit, leastRelevance = 0.7, 0.2

// Register adds the jobs.
func (s *Service) Register(queue *jobs.Queue) {
	spec := jobs.Spec{Name: "draft_profile", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 1, Batch: 1}
	s.drafting = jobs.Register(queue, spec, func(ctx context.Context, runs []queuedRun) error {
		return s.work(ctx, runs[0], jobs.LastAttempt(ctx))
	})
	spec.Name, spec.Priority = "keep_contexts", 3
	s.keeping = jobs.Register(queue, spec, func(ctx context.Context, people []string) error {
		who := access.AgentOf(people[0])
		err := s.assign(ctx, who)
		if model.Failed(err) && jobs.LastAttempt(ctx) {
			err = nil // they stay unshared, until the person chooses or changes something
		}
		if err != nil {
			return err
		}
		return s.writeContexts(ctx, who)
	})
}

// OnChanged has a person's premises assigned and their contexts written, if that needs doing.
func (s *Service) OnChanged(_ context.Context, tx *store.Tx, event bus.Event) error {
	store.Gather(tx, s, event.Subject, s.queueUpkeep)
	return nil
}

// queueUpkeep costs one query for a whole roster, whose people have no premises.
func (s *Service) queueUpkeep(ctx context.Context, tx *store.Tx, userIDs []string) error {
	people, err := query.New(tx).ListWithPremises(ctx, store.List(userIDs))
	if err != nil {
		return fmt.Errorf("read premises: %w", err)
	}
	for _, userID := range people {
		all, err := placements(ctx, tx, "", userID)
		if err == nil {
			err = eraseStale(ctx, tx, userID)
		}
		if err != nil {
			return err
		}
		if s.Profiler != nil || slices.ContainsFunc(all, Placement.Pending) {
			s.keeping.Add(tx, userID)
		}
	}
	return nil
}

// OnMembershipChanged announces that a member's settings may share other premises now.
func (s *Service) OnMembershipChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	people, err := query.New(tx).ListWithPremises(ctx, store.List([]string{event.Subject}))
	if err == nil && len(people) > 0 {
		_, err = s.Bus.Emit(ctx, tx, access.System, SharingChanged, event.Subject, bus.Detail{"network": event.Detail["network"]})
	}
	return err
}

// OnLeft forgets what a person shared in the network that they left.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := query.New(tx).DeleteSharesIn(ctx, query.DeleteSharesInParams{UserID: event.Subject, NetworkID: event.Detail["network"]}); err != nil {
		return fmt.Errorf("withdraw premises: %w", err)
	}
	return s.OnChanged(ctx, tx, event)
}

// assign scores the premises that wait for a member's prompt.
func (s *Service) assign(ctx context.Context, who access.Actor) error {
	all, err := placements(ctx, s.DB.Read(), "", who.Person)
	waiting := map[string][]Placement{}
	for _, p := range all {
		if p.Pending() {
			waiting[p.NetworkID] = append(waiting[p.NetworkID], p)
		}
	}
	for networkID, here := range waiting {
		texts := make([]string, len(here))
		for i, p := range here {
			texts[i] = p.text
		}
		scores, failed := s.fit(ctx, who, here[0].prompt, texts)
		if failed == nil {
			failed = s.DB.Write(ctx, func(tx *store.Tx) error { return s.saveScores(ctx, tx, who, networkID, here, scores) })
		}
		err = errors.Join(err, failed)
	}
	return err
}

// excluding finds a prompt that rules something out. By nearness alone, "nothing about my health" would share just that.
var excluding = regexp.MustCompile(`(?i)\b(no|not|nothing|none|never|except|without|apart from|other than|but|private)\b|n['’]t\b`)

func (s *Service) fit(ctx context.Context, who access.Actor, prompt string, premises []string) ([]float64, error) {
	if s.Profiler != nil {
		return s.Profiler.Fit(ctx, who, prompt, premises)
	}
	scores := make([]float64, len(premises))
	if excluding.MatchString(prompt) {
		return scores, nil
	}
	if s.Encoder == nil {
		topics := stems(prompt)
		for i, premise := range premises {
			if slices.ContainsFunc(stems(premise), func(stem string) bool { return slices.Contains(topics, stem) }) {
				scores[i] = 1
			}
		}
		return scores, nil
	}
	near, err := s.Relevance(ctx, premises, []string{prompt})
	for i := range near {
		scores[i] = max(0, float64(int(100*near[i][0]))/100)
	}
	return scores, err
}

func (s *Service) saveScores(ctx context.Context, tx *store.Tx, who access.Actor, networkID string, scored []Placement, scores []float64) error {
	by, least := ByLocal, leastRelevance
	if s.Profiler != nil {
		by, least = ByModel, leastFit
	}
	if err := account.Lock(ctx, tx, who.Person); err != nil {
		return err
	}
	now, err := placements(ctx, tx, networkID, who.Person)
	saved := false
	for i, p := range scored {
		// The premise, the prompt or the person's own choice may have changed since.
		if err == nil && slices.Contains(now, p) {
			saved, err = true, query.New(tx).SaveShare(ctx, query.SaveShareParams{
				PremiseID: p.premiseID, NetworkID: networkID, Shared: scores[i] >= least, DecidedBy: by, Prompt: p.prompt, Score: scores[i],
			})
		}
	}
	if err == nil && saved {
		_, err = s.Bus.Emit(ctx, tx, who, SharingChanged, who.Person, bus.Detail{"network": networkID})
	}
	return err
}

// bases returns, by basis, each set of a person's premises that is a context.
func bases(ctx context.Context, from store.Querier, userID string) (map[string][]string, error) {
	own, ownErr := Assertions(ctx, from, []string{userID})
	all, placementsErr := placements(ctx, from, "", userID)
	found := map[string][]string{}
	for _, premises := range append(slices.Collect(maps.Values(byNetwork(all))), own[userID]) {
		if len(premises) > 0 {
			found[basisOf(premises)] = premises
		}
	}
	return found, errors.Join(ownErr, placementsErr)
}

// writeContexts has the model write each context that it has not, in a call that is shown that context's premises and nothing else.
func (s *Service) writeContexts(ctx context.Context, who access.Actor) error {
	if s.Profiler == nil {
		return nil
	}
	wanted, wantedErr := bases(ctx, s.DB.Read(), who.Person)
	have, haveErr := readWritten(ctx, s.DB.Read(), who.Person)
	if err := errors.Join(wantedErr, haveErr); err != nil {
		return err
	}
	for basis, premises := range wanted {
		if _, found := have[[2]string{who.Person, basis}]; found {
			continue
		}
		bare := make([]string, len(premises))
		for i, premise := range premises {
			bare[i] = WithoutContacts(premise)
		}
		text, err := s.Profiler.Describe(ctx, who, bare)
		if model.Failed(err) {
			return nil // the local paragraphs stand
		} else if err != nil {
			return err
		}
		err = s.DB.Write(ctx, func(tx *store.Tx) error {
			if err := account.Lock(ctx, tx, who.Person); err != nil {
				return err
			}
			if still, err := bases(ctx, tx, who.Person); err != nil || still[basis] == nil {
				return err
			}
			return query.New(tx).SaveContext(ctx, query.SaveContextParams{UserID: who.Person, Basis: basis, Text: WithoutContacts(text)})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseStale takes away the paragraphs whose premises are no longer a context.
func eraseStale(ctx context.Context, tx *store.Tx, userID string) error {
	wanted, err := bases(ctx, tx, userID)
	if err != nil {
		return err
	}
	return query.New(tx).DeleteOtherContexts(ctx, query.DeleteOtherContextsParams{UserID: userID, Bases: store.List(slices.AppendSeq([]string{}, maps.Keys(wanted)))})
}
