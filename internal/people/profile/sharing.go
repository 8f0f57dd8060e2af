package profile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/profile/internal/query"
)

// Context is a paragraph about a person, and who wrote it.
type Context struct {
	Text string `json:"context"`
	By   string `json:"writtenBy" enum:"local,model"`
}

// Sharing is what of a person is known where.
type Sharing struct {
	// Context is drawn from all their premises, and is for them alone.
	Context
	Networks []Audience `json:"networks"`
	Premises []Placed   `json:"premises"`
}

// Audience is one of a person's networks, and the context that others' agents get there.
type Audience struct {
	NetworkID    string `json:"networkId"`
	Title        string `json:"title"`
	MemberPrompt string `json:"memberPrompt"`
	AutoAssign   bool   `json:"autoAssign"`
	Context
}

// Placed is a premise, and where it stands in each network.
type Placed struct {
	Premise
	InBio      bool        `json:"inBio" doc:"The bio says it too, and every network sees the bio"`
	Placements []Placement `json:"placements"`
}

// Sharing returns what who's person shares, in the networks that who reaches.
func (s *Service) Sharing(ctx context.Context, who access.Actor) (Sharing, error) {
	from := s.DB.Read()
	own, ownErr := s.read(ctx, from, who)
	memberships, membershipsErr := network.MembershipsOf(ctx, from, who.Person)
	all, placementsErr := placements(ctx, from, who.Network, who.Person)
	written, writtenErr := readWritten(ctx, from, who.Person)
	if err := errors.Join(ownErr, membershipsErr, placementsErr, writtenErr); err != nil {
		return Sharing{}, err
	}
	sharing := Sharing{written.context(who.Person, own.holding()), []Audience{}, []Placed{}}
	shared := byNetwork(all)
	for _, m := range memberships {
		if who.Reaches(m.Network) {
			sharing.Networks = append(sharing.Networks, Audience{m.Network, m.Title, m.MemberPrompt, m.AutoAssign, written.context(who.Person, shared[m.Network])})
		}
	}
	for _, p := range own.live() {
		here := slices.DeleteFunc(slices.Clone(all), func(one Placement) bool { return one.premiseID != p.ID })
		sharing.Premises = append(sharing.Premises, Placed{p, own.bioSays(p.Text), here})
	}
	return sharing, nil
}

// byNetwork returns the texts of one person's active premises that are shared in each network.
func byNetwork(all []Placement) map[string][]string {
	shared := map[string][]string{}
	for _, p := range all {
		if p.Shared && p.active {
			shared[p.NetworkID] = append(shared[p.NetworkID], p.text)
		}
	}
	return shared
}

func (r *record) bioSays(premise string) bool {
	return slices.ContainsFunc(Sentences(r.Bio), func(sentence string) bool { return says(sentence, premise) })
}

// says reports whether a sentence has all the main words of a premise.
func says(sentence, premise string) bool {
	return covers(strings.TrimPrefix(strings.TrimPrefix(premise, skilledIn), interestedIn), sentence)
}

// Share is a person's own choice about one premise in one network.
type Share struct {
	PremiseID string `json:"premiseId" maxLength:"100"`
	NetworkID string `json:"networkId" maxLength:"100"`
	Shared    bool   `json:"shared" doc:"false keeps it back there"`
}

// SetShared puts a premise in a network or keeps it back, whatever the membership's settings say.
func (s *Service) SetShared(ctx context.Context, who access.Actor, in Share) (Placed, error) {
	err := s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := account.Lock(ctx, tx, who.Person); err != nil {
			return err
		}
		own, ownErr := s.read(ctx, tx, who)
		networks, networksErr := network.Of(ctx, tx, who.Person)
		if err := errors.Join(ownErr, networksErr); err != nil {
			return err
		}
		switch p, err := own.find(in.PremiseID); {
		case err != nil:
			return err
		case !who.Reaches(in.NetworkID) || !slices.Contains(networks, in.NetworkID):
			return fault.New(fault.NotFound, "You have joined no such network, or this key does not reach it.")
		case !p.live():
			return fault.New(fault.Conflict, "That premise is %s.", p.Status)
		case p.Private && in.Shared:
			return fault.New(fault.Conflict, "That premise is private. Change that first, with update_premise.")
		}
		choice := query.SaveShareParams{PremiseID: in.PremiseID, NetworkID: in.NetworkID, Shared: in.Shared, DecidedBy: ByHand}
		if in.Shared {
			choice.Score = 1
		}
		if err := query.New(tx).SaveShare(ctx, choice); err != nil {
			return err
		}
		_, err := s.Bus.Emit(ctx, tx, who, SharingChanged, who.Person, bus.Detail{"network": in.NetworkID})
		return err
	})
	if err != nil {
		return Placed{}, err
	}
	sharing, err := s.Sharing(ctx, who)
	for _, p := range sharing.Premises {
		if p.ID == in.PremiseID {
			return p, err
		}
	}
	return Placed{Premise: Premise{ID: in.PremiseID}, Placements: []Placement{}}, err // a key that has kept it from its own network
}
