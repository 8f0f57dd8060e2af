package skill

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill/internal/query"
	"parley/internal/core/store"
	"parley/internal/core/task"
)

// The events of an approval. Their detail names the user and the skill, and once settled the state.
const (
	ApprovalAsked   bus.Type = "approval.asked"
	ApprovalSettled bus.Type = "approval.settled"
)

const (
	approvalLife = 7 * 24 * time.Hour
	proofLife    = 10 * time.Minute
	// mostPending keeps an agent from burying its owner.
	mostPending = 50

	// A pending approval whose time has run out reads as lapsed too.
	approved, denied, lapsed = "approved", "denied", "lapsed"
)

// Approval is an agent's call that waits for its owner.
type Approval struct {
	ID        string         `json:"id"`
	AgentID   string         `json:"agentId"`
	AgentName string         `json:"agentName"`
	Sentence  string         `json:"sentence" doc:"What a yes would do, in Parley's words. Plain text."`
	Skill     string         `json:"skill"`
	Arguments map[string]any `json:"arguments"`
	// Suggestion means that a yes runs it as the owner.
	Suggestion bool      `json:"suggestion"`
	State      string    `json:"state" enum:"pending,approved,denied,lapsed"`
	CreatedAt  time.Time `json:"createdAt"`
	ExpiresAt  time.Time `json:"expiresAt"`
}

var errSettled = fault.New(fault.Conflict, "This approval has been used, denied or has run out.")

// ask stores a call for the owner, and returns the refusal that tells the agent so.
func (g *Gate) ask(ctx context.Context, who access.Actor, s *Skill, in any, suggestion bool, suggest func(context.Context, *store.Tx) error) error {
	arguments, err := json.Marshal(in)
	if err != nil {
		return err
	}
	var asked query.Approval
	err = g.DB.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "approvals "+who.Person); err != nil {
			return err
		}
		pending, err := query.New(tx).ListPending(ctx, query.ListPendingParams{PersonID: who.Person, Now: tx.Now})
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(a query.Approval) bool { return a.AgentID != who.ID })
		if i := slices.IndexFunc(pending, func(a query.Approval) bool { return a.Skill == s.Name && a.Arguments == string(arguments) }); i >= 0 {
			asked = pending[i]
			return nil
		}
		if len(pending) >= mostPending {
			return fault.New(fault.Throttled, "This agent already has %d calls waiting for its owner.", mostPending)
		}
		asked.ExpiresAt = tx.Now + approvalLife.Milliseconds()
		if asked.ID, err = g.Tasks.Open(ctx, tx, who, "approval", who.ID, who.Person); err != nil {
			return err
		}
		err = query.New(tx).InsertApproval(ctx, query.InsertApprovalParams{
			ID: asked.ID, PersonID: who.Person, AgentID: who.ID, Skill: s.Name, Arguments: string(arguments),
			Suggestion: suggestion, ExpiresAt: asked.ExpiresAt, CreatedAt: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("store approval: %w", err)
		}
		cause, err := g.Bus.Emit(ctx, tx, who, ApprovalAsked, asked.ID, bus.Detail{"user": who.Person, "skill": s.Name})
		if err != nil || !suggestion || suggest == nil {
			return err
		}
		return suggest(bus.Because(ctx, cause), tx)
	})
	if err != nil {
		return err
	}
	const reason = "Only the owner can decide this. It now waits in their approvals, and runs when they say yes."
	approval := map[string]any{"code": "owner_approval_required", "reason": reason, "interactionId": asked.ID, "expiresAt": store.Time(asked.ExpiresAt)}
	maps.Copy(approval, s.describe(in))
	return &fault.Error{Code: fault.Forbidden, Message: reason, Extra: map[string]any{"approval": approval}}
}

// Approvals returns a person's approvals: those that wait, or all.
func (g *Gate) Approvals(ctx context.Context, who access.Actor, all bool) (approvals []Approval, err error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	var rows []query.Approval
	if queries := query.New(g.DB.Read()); all {
		rows, err = queries.ListAll(ctx, who.Person)
	} else {
		rows, err = queries.ListPending(ctx, query.ListPendingParams{PersonID: who.Person, Now: g.DB.Now()})
	}
	approvals = make([]Approval, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		approvals[i], err = g.show(ctx, who, rows[i])
	}
	return approvals, err
}

// Approval returns one of a person's approvals, in whatever state.
func (g *Gate) Approval(ctx context.Context, who access.Actor, id string) (Approval, error) {
	row, err := g.own(ctx, who, id)
	if err != nil {
		return Approval{}, err
	}
	return g.show(ctx, who, row)
}

func (g *Gate) show(ctx context.Context, owner access.Actor, row query.Approval) (a Approval, err error) {
	a = Approval{
		ID: row.ID, AgentID: row.AgentID, Skill: row.Skill, Suggestion: row.Suggestion, State: row.State,
		CreatedAt: store.Time(row.CreatedAt), ExpiresAt: store.Time(row.ExpiresAt),
	}
	if a.State == "pending" && row.ExpiresAt <= g.DB.Now() {
		a.State = lapsed
	}
	if err := json.Unmarshal([]byte(row.Arguments), &a.Arguments); err != nil {
		return a, err
	}
	if a.AgentName, err = g.namers["agentId"](ctx, owner, a.AgentID); err != nil {
		return a, err
	}
	a.Sentence, err = g.sentence(ctx, owner, a.Skill, a.Arguments)
	return a, err
}

