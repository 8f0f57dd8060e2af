// Package opportunity holds the pairs of people who may suit each other, and
// decides which of them go to negotiation so that nobody is flooded.
package opportunity

import (
	"context"
	"errors"
	"fmt"

	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
)

// Relation is how two people complete each other.
type Relation string

const (
	// Helps means that the provider offers what the seeker wants.
	Helps Relation = "seeker-provider"
	// Mutual means that each offers something that the other wants.
	Mutual Relation = "mutual"
	// Peers means that both want company for the same thing.
	Peers Relation = "peers"
)

// The tiers that may find an opportunity.
const ByLocal, ByModel = "local", "model"

// Opportunity is one person who fits one intent of another.
type Opportunity struct {
	ID, Network          string
	Seeker, SeekerIntent string
	// ProviderIntent is empty when the provider's bio is the evidence.
	Provider, ProviderIntent string
	Relation                 Relation
	Score                    float64 // 0 to 100
	// Draw settles equal scores.
	Draw   int64
	Status Status
	// Reason says why the two should meet, or why an agent declined.
	Reason string
	// Cause is the search that found it.
	Cause bus.Cause
	// AgreedAt is when the agents agreed, and the consents are when each person
	// said yes. They are zero until then, and outlast a rejection or an expiry.
	AgreedAt, SeekerConsent, ProviderConsent int64
	CreatedAt, UpdatedAt                     int64
	// Tier is the judge that found it, ByLocal or ByModel. It is empty for one made by hand.
	Tier string
	// Introducer, if set, is the third person who made it or was asked to approve it. Both parties read their Note.
	Introducer, Note string
	ApprovedAt       int64

	// queuedAt is set while it keeps its places and waits for a review. Released, it needs none.
	queuedAt int64
	released bool
}

// ByHand reports whether an introducer made it with no search. It then rests on
// no intent, its people are peers, and the seeker is the first named.
func (o Opportunity) ByHand() bool { return o.Introducer != "" && o.SeekerIntent == "" }

// suggested reports whether it is an introducer's, who has not approved it.
func (o Opportunity) suggested() bool { return o.Introducer != "" && o.ApprovedAt == 0 }

// placed reports whether it takes a place of each of its people.
func (o Opportunity) placed() bool { return o.Status.live() || o.queuedAt != 0 }

func (o Opportunity) people() pair { return pairOf(o.Seeker, o.Provider) }

// VisibleTo reports whether a person may know of the opportunity, and so of the
// other person. Nobody does until the agents agree, and a provider only once
// the seeker has said yes. Whoever has seen it still does after it ends.
func (o Opportunity) VisibleTo(userID string) bool {
	switch {
	case o.AgreedAt == 0:
		return false
	case userID == o.Provider:
		return o.Relation != Helps || o.SeekerConsent != 0
	}
	return userID == o.Seeker
}

// Status is where an opportunity stands.
type Status string

const (
	Latent      Status = "latent"
	Negotiating Status = "negotiating"
	// Pending means that both agents agreed, and the people have yet to.
	Pending  Status = "pending"
	Accepted Status = "accepted"
	Rejected Status = "rejected"
	Stalled  Status = "stalled"
	Expired  Status = "expired"
)

// Move is a change of status.
type Move string

const (
	Begin   Move = "begun"
	Agree   Move = "agreed"
	Decline Move = "declined"
	Stall   Move = "stalled"
	Expire  Move = "expired"
	Revive  Move = "reopened"
	// Veto is an introducer's or an organiser's no, of which the two people never learn.
	Veto Move = "vetoed"
	// These are a person's: the first yes, the second, and a no.
	Consent Move = "consented"
	Accept  Move = "accepted"
	Reject  Move = "rejected"
)

// Event is the type of the event that the move emits, with the opportunity as its subject.
func (m Move) Event() bus.Type { return bus.Type("opportunity." + m) }

