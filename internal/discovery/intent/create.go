package intent

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

const (
	// mostAtOnce and mostLive keep one person from filling a network's searches.
	mostAtOnce = 20
	mostLive   = 200
)

var errTooMany = fault.New(fault.Invalid, "One text can hold at most %d intents. Send it in parts.", mostAtOnce)

// Draft is a person's text, and how they want it shared.
type Draft struct {
	Text        string `json:"description" minLength:"1" maxLength:"4000" doc:"What your person seeks or offers, in their own words"`
	NetworkID   string `json:"networkId,omitempty" maxLength:"100" doc:"Share it only there. Left out, it goes to each of your networks that it fits."`
	Incognito   bool   `json:"incognito,omitempty" doc:"Match it, but show its text to nobody else"`
	AutoApprove *bool  `json:"autoApprove,omitempty" doc:"False only proposes it, for your person to confirm within 24 hours"`
	Source      Source `json:"-"`

	// pinned means that its person chose several networks, or none.
	pinned bool
	// rewording means that it is an intent's new text, which touches no other intent and stays where it is.
	rewording bool
}

// Saved is an intent that a text led to.
type Saved struct {
	View
	Outcome  string  `json:"outcome" enum:"created,updated,duplicate,closed"`
	Replaced *Effect `json:"replaced,omitempty" doc:"The intent that it contradicts, which has ended"`
	Act
}

// Creation is what came of a Draft.
type Creation struct {
	Created   bool       `json:"created"`
	Proposed  bool       `json:"proposed,omitempty"`
	Count     int        `json:"count"`
	Intents   []Saved    `json:"intents"`
	Closed    []Saved    `json:"closed,omitempty"`
	Proposals []Proposal `json:"proposals,omitempty"`
	// LeftOut are the parts of the text that were too general.
	LeftOut []string `json:"leftOut,omitempty"`
	Message string   `json:"message"`
}

// Create verifies a text, and then saves or proposes what it asks and offers.
func (s *Service) Create(ctx context.Context, who access.Actor, draft Draft) (Creation, error) {
	draft.NetworkID = cmp.Or(draft.NetworkID, who.Network)
	return s.create(ctx, who, draft, "")
}

func (s *Service) create(ctx context.Context, who access.Actor, draft Draft, asked Side) (made Creation, err error) {
	if err := mayShare(ctx, s.DB.Read(), who, draft.NetworkID); err != nil {
		return made, err
	}
	reading, err := s.read(ctx, who, draft, asked)
	switch {
	case err != nil:
		return made, err
	case len(reading.Statements)+len(reading.Ended) == 0:
		return made, s.askAbout(ctx, who, draft, reading)
	case len(reading.Statements)+len(reading.Ended) > mostAtOnce:
		return made, errTooMany
	}
	understood, err := s.understand(ctx, who.Person, reading.Statements, reading.findings())
	if err != nil {
		return made, err
	}
	if draft.AutoApprove != nil && !*draft.AutoApprove {
		return s.propose(ctx, who, draft, reading, understood)
	}
	all, err := s.place(ctx, who.Person, draft.NetworkID, reading.Statements, reading.findings())
	if err != nil {
		return made, err
	}
	made.Intents, made.LeftOut = []Saved{}, reading.leftOut()
	err = s.write(ctx, who.Person, func(tx *store.Tx) error {
		for _, ended := range reading.Ended {
			closed, err := s.close(ctx, tx, who, ended, reading.Found[ended])
			if err != nil {
				return err
			}
			made.Closed = append(made.Closed, closed...)
		}
		if len(all)+len(made.Closed) == 0 {
			return fault.New(fault.NotFound, "That takes something back, but none of your intents matches it. read_intents lists them.")
		}
		for i, next := range all {
			saved, err := s.reconcile(ctx, tx, who, draft, next)
			if err != nil {
				return err
			}
			saved.Reading, saved.Act = understood[i], understood[i].act(next.Side)
			made.Intents = append(made.Intents, saved)
		}
		return nil
	})
	made.Count, made.Created = len(made.Intents), len(made.Intents) > 0
	made.Message = made.tell(reading)
	return made, err
}

func (c Creation) tell(reading Reading) string {
	var sentences []string
	for _, saved := range c.Closed {
		sentences = append(sentences, fmt.Sprintf("Closed %q.", saved.Summary))
	}
	if len(c.Closed) < len(reading.Ended) {
		sentences = append(sentences, "Something that you took back matches none of your intents.")
	}
	for _, saved := range c.Intents {
		if saved.Replaced != nil {
			sentences = append(sentences, fmt.Sprintf("Closed %q, which the new words replace.", saved.Replaced.Summary))
		}
		switch {
		case saved.Status == StatusPaused:
			sentences = append(sentences, fmt.Sprintf("You already have %q, and it is paused.", saved.Summary))
		case len(saved.Networks) == 0:
			sentences = append(sentences, fmt.Sprintf("%q is in your personal network, where nobody can find it. Share it with create_intent_index.", saved.Summary))
		default:
			sentences = append(sentences, fmt.Sprintf("%q is active.", saved.Summary))
		}
	}
	return strings.Join(append(sentences, c.tellLeftOut()...), " ")
}

func (c Creation) tellLeftOut() (sentences []string) {
	for _, text := range c.LeftOut {
		sentences = append(sentences, fmt.Sprintf("Left out %q, which is too general.", Summarise(text)))
	}
	return sentences
}

func (r Reading) leftOut() (texts []string) {
	for _, vague := range r.Vague {
		texts = append(texts, vague.Text)
	}
	return texts
}

// findings returns that of each of Statements, or nils from the local tier.
func (r Reading) findings() []*Finding {
	found := make([]*Finding, len(r.Statements))
	for i, statement := range r.Statements {
		found[i] = r.Found[statement]
	}
	return found
}

func (s *Service) insert(ctx context.Context, tx *store.Tx, who access.Actor, draft Draft, statement placed) (id string, cause bus.Cause, err error) {
	live, err := query.New(tx).ListActive(ctx, who.Person)
	if err != nil {
		return "", cause, fmt.Errorf("read intents: %w", err)
	}
	if len(live) >= mostLive {
		return "", cause, fault.New(fault.Conflict, "You can have at most %d intents. Archive one first.", mostLive)
	}
	var ordinal int64
	for _, row := range live {
		ordinal = max(ordinal, row.Ordinal)
	}
	id = store.NewID()
	err = query.New(tx).InsertIntent(ctx, query.InsertIntentParams{
		ID: id, UserID: who.Person, Ordinal: ordinal + 1, Now: tx.Now, Text: statement.Text, Side: string(statement.Side),
		Fingerprint: statement.Fingerprint(), Incognito: draft.Incognito, Pinned: draft.pinned || draft.NetworkID != "",
		SourceType: draft.Source.Type, SourceTitle: draft.Source.Title, Finding: statement.found.stored(),
	})
	if err != nil {
		return "", cause, fmt.Errorf("create intent: %w", err)
	}
	cause, err = s.bus.Emit(ctx, tx, who, Created, id, bus.Detail{"user": who.Person})
	s.refining.Add(tx, worded{who.Person, id, cause})
	return id, cause, err
}
