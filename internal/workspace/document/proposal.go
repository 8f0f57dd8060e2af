package document

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/document/internal/query"
	"parley/internal/workspace/room"
)

// State is how a proposal stands. The first two wait for a person.
type State string

const (
	StateOpen       State = "open"
	StateConflicted State = "conflicted"
	StateApproved   State = "approved"
	// StateMerged means that a change which resolves it was written in its place.
	StateMerged    State = "merged"
	StateRejected  State = "rejected"
	StateWithdrawn State = "withdrawn"
)

// Proposal is a change that waits, or waited, for a person who may write.
type Proposal struct {
	ID          string            `json:"proposalId"`
	State       State             `json:"state" enum:"open,conflicted,approved,merged,rejected,withdrawn"`
	Author      room.Participant  `json:"author"`
	Decider     *room.Participant `json:"decider,omitempty"`
	Change      Change            `json:"change"`
	Erased      bool              `json:"erased,omitempty" doc:"Its author has deleted their account"`
	Differences []Difference      `json:"differences" doc:"What it does to its base version, while it waits"`
	Conflicts   []Conflict        `json:"conflicts,omitempty" doc:"Why it cannot be approved as it is"`
	ChainID     string            `json:"chainId"`
	CreatedAt   time.Time         `json:"createdAt"`
	DecidedAt   *time.Time        `json:"decidedAt,omitempty"`
}

func (s *Service) propose(ctx context.Context, tx *store.Tx, who access.Actor, d Document, change storedChange, conflicts []Conflict) (Outcome, error) {
	outcome := Outcome{Status: Waiting, DocumentID: d.ID, Version: d.Version, ProposalID: store.NewID(), Conflicts: conflicts}
	state := StateOpen
	if len(conflicts) > 0 {
		outcome.Status, state = Conflicting, StateConflicted
	}
	if err := s.roomForProposal(ctx, tx, who, d); err != nil {
		return outcome, err
	}
	stored, _ := json.Marshal(change) // a plain struct
	salt := bus.NewSalt()
	detail := bus.Detail{"proposal": outcome.ProposalID, "state": string(state), "action": string(change.Action), bus.Digest: proposalText(salt, string(stored)).Digest()}
	if change.Action == EditSection || change.Action == MoveSection || change.Action == DeleteSection {
		detail["section"] = change.SectionID
	}
	cause, err := s.emit(ctx, tx, who, Proposed, d, detail)
	if err != nil {
		return outcome, err
	}
	outcome.ChainID, outcome.Cause = cause.ChainID, cause
	err = query.New(tx).InsertProposal(ctx, query.InsertProposalParams{
		ID: outcome.ProposalID, DocumentID: d.ID, State: string(state), AuthorID: who.ID, PersonID: store.Null(who.Person),
		ChainID: cause.ChainID, EventID: cause.EventID, CreatedAt: tx.Now, Salt: salt, Change: string(stored),
	})
	if err != nil {
		return outcome, fmt.Errorf("store a proposal: %w", err)
	}
	return outcome, nil
}

// roomForProposal leaves one person and their agents only a share of the places, so that they cannot shut others out.
func (s *Service) roomForProposal(ctx context.Context, tx *store.Tx, who access.Actor, d Document) error {
	waiting, err := query.New(tx).ListWaiting(ctx, d.ID)
	if err != nil {
		return fmt.Errorf("count proposals: %w", err)
	}
	own, share := 0, (s.Limits.Proposals+3)/4
	for _, other := range waiting {
		if cmp.Or(other.PersonID.String, other.AuthorID) == cmp.Or(who.Person, who.ID) {
			own++
		}
	}
	if len(waiting) >= s.Limits.Proposals || own >= share {
		return fault.New(fault.Throttled, "Your change was not stored: at most %d proposals can wait on a document, and %d from one author. Have some approved or rejected first.", s.Limits.Proposals, share)
	}
	return nil
}

// Decision is a person's answer to a proposal.
type Decision struct {
	DocumentID string `json:"documentId" maxLength:"100"`
	ProposalID string `json:"proposalId" maxLength:"100"`
	Approve    bool   `json:"approve" doc:"False rejects it, or withdraws one of your own"`
}

// Review is Decide in a transaction of its own. A conflict comes as an error too.
func (s *Service) Review(ctx context.Context, who access.Actor, decision Decision) (Outcome, error) {
	return s.settled(ctx, func(tx *store.Tx) (Outcome, error) { return s.Decide(ctx, tx, who, decision) })
}

// Decide approves or rejects a proposal, in the proposal's chain. One whose text has changed since stays, as conflicted.
func (s *Service) Decide(ctx context.Context, tx *store.Tx, who access.Actor, decision Decision) (none Outcome, err error) {
	d, err := hold(ctx, tx, who, decision.DocumentID, acl.Read)
	if err != nil {
		return none, err
	}
	row, err := waitingProposal(ctx, tx, d, decision.ProposalID)
	if err != nil {
		return none, err
	}
	rights, err := rightsOf(ctx, tx, who, d)
	if err != nil {
		return none, err
	}
	outcome := Outcome{Status: Unchanged, DocumentID: d.ID, Version: d.Version, ProposalID: row.ID, ChainID: row.ChainID}
	switch {
	case !decision.Approve && wrote(who, row) && (row.AuthorID == who.ID || !rights.Review):
		_, err := s.conclude(ctx, tx, who, d, row, StateWithdrawn)
		return outcome, err
	case !rights.Review:
		return none, fault.New(fault.Forbidden, "Only a person who may write in this document can decide on a proposal.")
	case !decision.Approve:
		_, err := s.conclude(ctx, tx, who, d, row, StateRejected)
		return outcome, err
	}

	change := decodeChange(row.Change).Change
	tried, err := s.try(ctx, tx, d, change)
	if err != nil {
		return none, err
	}
	if len(tried.conflicts) > 0 {
		outcome.Status, outcome.Conflicts = Conflicting, tried.conflicts
		return outcome, nil
	}
	if ctx, err = s.conclude(ctx, tx, who, d, row, StateApproved); err != nil {
		return none, err
	}
	author := access.Actor{ID: row.AuthorID, Person: row.PersonID.String}
	return s.commit(ctx, tx, d, tried.current, tried.next, stamp{change.Action, author, who.ID, row.ID})
}

