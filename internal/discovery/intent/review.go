package intent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

// A person at a page reviews how their text was read, and corrects it before it is saved.

// Propose is Create for a person who is there to reword: it only proposes. A vague
// text is kept as one proposal for Unclear, and its question goes to no inbox.
// A text that rewords proposals stays as incognito as they were, and in their network.
func (s *Service) Propose(ctx context.Context, who access.Actor, text string, rewords []string) (Creation, error) {
	draft := Draft{Text: text, NetworkID: who.Network}
	waiting, err := waitingFor(ctx, s.DB.Read(), who.Person, s.DB.Now())
	if err != nil {
		return Creation{}, err
	}
	for _, row := range waiting {
		if slices.Contains(rewords, row.ID) {
			draft.Incognito, draft.NetworkID = draft.Incognito || row.Incognito, cmp.Or(draft.NetworkID, row.NetworkID)
		}
	}
	reading, err := s.read(ctx, who, draft, "")
	switch {
	case err != nil:
		return Creation{}, err
	case len(reading.Ended) > 0:
		return Creation{}, fault.New(fault.Invalid, "That takes something back. To end an intent, open it and archive it.")
	case len(reading.Statements) == 0:
		return s.keepUnclear(ctx, who, draft, reading)
	case len(reading.Statements) > mostAtOnce:
		return Creation{}, errTooMany
	}
	understood, err := s.understand(ctx, who.Person, reading.Statements, reading.findings())
	if err != nil {
		return Creation{}, err
	}
	return s.propose(ctx, who, draft, reading, understood)
}

// keepUnclear stores a vague text with its question, in place of the one before.
func (s *Service) keepUnclear(ctx context.Context, who access.Actor, draft Draft, reading Reading) (Creation, error) {
	ask, err := s.clarification(ctx, who, draft, reading)
	if err != nil {
		return Creation{}, err
	}
	if len(ask.Options) == 0 {
		return Creation{}, fault.New(fault.Invalid, "%s Name a role, a skill, a thing or an activity.", ask.Prompt)
	}
	id := store.NewID()
	return Creation{Proposals: []Proposal{{ID: id}}}, s.write(ctx, who.Person, func(tx *store.Tx) error {
		if err := query.New(tx).DeleteUnclear(ctx, who.Person); err != nil {
			return fmt.Errorf("drop vague text: %w", err)
		}
		return query.New(tx).InsertProposal(ctx, query.InsertProposalParams{
			ID: id, UserID: who.Person, Text: draft.Text, NetworkID: draft.NetworkID, Incognito: draft.Incognito, Vague: true,
			ExpiresAt: tx.Now + proposalLife.Milliseconds(), Finding: (&Finding{Query: &ask}).stored(),
		})
	})
}

// Unclear returns a vague text that Propose kept, and its question. That is nil for any other id.
func (s *Service) Unclear(ctx context.Context, who access.Actor, id string) (text string, ask *Query, err error) {
	row, err := getProposal(ctx, s.DB.Read(), who.Person, id)
	if found := findingOf(row.Finding); err == nil && unclear(row) && who.Reaches(row.NetworkID) {
		return row.Text, found.Query, nil
	} else if fault.Is(err, fault.NotFound) {
		err = nil
	}
	return "", nil, err
}

// unclear tells a vague text that a page asks about from one whose question is in the inbox.
func unclear(row query.IntentProposal) bool { return row.Vague && row.Finding != "" }

// Unconfirmed returns the ids of the proposals that wait for who, oldest first.
func (s *Service) Unconfirmed(ctx context.Context, who access.Actor) (ids []string, err error) {
	rows, err := waitingFor(ctx, s.DB.Read(), who.Person, s.DB.Now())
	for _, row := range rows {
		if !row.Vague && who.Reaches(row.NetworkID) {
			ids = append(ids, row.ID)
		}
	}
	return ids, err
}

// Review is a proposal, and the networks that it would go to.
type Review struct {
	Proposal
	Networks []string
}