// Only Propose and Introduce lead from an ending back to latent.
var moves = map[Status]map[Move]Status{
	Latent:      {Begin: Negotiating, Veto: Rejected, Expire: Expired},
	Negotiating: {Agree: Pending, Decline: Rejected, Stall: Stalled, Expire: Expired},
	Pending:     {Consent: Pending, Accept: Accepted, Reject: Rejected, Expire: Expired},
	Stalled:     {Revive: Latent, Expire: Expired},
}

// ErrMoved means that an opportunity is no longer where the caller saw it.
var ErrMoved = fault.New(fault.Conflict, "This introduction has changed. Reload it.")

// After returns the status that a move leads to, or ErrMoved.
func (s Status) After(move Move) (Status, error) {
	next, ok := moves[s][move]
	if !ok {
		return s, ErrMoved
	}
	return next, nil
}

// Open reports whether anything can still come of it.
func (s Status) Open() bool { return len(moves[s]) > 0 }

// live statuses take up one of each person's places under the cap.
func (s Status) live() bool { return s == Negotiating || s == Pending }

// The functions below check no permission: they are for services, which do.

// ByID returns those of the opportunities that exist.
func ByID(ctx context.Context, from store.Querier, ids []string) ([]Opportunity, error) {
	return decode(query.New(from).ListByID(ctx, store.List(ids)))
}

// Seeking returns the unexpired opportunities in which any of the people is the seeker.
func Seeking(ctx context.Context, from store.Querier, userIDs []string) ([]Opportunity, error) {
	return decode(query.New(from).ListSeeking(ctx, store.List(userIDs)))
}

// Providing returns the unexpired opportunities in which any of the people is the provider.
func Providing(ctx context.Context, from store.Querier, userIDs []string) ([]Opportunity, error) {
	return decode(query.New(from).ListProviding(ctx, store.List(userIDs)))
}

// Involving returns the unexpired opportunities in which a person is either of the two.
func Involving(ctx context.Context, from store.Querier, userID string) ([]Opportunity, error) {
	seeking, seekingErr := Seeking(ctx, from, []string{userID})
	providing, providingErr := Providing(ctx, from, []string{userID})
	return append(seeking, providing...), errors.Join(seekingErr, providingErr)
}

// Negotiated returns a network's unexpired opportunities that went to negotiation.
func Negotiated(ctx context.Context, from store.Querier, networkID string) ([]Opportunity, error) {
	return decode(query.New(from).ListInNetwork(ctx, networkID))
}

// PassedOver returns the latent opportunities of some members of a network.
func PassedOver(ctx context.Context, from store.Querier, networkID string, userIDs []string) ([]Opportunity, error) {
	return decode(query.New(from).ListLatentFor(ctx, query.ListLatentForParams{NetworkID: networkID, UserIds: store.List(userIDs)}))
}

func decode(rows []query.Opportunity, err error) ([]Opportunity, error) {
	if err != nil {
		return nil, fmt.Errorf("read opportunities: %w", err)
	}
	found := make([]Opportunity, len(rows))
	for i, row := range rows {
		found[i] = Opportunity{
			ID: row.ID, Network: row.NetworkID,
			Seeker: row.SeekerID, SeekerIntent: row.SeekerIntentID,
			Provider: row.ProviderID, ProviderIntent: row.ProviderIntentID,
			Relation: Relation(row.Relation), Score: row.Score, Draw: row.Draw,
			Status: Status(row.Status), Reason: row.Reason,
			Cause:    bus.Cause{ChainID: row.ChainID, EventID: row.EventID},
			AgreedAt: row.AgreedAt, SeekerConsent: row.SeekerConsentAt, ProviderConsent: row.ProviderConsentAt,
			CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt,
			Tier: row.Tier, Introducer: row.IntroducerID, Note: row.Note, ApprovedAt: row.ApprovedAt,
			queuedAt: row.QueuedAt, released: row.Released,
		}
	}
	return found, nil
}