// wrote reports whether a proposal is who's own, or that of who's agent.
func wrote(who access.Actor, row query.DocumentProposal) bool {
	return row.AuthorID == who.ID || who.Kind == access.KindPerson && row.PersonID.String == who.ID
}

func waitingProposal(ctx context.Context, tx *store.Tx, d Document, id string) (query.DocumentProposal, error) {
	row, err := query.New(tx).GetProposal(ctx, query.GetProposalParams{DocumentID: d.ID, ID: id})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return row, fault.New(fault.NotFound, "This document has no such proposal.")
	case err != nil:
		return row, fmt.Errorf("read a proposal: %w", err)
	case row.DecidedAt != 0:
		return row, fault.New(fault.Conflict, "That proposal is already %s.", row.State)
	}
	return row, nil
}

// resolve marks a proposal as merged. An agent can do so only with its own.
func (s *Service) resolve(ctx context.Context, tx *store.Tx, who access.Actor, d Document, id string) (context.Context, error) {
	row, err := waitingProposal(ctx, tx, d, id)
	if err != nil {
		return ctx, err
	} else if automated(who) && !wrote(who, row) {
		return ctx, ErrNeedsPerson
	}
	return s.conclude(ctx, tx, who, d, row, StateMerged)
}

// conclude records a decision, and returns a context that follows from it.
func (s *Service) conclude(ctx context.Context, tx *store.Tx, who access.Actor, d Document, row query.DocumentProposal, state State) (context.Context, error) {
	err := query.New(tx).SetProposalState(ctx, query.SetProposalStateParams{ID: row.ID, State: string(state), DeciderID: who.ID, DecidedAt: tx.Now})
	if err != nil {
		return ctx, fmt.Errorf("decide on a proposal: %w", err)
	}
	kind := Rejected
	if state == StateApproved || state == StateMerged {
		kind = Approved
	}
	ctx = bus.Because(ctx, bus.Cause{ChainID: row.ChainID, EventID: row.EventID})
	cause, err := s.emit(ctx, tx, who, kind, d, bus.Detail{"proposal": row.ID, "state": string(state), "author": row.AuthorID})
	return bus.Because(ctx, cause), err
}

// Proposals returns those that wait on a document, newest first, and then, if asked, the latest settled ones.
func (s *Service) Proposals(ctx context.Context, who access.Actor, id string, settled bool) ([]Proposal, error) {
	const mostSettled = 100
	from := s.DB.Read()
	if _, err := Get(ctx, from, who, id, acl.Read); err != nil {
		return nil, err
	}
	rows, err := query.New(from).ListProposals(ctx, query.ListProposalsParams{DocumentID: id, Settled: settled, Most: int32(s.Limits.Proposals + mostSettled)})
	if err != nil {
		return nil, fmt.Errorf("read proposals: %w", err)
	}
	d, err := Find(ctx, from, id) // after them, so that it is as new as their bases
	if err != nil {
		return nil, err
	}
	var people []string
	for _, row := range rows {
		people = append(people, row.AuthorID, row.DeciderID)
	}
	names, err := s.Rooms.Names(ctx, from, people...)
	if err != nil {
		return nil, err
	}
	proposals, versions := make([]Proposal, len(rows)), shelfOf(from, id)
	for i, row := range rows {
		proposals[i] = Proposal{
			ID: row.ID, State: State(row.State), Author: names[row.AuthorID], Decider: optional(names, row.DeciderID), Change: decodeChange(row.Change).Change,
			Erased: row.Change == "", Differences: []Difference{}, ChainID: row.ChainID, CreatedAt: store.Time(row.CreatedAt), DecidedAt: store.OptionalTime(row.DecidedAt),
		}
		if row.DecidedAt == 0 {
			if err := proposals[i].weigh(ctx, versions, d); err != nil {
				return nil, err
			}
		}
	}
	return proposals, nil
}

// weigh sets what approving the proposal would do now.
func (p *Proposal) weigh(ctx context.Context, versions shelf, d Document) error {
	tried, err := p.Change.try(ctx, versions, d.Version)
	if err != nil {
		return err
	}
	p.Differences, p.Conflicts, p.State = differences(tried.base, tried.wanted), tried.conflicts, StateOpen
	if len(p.Conflicts) > 0 {
		p.State = StateConflicted
	}
	if p.Change.Action == Replace {
		p.Change.Markdown = new(tried.wanted.markdown())
	}
	return nil
}

func optional(names map[string]room.Participant, id string) *room.Participant {
	if id == "" {
		return nil
	}
	return new(names[id])
}
