package intent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

// A person at a page reviews how their text was read, and corrects it before it is saved.

// Propose is Create for a person who is there to reword: it only proposes, and
// a vague text is refused with its question, which goes to no inbox.
func (s *Service) Propose(ctx context.Context, who access.Actor, text string) (Creation, error) {
	reading, err := s.Judge.Verify(ctx, Answer{Text: text})
	switch {
	case err != nil:
		return Creation{}, err
	case len(reading.Ended) > 0:
		return Creation{}, fault.New(fault.Invalid, "That takes something back. To end an intent, open it and archive it.")
	case len(reading.Statements) == 0:
		return Creation{}, fault.New(fault.Invalid, "What exactly do you seek or offer? Name a role, a skill, a thing or an activity.")
	case len(reading.Statements) > mostAtOnce:
		return Creation{}, errTooMany
	}
	understood, err := s.understand(ctx, who.Person, reading.Statements)
	if err != nil {
		return Creation{}, err
	}
	return s.propose(ctx, who, Draft{NetworkID: who.Network}, reading, understood)
}

// Unconfirmed returns the ids of the proposals that wait for who, oldest first.
func (s *Service) Unconfirmed(ctx context.Context, who access.Actor) (ids []string, err error) {
	rows, err := query.New(s.DB.Read()).ListProposals(ctx, query.ListProposalsParams{UserID: who.Person, ExpiresAt: s.DB.Now()})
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
	waiting, err := s.Unconfirmed(ctx, who)
	if err != nil {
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
		statement := []Statement{{row.Text, Side(row.Side)}}
		understood, err := s.understand(ctx, who.Person, statement)
		if err != nil {
			return nil, err
		}
		all, err := s.place(ctx, who.Person, row.NetworkID, statement)
		if err != nil {
			return nil, err
		}
		reviews = append(reviews, Review{proposalOf(row, understood[0]), slices.Sorted(maps.Keys(all[0].networks))})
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
	unasked, err := s.place(ctx, who.Person, row.NetworkID, []Statement{{row.Text, cmp.Or(choice.Side, Side(row.Side))}})
	if err != nil {
		return Draft{}, placed{}, err
	}
	next := placed{unasked[0].Statement, map[string]float64{}}
	for _, id := range choice.Networks {
		if err := mayShare(ctx, s.DB.Read(), who, id); err != nil {
			return Draft{}, placed{}, err
		}
		if score, fits := unasked[0].networks[id]; fits {
			next.networks[id] = score
		} else {
			next.networks[id] = chosen
		}
	}
	return Draft{Incognito: choice.Incognito, pinned: row.NetworkID != "" || !maps.Equal(next.networks, unasked[0].networks)}, next, nil
}

// Discard drops those of the proposals that still wait for who.
func (s *Service) Discard(ctx context.Context, who access.Actor, ids []string) error {
	waiting, err := s.Unconfirmed(ctx, who)
	waiting = slices.DeleteFunc(waiting, func(id string) bool { return !slices.Contains(ids, id) })
	if err != nil || len(waiting) == 0 {
		return err
	}
	return s.write(ctx, who.Person, func(tx *store.Tx) error {
		for _, id := range waiting {
			if _, err := query.New(tx).DeleteProposal(ctx, id); err != nil {
				return fmt.Errorf("discard proposal: %w", err)
			}
		}
		return nil
	})
}
