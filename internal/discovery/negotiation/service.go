package negotiation

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
)

const (
	kind  = "negotiation"
	lease = 10 * time.Minute
	// screenedOut is the outcome of withdrawing before anything was sent.
	screenedOut = "screened_out"
)

// Service runs negotiations. Each is a conversation, and each turn a task.
type Service struct {
	// Agents may be nil, and then the built-in agent plays every turn, from the
	// two people's words alone, and the next five are not used.
	Agents    Agents
	Cards     CardWriter
	Terms     TermsReader
	Questions *question.Service
	Bus       *bus.Bus
	Notebook  *notebook.Service
	// Agent is the built-in one. AtATime is set if it waits on another server, to the most turns that it can play in one job.
	Agent   Negotiator
	AtATime int

	db            *store.DB
	tasks         *task.Service
	conversations *conversation.Service
	opportunities *opportunity.Service
	turns         *jobs.Kind[dueTurn]
	rewrites      *jobs.Kind[string]
}

// dueTurn is a task that waits for the built-in agent.
type dueTurn struct {
	Task   string `json:"task"`
	Person string `json:"person"`
	// Seeker, if known, keeps together the turns that can share a call.
	Seeker string `json:"seeker,omitempty"`
	// Stop means that the person was consulted, and said no.
	Stop bool `json:"stop,omitempty"`
}

// New returns a Service. Set its fields while wiring, then call Register.
func New(db *store.DB, tasks *task.Service, conversations *conversation.Service, opportunities *opportunity.Service, agent Negotiator) *Service {
	return &Service{db: db, tasks: tasks, conversations: conversations, opportunities: opportunities, Agent: agent}
}

// Register adds the jobs, whatever the agent: a run with another may have left some.
func (s *Service) Register(queue *jobs.Queue) {
	turns := jobs.Spec{Name: "negotiate", Lane: "discovery", Priority: 1, Batch: 2048}
	if s.AtATime > 0 {
		turns.Lane, turns.Workers, turns.Priority = jobs.Outside, jobs.OutsideWorkers, 2
	}
	s.turns = jobs.Register(queue, turns, s.play)
	cards := jobs.Spec{Name: "card", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 4, Batch: 1}
	s.rewrites = jobs.Register(queue, cards, func(ctx context.Context, ids []string) error { return s.rewrite(ctx, ids[0]) })
}

// OnBegun opens the negotiation of an opportunity, and its first turn.
func (s *Service) OnBegun(ctx context.Context, tx *store.Tx, event bus.Event) error {
	seeker, provider := event.Detail["seeker"], event.Detail["provider"]
	id, err := s.conversations.Open(ctx, tx, access.System, kind, access.AgentOf(seeker), access.AgentOf(provider))
	if err != nil {
		return err
	}
	err = query.New(tx).InsertNegotiation(ctx, query.InsertNegotiationParams{ID: id, OpportunityID: event.Subject, CreatedAt: tx.Now})
	if err != nil {
		return fmt.Errorf("open negotiation: %w", err)
	}
	return s.openTurn(ctx, tx, id, dueTurn{Person: seeker, Seeker: seeker}, 0)
}

// OnExpired ends the negotiation of an opportunity that has expired.
func (s *Service) OnExpired(ctx context.Context, tx *store.Tx, event bus.Event) error {
	ended, err := query.New(tx).Abandon(ctx, query.AbandonParams{OpportunityID: event.Subject, Now: tx.Now})
	if err != nil || len(ended) == 0 {
		return err
	}
	return s.cancelTurns(ctx, tx, ended)
}

// OnDeleting erases the negotiations in which a person had a seat.
func (s *Service) OnDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := opportunity.Lock(ctx, tx); err != nil {
		return err
	}
	erased, err := query.New(tx).DeleteSeatedBy(ctx, access.AgentOf(event.Subject).ID)
	if err != nil {
		return fmt.Errorf("delete negotiations: %w", err)
	}
	return task.ForgetAbout(ctx, tx, erased)
}

// openTurn gives a person the floor, after so many turns.
func (s *Service) openTurn(ctx context.Context, tx *store.Tx, negotiationID string, due dueTurn, played int) (err error) {
	if due.Task, err = s.tasks.Open(ctx, tx, access.System, kind, negotiationID, due.Person); err != nil {
		return err
	}
	turn := outsideTurn{TaskID: due.Task, NegotiationID: negotiationID, PersonID: due.Person, Number: int64(played)}
	if parked, err := s.park(ctx, tx, turn); parked || err != nil {
		return err
	}
	s.turns.Add(tx, due)
	return nil
}

// outcomeOf returns how a move ends a negotiation, or "" if it goes on.
func (p Position) outcomeOf(action Action) (outcome string, ending opportunity.Move) {
	ending, over := endings[action]
	switch {
	case action == Withdraw && len(p.Turns) == 0:
		return screenedOut, ending
	case !over && (action == "" || p.last()):
		ending = opportunity.Stall
	}
	return string(ending), ending
}

// record sends a move, then opens the next turn or settles the opportunity.
func (s *Service) record(ctx context.Context, tx *store.Tx, who access.Actor, id string, at Position, move Move) error {
	outcome, ending := at.outcomeOf(move.Action)
	if move.Action != "" && outcome != screenedOut {
		// The seat is the member of the conversation, whichever agent fills it.
		seat := access.AgentOf(who.Person)
		if err := s.conversations.Post(ctx, tx, seat, id, Turn{at.Seat, move.Action, move.Message, who.ID != seat.ID}.parts()...); err != nil {
			return err
		}
	}
	switch {
	case outcome == "":
		_, next := at.parties()
		return s.openTurn(ctx, tx, id, dueTurn{Person: next.ID, Seeker: at.Opportunity.Seeker}, len(at.Turns)+1)
	case move.Action != "" && ending == opportunity.Stall:
		move.Reason = fmt.Sprintf("The agents did not agree in %d turns.", MaxTurns)
	}
	finish := query.FinishParams{ID: id, Outcome: outcome, EndedBy: string(at.Seat), Reasoning: move.Reasoning, Now: tx.Now}
	if err := query.New(tx).Finish(ctx, finish); err != nil {
		return fmt.Errorf("finish negotiation: %w", err)
	}
	if err := s.opportunities.Apply(ctx, tx, who, at.Opportunity, ending, move.Reason); err != nil || s.Agents == nil {
		return err
	}
	var err error
	if ending == opportunity.Stall {
		err = s.followUp(ctx, tx, at)
	} else if move.Interim {
		err = rewriteLater(ctx, tx, at.Opportunity.ID)
	}
	if err != nil || len(at.Turns) == 0 {
		return err
	}
	return s.reflectLater(ctx, tx, id, at.Opportunity)
}
