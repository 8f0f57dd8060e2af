package opportunity

import (
	"parley/internal/core/bus"
	"parley/internal/core/fault"
)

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
