package opportunity

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
)

// Decide records a person's yes (Accepted) or no (Rejected). The same answer
// again changes nothing, and a yes can be taken back until the other's comes.
func (s *Service) Decide(ctx context.Context, who access.Actor, id string, answer Status) (View, error) {
	if !who.Decides() {
		return View{}, fault.New(fault.Forbidden, "Only the person can accept or reject an introduction, not their agent.")
	}
	if answer != Accepted && answer != Rejected {
		return View{}, fault.New(fault.Invalid, "Answer with accepted or rejected.")
	}
	var decided View
	err := s.db.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		o, err := shown(ctx, tx, who, id)
		if err != nil {
			return err
		}
		switch ctx := bus.Because(ctx, o.Cause); {
		case o.Status == answer:
		case o.Status != Pending:
			err = fault.New(fault.Conflict, "This introduction is %s already, so it takes no more answers.", o.Status)
		case answer == Rejected:
			err = s.endAndRest(ctx, tx, who, o, Reject, "")
		case o.consentOf(who.Person) == 0:
			err = s.consent(ctx, tx, who, o)
		}
		if err == nil {
			decided, err = get(ctx, tx, who, id)
		}
		return err
	})
	return decided, err
}

func (s *Service) consent(ctx context.Context, tx *store.Tx, who access.Actor, o Opportunity) error {
	if who.Person == o.Seeker {
		o.SeekerConsent = tx.Now
	} else {
		o.ProviderConsent = tx.Now
	}
	err := query.New(tx).SetConsents(ctx, query.SetConsentsParams{ID: o.ID, SeekerConsentAt: o.SeekerConsent, ProviderConsentAt: o.ProviderConsent})
	if err != nil {
		return fmt.Errorf("record consent: %w", err)
	}
	other := o.Other(who.Person)
	if o.consentOf(other) == 0 {
		return s.Apply(ctx, tx, who, o, Consent, "")
	}
	// First, so that those who subscribe to the acceptance find the conversation.
	if err := s.Direct.Open(ctx, tx, who, other, o.Network); err != nil {
		return err
	}
	if err := s.Apply(ctx, tx, who, o, Accept, ""); err != nil {
		return err
	}
	return s.expire(ctx, tx, who.Person, func(rest Opportunity) bool { return rest.Other(who.Person) == other })
}

// shown returns an opportunity that who may see, or NotFound.
func shown(ctx context.Context, from store.Querier, who access.Actor, id string) (Opportunity, error) {
	found, err := ByID(ctx, from, []string{id})
	if err != nil {
		return Opportunity{}, err
	}
	if !slices.ContainsFunc(found, func(o Opportunity) bool { return o.shownTo(who) }) {
		return Opportunity{}, errNoIntroduction
	}
	return found[0], nil
}

func (o Opportunity) shownTo(who access.Actor) bool {
	return o.VisibleTo(who.Person) && who.Reaches(o.Network)
}
