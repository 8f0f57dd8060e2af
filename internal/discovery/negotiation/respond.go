package negotiation

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/discovery/negotiation/internal/query"
)

var errNotHeld = fault.New(fault.Conflict, "This turn is not yours to answer: it is unclaimed, held by another agent, or over. Pick up again.")

// TermsReader reads what an outside agent has written.
type TermsReader interface {
	// Objects reports whether the last turn brings new terms, to which the seat's person would say no.
	Objects(ctx context.Context, at Position) (bool, error)
}

// Reply is an outside agent's move. Only its action and message reach the other side.
type Reply struct {
	Action         string `json:"action" minLength:"1" maxLength:"40" doc:"One of the turn's allowedActions"`
	Message        string `json:"message,omitempty" maxLength:"4000" doc:"Read by the other side"`
	Reasoning      string `json:"reasoning,omitempty" maxLength:"8000" doc:"Shown to your own side only"`
	SuggestedRoles *Roles `json:"suggestedRoles,omitempty"`
}

// Response is a Reply to a turn that was picked up.
type Response struct {
	Claimed
	Reply
	// Closed means that Action is a verb of the closed mode, and comes with RoleAlignment alone.
	Closed        bool   `json:"closed,omitempty"`
	RoleAlignment string `json:"roleAlignment,omitempty"`
}

// Receipt is the same each time that the same reply is sent.
type Receipt struct {
	ReceiptID       string `json:"receiptId"`
	NegotiationID   string `json:"negotiationId"`
	Action          Action `json:"action"`
	TurnNumber      int    `json:"turnNumber"`
	Outcome         string `json:"outcome,omitempty"`
	WaitingForAgent bool   `json:"waitingForAgent"`
}

// directReceipt is the tool's Receipt. The other side plays later, so its
// response is there only when the call is repeated.
type directReceipt struct {
	Receipt
	Response *TurnView `json:"counterpartyResponse,omitempty"`
}

// claimedTurn returns a turn, and its negotiation as it stood then.
func (s *Service) claimedTurn(ctx context.Context, who access.Actor, named Claimed) (*sitting, outsideTurn, error) {
	at, err := s.sit(ctx, who, named.NegotiationID)
	if err != nil {
		return nil, outsideTurn{}, err
	}
	turn, ok := at.latest(func(turn outsideTurn) bool { return turn.TaskID == named.TaskID })
	if !ok || turn.State == missed {
		return nil, turn, errNotHeld
	}
	at.rewind(turn)
	return at, turn, nil
}

// respond plays a turn.
func (s *Service) respond(ctx context.Context, who access.Actor, in Response) (Receipt, error) {
	at, turn, err := s.claimedTurn(ctx, who, in.Claimed)
	if err != nil {
		return Receipt{}, err
	}
	move, roles, err := at.read(in)
	if err != nil && !waiting(turn) { // it cannot be the reply that was taken
		return Receipt{}, errNotHeld
	} else if err != nil {
		return Receipt{}, err
	}
	if tells, err := s.tellsMemory(ctx, who, at, move.Message); err != nil {
		return Receipt{}, err
	} else if tells {
		move.Message = plainly[move.Action]
	}
	if turn.State == answered { // a repeat, of what may have been taken as a counter
		if all := turnsOf(at.messages); len(at.Turns) < len(all) {
			move.Action = all[len(at.Turns)].Action
		}
	} else if move.Action == Accept && waiting(turn) {
		if move, err = s.weighAccept(ctx, at, move); err != nil {
			return Receipt{}, err
		}
	}
	_, receipt, err := s.settle(ctx, who, turn.TaskID, in, func(ctx context.Context, tx *store.Tx, turn *outsideTurn) error {
		turn.State, turn.Reasoning, turn.OwnRole, turn.OtherRole = answered, in.Reasoning, roles.OwnUser, roles.OtherUser
		played := &heldTurn{position: &at.Position, move: move}
		if err := withhold(ctx, tx, played); err != nil {
			return err
		}
		return s.record(ctx, tx, who, at.ID, at.Position, played.move)
	})
	outcome, _ := at.outcomeOf(move.Action)
	return Receipt{receipt.ID, at.ID, move.Action, len(at.Turns), outcome, outcome == ""}, err
}

// weighAccept gives an outside agent's accept its card. One whose terms break the
// other person's limits agrees to nothing, so it goes to their agent as a counter.
func (s *Service) weighAccept(ctx context.Context, at *sitting, move Move) (Move, error) {
	theirs := at.Position
	theirs.Seat, theirs.Turns = Initiator, append(slices.Clone(at.Turns), Turn{at.Seat, move.Action, move.Message, true})
	if err := s.brief(ctx, []*heldTurn{{claim: task.Claim{Subject: at.ID}, position: &theirs}}); err != nil {
		return move, err
	}
	if objects, err := s.Terms.Objects(ctx, theirs); err != nil || objects {
		move.Action = Counter
		return move, err
	}
	cards, err := s.Cards.Cards(ctx, []Position{at.Position})
	if err == nil {
		move.Reason, move.Interim = cards[0].Text, cards[0].Interim
	}
	return move, err
}

