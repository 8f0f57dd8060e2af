package negotiation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/notebook"
)

// brief gives each position what its own person has told their agent.
func (s *Service) brief(ctx context.Context, held []*heldTurn) error {
	held = slices.DeleteFunc(slices.Clone(held), func(turn *heldTurn) bool { return turn.position == nil })
	var ids, people []string
	for _, turn := range held {
		ids, people = append(ids, turn.claim.Subject), append(people, turn.position.Seeker.ID, turn.position.Provider.ID)
	}
	// Whoever has never signed in has told it nothing and cannot be asked, so a roster costs one read.
	queries := query.New(s.db.Read())
	present, err := queries.ListClaimed(ctx, store.List(people))
	if err != nil || len(present) == 0 || s.Agents == nil {
		return err
	}
	turns, turnsErr := queries.ListTurns(ctx, store.List(ids))
	followed, followedErr := followedUp(ctx, s.db.Read(), present...)
	guarded, guardedErr := notebook.Guarded(ctx, s.db.Read(), present)
	entries, entriesErr := s.Notebook.Of(ctx, present...)
	if err := errors.Join(turnsErr, followedErr, guardedErr, entriesErr); err != nil {
		return fmt.Errorf("read what people have told their agents: %w", err)
	}
	parked := map[string][]outsideTurn{}
	for _, turn := range turns {
		parked[turn.NegotiationID] = append(parked[turn.NegotiationID], turn)
	}
	slices.Sort(present)
	for _, turn := range held {
		at := turn.position
		own, other := at.parties()
		at.SeekerGuarded, at.ProviderGuarded = guarded[at.Seeker.ID], guarded[at.Provider.ID]
		if at.Consulted, err = ownersWord(ctx, s.db.Read(), parked[turn.claim.Subject], own.ID); err != nil {
			return err
		}
		if at.Seat == Initiator {
			at.OwnerWord = followed[at.Opportunity.ID]
		}
		if at.Consulted != nil {
			at.OwnerWord = cmp.Or(at.Consulted.FreeText, at.OwnerWord)
		}
		_, reachable := slices.BinarySearch(present, own.ID)
		at.MayAsk = reachable && at.Consulted == nil && len(at.Turns) > 0 && !at.last()
		if at.Memory, err = s.Notebook.Relevant(ctx, entries[own.ID], cmp.Or(own.concerned.Text, other.concerned.Text), other.ID); err != nil {
			return err
		}
	}
	return nil
}

// ownersWord returns what this side's person said when consulted or, failing that, after a stall.
func (at *sitting) ownersWord(ctx context.Context, from store.Querier) (*OwnerWord, error) {
	own, _ := at.parties()
	if word, err := ownersWord(ctx, from, at.own, own.ID); err != nil || word != nil {
		return word, err
	}
	followed, err := followedUp(ctx, from, own.ID)
	if text := followed[at.Opportunity.ID]; text != "" {
		return &OwnerWord{State: answered, Selected: []string{}, FreeText: text}, nil
	}
	return nil, err
}

// Remembered is an entry of a person's notebook, for their own agent.
type Remembered struct {
	Kind       notebook.Kind `json:"kind" enum:"disclosure_rule,threshold,playbook"`
	Text       string        `json:"text"`
	Confidence float64       `json:"confidence"`
}

// remembered leaves out the dossier, which would tell who the other person is. A notebook
// is drawn from all of a person's networks, so an agent that is limited to one gets nothing.
func (s *Service) remembered(ctx context.Context, who access.Actor, at *sitting) (told []Remembered, err error) {
	if who.Network != "" {
		return nil, nil
	}
	entries, err := s.Notebook.Of(ctx, who.Person)
	if err != nil {
		return nil, err
	}
	own, _ := at.parties()
	relevant, err := s.Notebook.Relevant(ctx, entries[who.Person], cmp.Or(own.concerned.Text, own.Bio), "")
	for _, e := range relevant {
		if e.Source != notebook.Chosen {
			told = append(told, Remembered{e.Kind, e.Text, e.Confidence})
		}
	}
	return told, err
}

// tellsMemory reports whether an outside agent's message repeats a note, or may break a rule that the agent was not shown.
func (s *Service) tellsMemory(ctx context.Context, who access.Actor, at *sitting, message string) (bool, error) {
	if who.Kind == access.KindPerson || who.Network != "" {
		return who.Network != "" && at.guards(who.Person), nil
	}
	entries, err := s.Notebook.Of(ctx, who.Person)
	if err != nil {
		return false, err
	}
	// What its person answered in this negotiation is there to be acted on.
	word, err := at.ownersWord(ctx, s.db.Read())
	fold := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), separates), " ") + " "
	}
	message = fold(message)
	return slices.ContainsFunc(entries[who.Person], func(e notebook.Entry) bool {
		return e.Source != notebook.Chosen && strings.Contains(message, fold(e.Text)) && (word == nil || fold(word.FreeText) != fold(e.Text))
	}), err
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
