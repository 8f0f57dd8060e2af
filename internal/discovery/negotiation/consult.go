package negotiation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
)

const (
	consultLife = 24 * time.Hour
	goOn, stop  = "Go on", "Stop"
)

// The reasons to consult.
const (
	OpenPreference = "unresolved_owner_constraint"
	Disclosure     = "consequential_disclosure_permission"
	NoConvergence  = "repeated_non_convergence"
	Commitment     = "insufficient_commitment_authority"
)

// doubts words them. The wording is fixed, so that no question carries the other side's identity or text.
var doubts = map[string]string{
	OpenPreference: "It depends on a limit or a preference that you have not stated.",
	Disclosure:     "Going on may mean telling the other side something private about you.",
	NoConvergence:  "The two agents are not getting closer to agreeing.",
	Commitment:     "Going on may mean a commitment that it cannot make for you.",
}

// Doubt is an agent's wish to ask its person before it answers a turn.
type Doubt struct {
	Claimed
	Reason string `json:"reason"`
}

// OwnerWord is what a person said when consulted. Without an answer, their agent
// should disclose and promise nothing.
type OwnerWord struct {
	State    string   `json:"status" enum:"pending,answered,dismissed,lapsed"`
	Selected []string `json:"selectedOptions"`
	FreeText string   `json:"freeText,omitempty"`
}

// ownersWord returns nil unless that person was consulted on one of the turns.
func ownersWord(ctx context.Context, from store.Querier, turns []outsideTurn, personID string) (*OwnerWord, error) {
	for _, turn := range turns {
		if turn.PersonID == personID && turn.QuestionID != "" {
			asked, err := question.Get(ctx, from, turn.QuestionID)
			return &OwnerWord{asked.State, append([]string{}, asked.Selected...), asked.FreeText}, err
		}
	}
	return nil, nil
}

func (at *sitting) mayConsult() bool {
	_, asked := at.latest(func(turn outsideTurn) bool { return turn.QuestionID != "" })
	return !asked && len(at.Turns) > 0 && !at.last()
}

// consult gives up the claim and asks the person, who keeps the floor. It returns the question's id.
func (s *Service) consult(ctx context.Context, who access.Actor, in Doubt) (string, error) {
	at, turn, err := s.claimedTurn(ctx, who, in.Claimed)
	if err != nil {
		return "", err
	}
	if waiting(turn) && (!at.mayConsult() || doubts[in.Reason] == "") {
		return "", fault.New(fault.Invalid, "Each side may consult once, and not on the first or last turn. Respond instead.")
	}
	turn, _, err = s.settle(ctx, who, turn.TaskID, in, func(ctx context.Context, tx *store.Tx, turn *outsideTurn) (err error) {
		turn.State = consulting
		turn.QuestionID, err = s.Questions.Ask(ctx, tx, who, at.consultation(doubts[in.Reason]))
		return err
	})
	return turn.QuestionID, err
}

// askUser is consult for the built-in agent. Its turn waits like one that was parked.
func (s *Service) askUser(ctx context.Context, tx *store.Tx, held *heldTurn) error {
	at, why := held.position, doubts[held.move.Doubt]
	if held.move.Subject != "" {
		why = "It is unsure about " + held.move.Subject + ". " + why
	}
	id, err := s.Questions.Ask(ctx, tx, held.agent, at.consultation(why))
	if err != nil {
		return err
	}
	err = query.New(tx).Park(ctx, query.ParkParams{
		TaskID: held.claim.TaskID, NegotiationID: held.claim.Subject, Number: int64(len(at.Turns)), PersonID: held.agent.Person,
		NetworkID: at.Opportunity.Network, Now: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("keep a turn for its person: %w", err)
	}
	return save(ctx, tx, outsideTurn{TaskID: held.claim.TaskID, State: consulting, QuestionID: id})
}

func (p Position) consultation(why string) question.Question {
	own, _ := p.parties()
	return question.Question{
		Person: own.ID, Kind: question.Consult, SourceID: p.Opportunity.ID, Network: p.Opportunity.Network, Life: consultLife,
		Title: "Negotiation", Prompt: "Your agent is negotiating " + own.introduction() + ". " + why + " Should it go on?",
		Options: []question.Option{
			{Label: goOn, Description: "Your agent goes on, within any limits that you write here. It remembers your answer."},
			{Label: stop, Description: "The negotiation ends. The other side is not told why."},
		},
	}
}

// introduction names a negotiation to this party, by their own intent alone.
func (p party) introduction() string {
	if p.concerned.ID == "" {
		return "an introduction"
	}
	return fmt.Sprintf("an introduction about “%s”", intent.Summarise(p.concerned.Text))
}

// OnSettled resumes the negotiation that waited for a question, whatever became of it.
func (s *Service) OnSettled(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if question.Kind(event.Detail["kind"]) != question.Consult {
		return nil
	}
	if err := opportunity.Lock(ctx, tx); err != nil {
		return err
	}
	turns, err := query.New(tx).ListConsulting(ctx, event.Detail["user"])
	i := slices.IndexFunc(turns, func(turn outsideTurn) bool { return turn.QuestionID == event.Subject })
	if err != nil || i < 0 {
		return err
	}
	turn := turns[i]
	turn.State = consulted
	if err := save(ctx, tx, turn); err != nil {
		return err
	}
	asked, err := question.Get(ctx, tx, turn.QuestionID)
	if err != nil {
		return err
	}
	if err := s.Notebook.KeepAnswer(ctx, tx, asked, strings.Contains(asked.Prompt, doubts[Disclosure])); err != nil {
		return err
	}
	if row, err := query.New(tx).GetNegotiation(ctx, turn.NegotiationID); err != nil || row.Outcome != "" {
		return err
	}
	if !slices.Contains(asked.Selected, stop) {
		return s.openTurn(ctx, tx, turn.NegotiationID, dueTurn{Person: turn.PersonID}, int(turn.Number))
	}
	// A person's no is not left to an agent that might ignore it.
	id, err := s.tasks.Open(ctx, tx, access.System, kind, turn.NegotiationID, turn.PersonID)
	s.turns.Add(tx, dueTurn{Task: id, Person: turn.PersonID, Stop: true})
	return err
}

// LapseQuestions withdraws the questions of negotiations that have expired. Doing
// so on expiry would take the locks in the opposite order to an answer.
func (s *Service) LapseQuestions(ctx context.Context) error {
	ids, err := query.New(s.db.Read()).ListNeedlessQuestions(ctx)
	for _, id := range ids {
		err = errors.Join(err, s.db.Write(ctx, func(tx *store.Tx) error { return s.Questions.Lapse(ctx, tx, id) }))
	}
	return err
}