// own returns an approval to its person, and to nobody else.
func (g *Gate) own(ctx context.Context, who access.Actor, id string) (query.Approval, error) {
	if err := access.Human.Check(who); err != nil {
		return query.Approval{}, err
	}
	row, err := query.New(g.DB.Read()).GetApproval(ctx, query.GetApprovalParams{ID: id, PersonID: who.Person})
	if errors.Is(err, sql.ErrNoRows) {
		return row, fault.New(fault.NotFound, "There is no such approval.")
	}
	return row, err
}

// waiting is own, for an approval that is pending.
func (g *Gate) waiting(ctx context.Context, who access.Actor, id string) (query.Approval, error) {
	row, err := g.own(ctx, who, id)
	if err == nil && (row.State != "pending" || row.ExpiresAt <= g.DB.Now()) {
		return row, errSettled
	}
	return row, err
}

// Approve runs the call, on the arguments that were stored with it.
func (g *Gate) Approve(ctx context.Context, who access.Actor, id string) (any, error) {
	row, err := g.waiting(ctx, who, id)
	if err != nil {
		return nil, err
	}
	s, err := g.Find(ctx, who, row.Skill)
	if err != nil {
		return nil, err
	}
	in, err := s.decode([]byte(row.Arguments))
	if err != nil {
		return nil, err
	}
	// The agent may have lost its rights, or its scope narrowed, since it asked.
	actor, err := g.Agent(ctx, row.AgentID)
	if err != nil {
		return nil, err
	}
	if err := g.Permits(ctx, actor, s.Definition); err != nil {
		return nil, err
	}
	if row.Suggestion {
		actor = access.Actor{ID: who.ID, Kind: who.Kind, Person: who.Person, Via: who.Via, Network: actor.Network}
	}
	return g.runApproved(ctx, actor, s, in, row)
}

// runApproved uses the approval up in the transaction of the work itself, so
// that a crash leaves both undone, and of two attempts one fails whole.
func (g *Gate) runApproved(ctx context.Context, who access.Actor, s *Skill, in any, approval query.Approval) (any, error) {
	who.Approved = true
	asked, err := task.CauseOf(ctx, g.DB.Read(), approval.ID)
	if err != nil {
		return nil, err
	}
	used := false
	out, err := g.run(bus.Because(ctx, asked), who, s, in, func(ctx context.Context, tx *store.Tx) error {
		tx.AfterCommit(func() { used = true })
		return g.settle(ctx, tx, approval, approved)
	})
	if used && g.Ran != nil {
		g.Ran(ctx, Ran{approval.ID, approval.Suggestion, out, err})
	}
	return out, err
}

func (g *Gate) settle(ctx context.Context, tx *store.Tx, approval query.Approval, state string) error {
	changed, err := query.New(tx).Settle(ctx, query.SettleParams{ID: approval.ID, State: state, Now: tx.Now})
	if err != nil {
		return fmt.Errorf("settle approval: %w", err)
	}
	if changed == 0 {
		return errSettled
	}
	owner := access.Person(approval.PersonID)
	claim, err := g.Tasks.Claim(ctx, tx, owner, approval.ID, time.Minute)
	if err != nil {
		return err
	}
	receipt, err := g.Tasks.Answer(ctx, tx, owner, claim, state)
	if err != nil {
		return err
	}
	return emitSettled(bus.Because(ctx, receipt.Cause), tx, g.Bus, owner, approval, state)
}

func emitSettled(ctx context.Context, tx *store.Tx, events *bus.Bus, who access.Actor, approval query.Approval, state string) error {
	_, err := events.Emit(ctx, tx, who, ApprovalSettled, approval.ID, bus.Detail{"user": approval.PersonID, "skill": approval.Skill, "state": state})
	return err
}

// Deny refuses the call for good.
func (g *Gate) Deny(ctx context.Context, who access.Actor, id string) error {
	row, err := g.waiting(ctx, who, id)
	if err != nil {
		return err
	}
	return store.Retry(func() error {
		return g.DB.Write(ctx, func(tx *store.Tx) error { return g.settle(ctx, tx, row, denied) })
	})
}

// Prove approves a call without running it. With the proof, the agent can make
// that same call itself, once and soon. The owner names one of its arguments, to
// show that they know what they approve.
func (g *Gate) Prove(ctx context.Context, who access.Actor, id, argument, value string) (proof string, expires time.Time, err error) {
	row, err := g.waiting(ctx, who, id)
	if err != nil {
		return "", expires, err
	}
	var arguments map[string]any
	if json.Unmarshal([]byte(row.Arguments), &arguments) != nil || arguments[argument] != value {
		return "", expires, fault.New(fault.Conflict, "That approval is about something else.")
	}
	proof, hash := store.NewSecret("parley_proof_")
	err = g.DB.Write(ctx, func(tx *store.Tx) error {
		expires = store.Time(tx.Now).Add(proofLife)
		changed, err := query.New(tx).SetProof(ctx, query.SetProofParams{ID: id, ProofHash: hash, ProofExpiresAt: expires.UnixMilli()})
		if err == nil && changed == 0 {
			return errSettled
		}
		return err
	})
	return proof, expires, err
}

func (g *Gate) runWithProof(ctx context.Context, who access.Actor, s *Skill, in any, proof string) (any, error) {
	arguments, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	now, hash := g.DB.Now(), store.HashSecret(proof)
	pending, err := query.New(g.DB.Read()).ListPending(ctx, query.ListPendingParams{PersonID: who.Person, Now: now})
	if err != nil {
		return nil, err
	}
	for _, a := range pending {
		if a.ProofHash == hash && a.ProofExpiresAt > now && a.AgentID == who.ID && a.Skill == s.Name && a.Arguments == string(arguments) {
			return g.runApproved(ctx, who, s, in, a)
		}
	}
	return nil, fault.New(fault.Forbidden, "That proof is used up, too old, or not for this agent and these arguments.")
}
