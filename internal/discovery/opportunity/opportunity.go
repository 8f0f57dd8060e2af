// Package opportunity holds the pairs of people who may suit each other, and
// decides which of them go to negotiation so that nobody is flooded.
package opportunity

import (
	"parley/internal/core/bus"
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

// The methods below take one of the two people.

// Other returns the second person.
func (o Opportunity) Other(userID string) string {
	if userID == o.Seeker {
		return o.Provider
	}
	return o.Seeker
}

func (o Opportunity) consentOf(userID string) int64 {
	if userID == o.Seeker {
		return o.SeekerConsent
	}
	return o.ProviderConsent
}

// IntentOf is empty for a provider whose bio was the evidence.
func (o Opportunity) IntentOf(userID string) string {
	if userID == o.Seeker {
		return o.SeekerIntent
	}
	return o.ProviderIntent
}

// Awaits reports whether it lacks their yes, whether or not they may see it yet.
func (o Opportunity) Awaits(userID string) bool {
	return o.Status == Pending && o.consentOf(userID) == 0
}
