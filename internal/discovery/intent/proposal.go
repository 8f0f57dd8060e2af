package intent

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

const (
	proposalLife  = 24 * time.Hour
	mostProposals = 100
	// remembered is how long past its end a proposal is known as expired, and not as unknown.
	remembered = 7 * 24 * time.Hour
)

// Proposal is a verified statement that waits for its person's yes.
type Proposal struct {
	ID        string         `json:"proposalId"`
	Text      string         `json:"description"`
	NetworkID string         `json:"networkId,omitempty"`
	Incognito bool           `json:"incognito,omitempty"`
	Side      Side           `json:"side"`
	Reading   *Understanding `json:"reading,omitempty"`
	Source    Source         `json:"source,omitzero"`
	Effect    *Effect        `json:"effect,omitempty" doc:"What confirming it would do to an intent that you have"`
	Act
}

func proposalOf(row query.IntentProposal, u *Understanding) Proposal {
	return Proposal{row.ID, row.Text, row.NetworkID, row.Incognito, Side(row.Side), u, Source{row.SourceType, row.SourceTitle}, nil, u.act(Side(row.Side))}
}

// waitingFor returns the proposals that wait for a person, the vague texts among them, oldest first.
func waitingFor(ctx context.Context, from store.Querier, userID string, now int64) ([]query.IntentProposal, error) {
	rows, err := query.New(from).ListProposals(ctx, query.ListProposalsParams{UserID: userID, ExpiresAt: now})
	if err != nil {
		return nil, fmt.Errorf("read proposals: %w", err)
	}
	return rows, nil
}

// proposals returns those that wait for a person, each with its reading.
func (s *Service) proposals(ctx context.Context, userID string) ([]Proposal, error) {
	rows, err := waitingFor(ctx, s.DB.Read(), userID, s.DB.Now())
	if err != nil {
		return nil, err
	}
	statements := make([]Statement, len(rows))
	found := make([]*Finding, len(rows))
	for i, row := range rows {
		if statements[i] = (Statement{row.Text, cmp.Or(Side(row.Side), Seeks)}); !row.Vague {
			found[i] = findingOf(row.Finding)
		}
	}
	understood, err := s.understand(ctx, userID, statements, found)
	proposals := make([]Proposal, len(understood))
	for i, u := range understood {
		proposals[i] = proposalOf(rows[i], u)
	}
	return proposals, err
}

var errNoProposal = fault.New(fault.NotFound, "There is no such proposal. Post its text again.")

func (s *Service) propose(ctx context.Context, who access.Actor, draft Draft, reading Reading, understood []*Understanding) (Creation, error) {
	if len(reading.Ended) > 0 {
		return Creation{}, fault.New(fault.Invalid, "That takes an intent back, which cannot be proposed. Send it with autoApprove true, or use delete_intent.")
	}
	made := Creation{Proposed: true, Count: len(reading.Statements), Intents: []Saved{}, LeftOut: reading.leftOut()}
	const waits = "Nothing is active yet. Show these to your person, who can confirm each within 24 hours."
	made.Message = strings.Join(append([]string{waits}, made.tellLeftOut()...), " ")
	made.Message = strings.ReplaceAll(made.Message, "`", "'") // or a text that was left out could open a fence
	all, placeErr := s.place(ctx, who.Person, draft.NetworkID, reading.Statements, reading.findings())
	views, ownErr := own(ctx, s.DB.Read(), who)
	if err := errors.Join(placeErr, ownErr); err != nil {
		return Creation{}, err
	}
	err := s.write(ctx, who.Person, func(tx *store.Tx) error {
		waiting, err := waitingFor(ctx, tx, who.Person, tx.Now)
		if err != nil {
			return err
		}
		if len(waiting)+made.Count > mostProposals {
			return fault.New(fault.Throttled, "At most %d proposals can wait at once. Confirm some, or let them run out.", mostProposals)
		}
		for i, statement := range reading.Statements {
			proposal := Proposal{store.NewID(), statement.Text, draft.NetworkID, draft.Incognito, statement.Side, understood[i], draft.Source, s.effectOf(views, draft.Incognito, all[i]), understood[i].act(statement.Side)}
			line, err := json.Marshal(proposal)
			if err != nil {
				return err
			}
			made.Proposals = append(made.Proposals, proposal)
			// A backtick in the text would end the fence.
			made.Message += "\n\n```intent_proposal\n" + strings.ReplaceAll(string(line), "`", `\u0060`) + "\n```"
			err = query.New(tx).InsertProposal(ctx, query.InsertProposalParams{
				ID: proposal.ID, UserID: who.Person, Text: statement.Text, Side: string(statement.Side),
				NetworkID: draft.NetworkID, Incognito: draft.Incognito, ExpiresAt: tx.Now + proposalLife.Milliseconds(),
				SourceType: draft.Source.Type, SourceTitle: draft.Source.Title, Finding: reading.Found[statement].stored(),
			})
			if err != nil {
				return fmt.Errorf("store proposal: %w", err)
			}
		}
		return nil
	})
	return made, err
}