// Reviews returns those of the proposals that still wait for who, as many as one text can hold.
func (s *Service) Reviews(ctx context.Context, who access.Actor, ids []string) (reviews []Review, err error) {
	waiting, waitingErr := s.Unconfirmed(ctx, who)
	views, ownErr := own(ctx, s.DB.Read(), who)
	if err := errors.Join(waitingErr, ownErr); err != nil {
		return nil, err
	}
	for i, id := range ids[:min(len(ids), mostAtOnce)] {
		if !slices.Contains(waiting, id) || slices.Contains(ids[:i], id) {
			continue
		}
		row, err := getProposal(ctx, s.DB.Read(), who.Person, id)
		if err != nil {
			return nil, err
		}
		statement, found := []Statement{{row.Text, Side(row.Side)}}, []*Finding{findingOf(row.Finding)}
		understood, err := s.understand(ctx, who.Person, statement, found)
		if err != nil {
			return nil, err
		}
		all, err := s.place(ctx, who.Person, row.NetworkID, statement, found)
		if err != nil {
			return nil, err
		}
		review := Review{proposalOf(row, understood[0]), all[0].networkIDs()}
		review.Effect = s.effectOf(views, row.Incognito, all[0])
		reviews = append(reviews, review)
	}
	return reviews, nil
}

// Choice is what a person settles about a proposal. No Side keeps the one that was read.
type Choice struct {
	ProposalID string   `json:"proposalId" minLength:"1" maxLength:"100"`
	Side       Side     `json:"side,omitempty" enum:"seeks,offers,peer,limit"`
	Incognito  bool     `json:"incognito,omitempty"`
	Networks   []string `json:"networkIds,omitempty"`
}

// ConfirmAs makes intents of all the proposals or of none, and returns their ids. Repeating it changes nothing.
func (s *Service) ConfirmAs(ctx context.Context, who access.Actor, choices []Choice) (ids []string, err error) {
	if len(choices) > mostAtOnce {
		return nil, errTooMany
	}
	drafts, all := make([]Draft, len(choices)), make([]placed, len(choices))
	for i, choice := range choices {
		if drafts[i], all[i], err = s.placeAs(ctx, who, choice); err != nil {
			return nil, err
		}
	}
	ids = make([]string, len(choices))
	return ids, s.write(ctx, who.Person, func(tx *store.Tx) (err error) {
		for i, choice := range choices {
			if ids[i], err = s.confirm(ctx, tx, who, choice.ProposalID, drafts[i], all[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// placeAs sends a proposal to the networks chosen. It is pinned there, unless they are where it would have gone.
func (s *Service) placeAs(ctx context.Context, who access.Actor, choice Choice) (Draft, placed, error) {
	row, err := getProposal(ctx, s.DB.Read(), who.Person, choice.ProposalID)
	if err == nil && (row.Vague || !who.Reaches(row.NetworkID)) {
		err = errNoProposal
	}
	if err != nil {
		return Draft{}, placed{}, err
	}
	unasked, err := s.place(ctx, who.Person, row.NetworkID, []Statement{{row.Text, cmp.Or(choice.Side, Side(row.Side))}}, []*Finding{findingOf(row.Finding)})
	if err != nil {
		return Draft{}, placed{}, err
	}
	next := placed{unasked[0].Statement, unasked[0].found, map[string]Fit{}}
	for _, id := range choice.Networks {
		if err := mayShare(ctx, s.DB.Read(), who, id); err != nil {
			return Draft{}, placed{}, err
		}
		if fit, fits := unasked[0].networks[id]; fits {
			next.networks[id] = fit
		} else {
			next.networks[id] = chosen
		}
	}
	return Draft{Incognito: choice.Incognito, pinned: row.NetworkID != "" || !maps.Equal(next.networks, unasked[0].networks)}, next, nil
}

// Discard drops those of the proposals that still wait for who.
func (s *Service) Discard(ctx context.Context, who access.Actor, ids []string) error {
	waiting, err := waitingFor(ctx, s.DB.Read(), who.Person, s.DB.Now())
	waiting = slices.DeleteFunc(waiting, func(row query.IntentProposal) bool {
		return !slices.Contains(ids, row.ID) || !who.Reaches(row.NetworkID) || row.Vague && !unclear(row)
	})
	if err != nil || len(waiting) == 0 {
		return err
	}
	return s.write(ctx, who.Person, func(tx *store.Tx) error {
		for _, row := range waiting {
			if _, err := query.New(tx).DeleteProposal(ctx, row.ID); err != nil {
				return fmt.Errorf("discard proposal: %w", err)
			}
		}
		return nil
	})
}
