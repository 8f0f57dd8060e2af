package negotiation

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
)

var errMissing = fault.New(fault.NotFound, "There is no such negotiation.")

// sitting is a negotiation from one person's seat. All that they or their agent
// are shown of it is made by its methods.
type sitting struct {
	query.Negotiation
	Position
	messages []conversation.Message
	// own are this side's parked turns, oldest first. The other side's are never kept.
	own []outsideTurn
	// modelled are those of this side's turns that a model played.
	modelled []query.ModelTurn
	// suggested holds, by turn, the roles that either side suggested there. Only the outcome is drawn from it.
	suggested map[int64]Roles
}

// known returns the negotiations that who knows of, newest first, with only
// their opportunity and seat. An id narrows them to that one.
func (s *Service) known(ctx context.Context, who access.Actor, id string) ([]*sitting, error) {
	rows, err := query.New(s.db.Read()).ListKnownTo(ctx, query.ListKnownToParams{PersonID: who.Person, ID: id})
	if err != nil {
		return nil, fmt.Errorf("read negotiations: %w", err)
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.OpportunityID
	}
	found, err := opportunity.ByID(ctx, s.db.Read(), ids)
	if err != nil {
		return nil, err
	}
	pairs := map[string]opportunity.Opportunity{}
	for _, pair := range found {
		pairs[pair.ID] = pair
	}
	var sittings []*sitting
	for _, row := range rows {
		if pair, ok := pairs[row.OpportunityID]; ok && who.Reaches(pair.Network) {
			at := Position{Seat: Counterparty, Opportunity: pair}
			if pair.Seeker == who.Person {
				at.Seat = Initiator
			}
			sittings = append(sittings, &sitting{Negotiation: row, Position: at})
		}
	}
	return sittings, nil
}

// fill adds the turns and the two people.
func (s *Service) fill(ctx context.Context, who access.Actor, sittings []*sitting) error {
	var ids, everyone []string
	people := map[string][]string{}
	for _, at := range sittings {
		pair := at.Opportunity
		ids, people[pair.Network] = append(ids, at.ID), append(people[pair.Network], pair.Seeker, pair.Provider)
		everyone = append(everyone, pair.Seeker, pair.Provider)
	}
	guarded, err := notebook.Guarded(ctx, s.db.Read(), everyone)
	if err != nil {
		return err
	}
	// Before the messages, so that every turn's history is there.
	turns, err := query.New(s.db.Read()).ListTurns(ctx, store.List(ids))
	if err != nil {
		return fmt.Errorf("read turns: %w", err)
	}
	own, suggested := map[string][]outsideTurn{}, map[string]map[int64]Roles{}
	for _, id := range ids {
		suggested[id] = map[int64]Roles{}
	}
	for _, turn := range turns {
		if turn.State == answered {
			suggested[turn.NegotiationID][turn.Number] = Roles{turn.OwnRole, turn.OtherRole}
		}
		if turn.PersonID == who.Person {
			own[turn.NegotiationID] = append(own[turn.NegotiationID], turn)
		}
	}
	messages, err := s.conversations.Messages(ctx, access.System, ids...)
	if err != nil {
		return err
	}
	// After them, so that no turn that is shown lacks its row.
	rows, err := query.New(s.db.Read()).ListModelTurns(ctx, store.List(ids))
	if err != nil {
		return fmt.Errorf("read turns: %w", err)
	}
	modelled := map[string][]query.ModelTurn{}
	for _, row := range rows {
		suggested[row.NegotiationID][row.Number] = Roles{row.OwnRole, row.OtherRole}
		if row.PersonID == who.Person {
			modelled[row.NegotiationID] = append(modelled[row.NegotiationID], row)
		}
	}
	parties := map[string]map[string]*intent.Party{}
	for networkID, ids := range people {
		if parties[networkID], err = intent.PartiesWithPaused(ctx, s.db.Read(), networkID, ids); err != nil {
			return err
		}
	}
	for _, at := range sittings {
		party := func(id string) *intent.Party {
			if member := parties[at.Opportunity.Network][id]; member != nil {
				return member
			}
			return &intent.Party{Person: account.Person{ID: id}} // they have left, and share nothing here now
		}
		at.Seeker, at.Provider = party(at.Opportunity.Seeker), party(at.Opportunity.Provider)
		at.own, at.messages, at.Turns = own[at.ID], messages[at.ID], turnsOf(messages[at.ID])
		at.modelled, at.suggested = modelled[at.ID], suggested[at.ID]
		at.SeekerGuarded, at.ProviderGuarded = guarded[at.Opportunity.Seeker], guarded[at.Opportunity.Provider]
		// An intent may have gone incognito since, and one that has ended no longer says so.
		_, sought := at.Seeker.Intent(at.Opportunity.SeekerIntent)
		_, offered := at.Provider.Intent(at.Opportunity.ProviderIntent)
		ended := !sought && at.Opportunity.SeekerIntent != "" || !offered && at.Opportunity.ProviderIntent != ""
		for i, turn := range at.Turns {
			if !turn.Outside && (ended || at.discreet() || at.veiled()) {
				at.Turns[i].Message = plainly[turn.Action]
			}
		}
	}
	return nil
}