// Confirmation names a proposal, and may repeat what its person was shown.
type Confirmation struct {
	ProposalID string `json:"proposalId" minLength:"1" maxLength:"100"`
	Text       string `json:"description,omitempty" maxLength:"8000" doc:"If given, it must be what was proposed"`
	NetworkID  string `json:"networkId,omitempty" maxLength:"100"`
}

func getProposal(ctx context.Context, from store.Querier, userID, id string) (query.IntentProposal, error) {
	row, err := query.New(from).GetProposal(ctx, query.GetProposalParams{ID: id, UserID: userID})
	if errors.Is(err, sql.ErrNoRows) {
		return row, errNoProposal
	}
	return row, err
}

// Proposed returns the text of one of who's proposals, or "" for any other id.
func (s *Service) Proposed(ctx context.Context, who access.Actor, id string) (string, error) {
	row, err := getProposal(ctx, s.DB.Read(), who.Person, id)
	if errors.Is(err, errNoProposal) || !who.Reaches(row.NetworkID) {
		return "", nil
	}
	return row.Text, err
}

// Confirm makes a proposal an intent, and returns its id. Repeating it changes nothing.
func (s *Service) Confirm(ctx context.Context, who access.Actor, c Confirmation) (string, error) {
	row, err := getProposal(ctx, s.DB.Read(), who.Person, c.ProposalID)
	switch {
	case err != nil:
		return "", err
	case row.Vague || !who.Reaches(row.NetworkID):
		return "", errNoProposal
	case c.Text != "" && strings.TrimSpace(c.Text) != row.Text || c.NetworkID != "" && c.NetworkID != row.NetworkID:
		return "", fault.New(fault.Conflict, "That is not what was proposed. To change it, call create_intent again.")
	}
	all, err := s.place(ctx, who.Person, row.NetworkID, []Statement{{row.Text, Side(row.Side)}}, []*Finding{findingOf(row.Finding)})
	if err != nil {
		return "", err
	}
	var id string
	err = s.write(ctx, who.Person, func(tx *store.Tx) (err error) {
		id, err = s.confirm(ctx, tx, who, row.ID, Draft{NetworkID: row.NetworkID, Incognito: row.Incognito}, all[0])
		return err
	})
	return id, err
}

func (s *Service) confirm(ctx context.Context, tx *store.Tx, who access.Actor, proposalID string, draft Draft, next placed) (intentID string, err error) {
	row, err := getProposal(ctx, tx, who.Person, proposalID)
	if err != nil || row.IntentID != "" {
		return row.IntentID, err
	}
	if row.ExpiresAt <= tx.Now {
		return "", fault.New(fault.Gone, "That proposal has run out. Post its text again.")
	}
	draft.Source = Source{row.SourceType, row.SourceTitle}
	saved, err := s.reconcile(ctx, tx, who, draft, next)
	if err != nil {
		return "", err
	}
	return saved.ID, query.New(tx).ConfirmProposal(ctx, query.ConfirmProposalParams{ID: row.ID, IntentID: saved.ID})
}

// Sweep forgets the proposals that ran out long ago.
func (s *Service) Sweep(ctx context.Context) error {
	before := s.DB.Now() - remembered.Milliseconds()
	if stale, err := query.New(s.DB.Read()).AnyStaleProposal(ctx, before); err != nil || !stale {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error { return query.New(tx).DeleteStaleProposals(ctx, before) })
}
