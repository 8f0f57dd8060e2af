package negotiation

import (
	"cmp"
	"time"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
)

// View is a negotiation as one of its two people may see it.
type View struct {
	ID              string  `json:"id"`
	Status          string  `json:"status" enum:"active,waiting_for_agent,input_required,completed"`
	Role            string  `json:"role" enum:"source,candidate"`
	Seat            Seat    `json:"seat"`
	ProtocolVersion string  `json:"protocolVersion"`
	CounterpartyID  string  `json:"counterpartyId"`
	Counterparty    Someone `json:"counterparty"`
	// About is the reader's own intent, if one is concerned.
	About          string     `json:"about,omitempty"`
	IsUsersTurn    bool       `json:"isUsersTurn"`
	AllowedActions []string   `json:"allowedActions"`
	TurnCount      int        `json:"turnCount"`
	LatestAction   Action     `json:"latestAction,omitempty"`
	LatestMessage  string     `json:"latestMessagePreview,omitempty"`
	Turns          []TurnView `json:"turns,omitzero"`
	Outcome        *Outcome   `json:"outcome,omitempty"`
	Context        *Context   `json:"context,omitempty"`
	OwnerAnswer    *OwnerWord `json:"ownerAnswer,omitempty"`
	// Memory is there while the turn waits for the reader's own agent.
	Memory    []Remembered `json:"negotiatorMemory,omitempty"`
	CreatedAt time.Time    `json:"createdAt"`
}

// TurnView has Tier, Reasoning and SuggestedRoles only on the reader's own turns.
type TurnView struct {
	TurnNumber     int       `json:"turnNumber"`
	Speaker        Someone   `json:"speaker"`
	Action         Action    `json:"action"`
	Message        string    `json:"message"`
	Tier           Tier      `json:"tier,omitempty" enum:"local,model,outside"`
	Reasoning      string    `json:"reasoning,omitempty"`
	SuggestedRoles *Roles    `json:"suggestedRoles,omitempty"`
	CreatedAt      time.Time `json:"createdAt"`
}

// Outcome is how a negotiation ended.
type Outcome struct {
	HasOpportunity bool   `json:"hasOpportunity"`
	Reason         string `json:"reason" enum:"agreed,declined,screened_out,stalled,expired"`
	Role           string `json:"role"`
	TurnCount      int    `json:"turnCount"`
	// Reasoning and Tier are those of the reader's own last move, which may have sent nothing.
	Reasoning string `json:"reasoning,omitempty"`
	Tier      Tier   `json:"tier,omitempty" enum:"local,model,outside"`
}

// notes is what only its own side knows of a move.
type notes struct {
	tier      Tier
	reasoning string
	roles     Roles
}

// notesOn returns those of this side's move after so many turns.
func (at *sitting) notesOn(number int) notes {
	if turn, outside := at.latest(func(own outsideTurn) bool { return own.State == answered && own.Number == int64(number) }); outside {
		return notes{ByOutside, turn.Reasoning, Roles{turn.OwnRole, turn.OtherRole}}
	}
	for _, turn := range at.modelled {
		if turn.Number == int64(number) {
			return notes{ByModel, turn.Reasoning, Roles{turn.OwnRole, turn.OtherRole}}
		}
	}
	return notes{tier: ByLocal}
}

// role is the last that this side suggested for itself, or the evaluator's if the two sides clash.
func (at *sitting) role() string {
	var own, theirs Roles
	for i, turn := range at.Turns {
		if turn.Seat == at.Seat {
			own = cmp.Or(at.suggested[int64(i)], own)
		} else {
			theirs = cmp.Or(at.suggested[int64(i)], theirs)
		}
	}
	if own == (Roles{}) || theirs != (Roles{}) && theirs != (Roles{own.OtherUser, own.OwnUser}) {
		return at.roles().OwnUser
	}
	return own.OwnUser
}

func (at *sitting) outcome() *Outcome {
	o := &Outcome{HasOpportunity: at.Outcome == string(opportunity.Agree), Reason: at.Outcome, Role: at.role(), TurnCount: len(at.Turns)}
	for i := range max(1, len(at.Turns)) {
		if i < len(at.Turns) && at.Turns[i].Seat == at.Seat || at.Outcome == screenedOut {
			last := at.notesOn(i)
			o.Tier, o.Reasoning = last.tier, last.reasoning
		}
	}
	// After the first turn it may quote terms that have since gone incognito.
	if at.EndedBy == string(at.Seat) && at.Reasoning != "" && (len(at.Turns) == 0 || !at.incognito()) {
		o.Reasoning = at.Reasoning
	}
	return o
}

func (at *sitting) view() View {
	me, them := at.people()
	own, _ := at.parties()
	v := View{
		About: own.concerned.Text,
		ID:    at.ID, Status: "active", Role: at.Seat.side(), Seat: at.Seat, ProtocolVersion: protocolVersion,
		CounterpartyID: them.ID, Counterparty: them, AllowedActions: []string{},
		TurnCount: len(at.Turns), Turns: []TurnView{}, CreatedAt: store.Time(at.CreatedAt),
	}
	for i, turn := range at.Turns {
		seen := TurnView{TurnNumber: i, Speaker: them, Action: turn.Action, Message: turn.Message, CreatedAt: store.Time(at.messages[i].At)}
		if turn.Seat == at.Seat {
			notes := at.notesOn(i)
			if seen.Speaker, seen.Tier, seen.Reasoning = me, notes.tier, notes.reasoning; notes.roles != (Roles{}) {
				seen.SuggestedRoles = &notes.roles
			}
		}
		v.Turns, v.LatestAction, v.LatestMessage = append(v.Turns, seen), turn.Action, intent.Summarise(turn.Message)
	}
	switch current, _ := at.latest(func(outsideTurn) bool { return true }); {
	case at.Outcome != "":
		v.Status, v.Outcome = "completed", at.outcome()
	case current.State == consulting:
		v.Status = "input_required"
	case waiting(current):
		v.Status, v.IsUsersTurn, v.AllowedActions = "waiting_for_agent", true, at.words(false)
	}
	return v
}