// sit returns one negotiation in full.
func (s *Service) sit(ctx context.Context, who access.Actor, id string) (*sitting, error) {
	if id == "" {
		return nil, errMissing
	}
	sittings, err := s.known(ctx, who, id)
	if err != nil {
		return nil, err
	} else if len(sittings) == 0 {
		return nil, errMissing
	}
	return sittings[0], s.fill(ctx, who, sittings)
}

// veiled reports that this side has no call to read the other's own words, by
// which a fellow member could look them up: it may not see the introduction, and
// has no turn to decide.
func (at *sitting) veiled() bool {
	own, _ := at.parties()
	_, deciding := at.latest(func(turn outsideTurn) bool { return waiting(turn) || turn.State == consulting })
	return !at.Opportunity.VisibleTo(own.ID) && (!deciding || at.Outcome != "")
}

// rewind puts the sitting back to where it stood when a turn was parked.
func (at *sitting) rewind(turn outsideTurn) {
	at.Turns = at.Turns[:min(len(at.Turns), int(turn.Number))]
}

// latest returns the last of this side's parked turns that passes a test.
func (at *sitting) latest(test func(outsideTurn) bool) (outsideTurn, bool) {
	for _, turn := range slices.Backward(at.own) {
		if test(turn) {
			return turn, true
		}
	}
	return outsideTurn{}, false
}

// party is a person at the table, and the intent of theirs that it is about.
type party struct {
	*intent.Party
	concerned intent.Intent
}

func (p Position) parties() (own, other party) {
	own.Party, other.Party = p.Seeker, p.Provider
	own.concerned, _ = p.Seeker.Intent(p.Opportunity.SeekerIntent)
	other.concerned, _ = p.Provider.Intent(p.Opportunity.ProviderIntent)
	if p.Seat == Initiator {
		return own, other
	}
	return other, own
}

// guards reports whether one of the two has a disclosure rule.
func (p Position) guards(personID string) bool {
	return p.SeekerGuarded && personID == p.Seeker.ID || p.ProviderGuarded && personID == p.Provider.ID
}

// Someone is a person as one side knows them.
type Someone struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// people returns the viewer and the other. Until the viewer may see the
// introduction, the other has no name, and an id that holds for this negotiation alone.
func (at *sitting) people() (me, them Someone) {
	own, other := at.parties()
	if at.Opportunity.VisibleTo(own.ID) {
		return Someone{own.ID, own.Name}, Someone{other.ID, other.Name}
	}
	// The user id is no part of it, or a guess could be checked.
	return Someone{own.ID, own.Name}, Someone{ID: "anon-" + store.HashSecret(at.ID + string(at.Seat))[:24]}
}