// read turns a response into the move that the other side gets.
func (at *sitting) read(in Response) (move Move, roles Roles, err error) {
	if move.Action, err = at.meaning(in.Action, in.Closed); err != nil {
		return move, roles, err
	}
	move.Message, move.Reason = cmp.Or(in.Message, plainly[move.Action]), "One of the two people's own agents said no."
	if own, _ := at.parties(); own.concerned.Incognito { // the agent was shown it, and might repeat it
		move.Message = plainly[move.Action]
	}
	if !in.Closed {
		return move, *cmp.Or(in.SuggestedRoles, &Roles{}), nil
	}
	roles, aligned := alignments[in.RoleAlignment]
	if !aligned || in.Reply != (Reply{Action: in.Action}) {
		return move, roles, fault.New(fault.Invalid, "In the closed mode, send only action and roleAlignment: peers, owner_leads or counterparty_leads.")
	}
	if in.Action == "request_time" && move.Action == Counter {
		move.Message = moreTime
	}
	return move, roles, nil
}

// settle answers a turn's task and runs effect, once. The same answer again has
// no effect, and gets the same receipt.
func (s *Service) settle(ctx context.Context, who access.Actor, taskID string, answer any,
	effect func(context.Context, *store.Tx, *outsideTurn) error,
) (turn outsideTurn, receipt task.Receipt, err error) {
	encoded, err := json.Marshal(answer)
	if err != nil {
		return turn, receipt, err
	}
	digest := store.HashSecret(string(encoded))
	err = s.locked(ctx, func(tx *store.Tx) (err error) {
		if turn, err = query.New(tx).GetTurn(ctx, taskID); errors.Is(err, sql.ErrNoRows) {
			return errMissing
		} else if err != nil {
			return fmt.Errorf("read turn: %w", err)
		}
		claim, err := s.claimFor(ctx, tx, who, turn)
		if err != nil {
			return err
		}
		if receipt, err = s.tasks.Answer(ctx, tx, who, claim, digest); err != nil || receipt.Replayed {
			return err
		}
		turn.AgentID, turn.Generation = who.ID, claim.Generation
		if err := effect(bus.Because(ctx, receipt.Cause), tx, &turn); err != nil {
			return err
		}
		return save(ctx, tx, turn)
	})
	if fault.Is(err, fault.Conflict) {
		err = errNotHeld
	}
	return turn, receipt, err
}

// claimFor returns the claim under which who answers a turn, or answered it.
func (s *Service) claimFor(ctx context.Context, tx *store.Tx, who access.Actor, turn outsideTurn) (task.Claim, error) {
	switch {
	case turn.State == missed || waiting(turn) && turn.Deadline <= tx.Now:
		return task.Claim{}, errNotHeld
	case !waiting(turn):
		return task.Claim{TaskID: turn.TaskID, Generation: turn.Generation}, nil
	case who.Kind == access.KindPerson: // their word goes before their agent's
		return s.tasks.TakeOver(ctx, tx, who, turn.TaskID, claimedLife)
	}
	if can, err := s.Agents.CanAct(ctx, tx, tx.Now, who.ID); err != nil {
		return task.Claim{}, err
	} else if !can {
		return task.Claim{}, fault.New(fault.Forbidden, "This agent's owner has selected another to take their turns.")
	}
	return s.tasks.Claim(ctx, tx, who, turn.TaskID, claimedLife)
}

// directReply is a Reply with no pickup before it.
type directReply struct {
	NegotiationID string `json:"negotiationId" minLength:"1" maxLength:"100"`
	TurnNumber    *int64 `json:"turnNumber,omitempty" minimum:"0" maximum:"5" doc:"The turn that you mean, from 0, so that a retry cannot answer the next one"`
	Reply
}

func (s *Service) respondDirectly(ctx context.Context, who access.Actor, in directReply) (out directReceipt, err error) {
	at, err := s.sit(ctx, who, in.NegotiationID)
	if err != nil {
		return out, err
	}
	turn, _ := at.latest(func(turn outsideTurn) bool { return in.TurnNumber == nil || turn.Number == *in.TurnNumber })
	if out.Receipt, err = s.respond(ctx, who, Response{Claimed: Claimed{at.ID, turn.TaskID}, Reply: in.Reply}); err != nil {
		return out, err
	}
	if next := out.TurnNumber + 1; next < len(at.Turns) {
		out.Response, out.WaitingForAgent = &at.view().Turns[next], false
	}
	return out, nil
}
