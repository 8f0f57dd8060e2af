package intent

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/people/network"
)

// leastRelevance is to a member's own prompt. A network's purpose keeps nothing
// out: it seldom names what its members need, and to the encoder an accountant
// is no nearer to "Neighbours helping each other" than to marine biology.
const leastRelevance = 0.2

var errNotMember = fault.New(fault.Forbidden, "You can share an intent only in a network that you have joined, and that this key reaches.")

func in(userID, networkID string) bus.Detail { return bus.Detail{"user": userID, "network": networkID} }

func (s *Service) share(ctx context.Context, tx *store.Tx, who access.Actor, id string, detail bus.Detail) error {
	added, err := query.New(tx).Assign(ctx, query.AssignParams{IntentID: id, NetworkID: detail["network"]})
	if err != nil || added == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, Shared, id, detail)
	return err
}

// withdraw takes an intent out of a network, and reports whether it was there.
func (s *Service) withdraw(ctx context.Context, tx *store.Tx, who access.Actor, id string, detail bus.Detail) (bool, error) {
	removed, err := query.New(tx).Unassign(ctx, query.UnassignParams{IntentID: id, NetworkID: detail["network"]})
	if err != nil || removed == 0 {
		return false, err
	}
	_, err = s.bus.Emit(ctx, tx, who, Withdrawn, id, detail)
	return true, err
}

// mayShare refuses a network that who is not in. No network, and the personal one, are fine.
func mayShare(ctx context.Context, from store.Querier, who access.Actor, networkID string) error {
	if networkID == "" || networkID == who.Person {
		return nil
	}
	networks, err := network.Of(ctx, from, who.Person)
	if err == nil && !(who.Reaches(networkID) && slices.Contains(networks, networkID)) {
		return errNotMember
	}
	return err
}

// placed is a statement, and the networks that it is to be shared in.
type placed struct {
	Statement
	networks []string
}

// place sends statements to the network given or, with none, to those that they fit.
func (s *Service) place(ctx context.Context, userID, networkID string, statements []Statement) ([]placed, error) {
	if networkID == "" {
		memberships, err := network.MembershipsOf(ctx, s.DB.Read(), userID)
		if err != nil {
			return nil, err
		}
		return s.fit(ctx, statements, memberships)
	}
	all := make([]placed, len(statements))
	for i, statement := range statements {
		all[i] = placed{statement, []string{networkID}}
	}
	return all, nil
}

func (s *Service) fit(ctx context.Context, statements []Statement, memberships []network.Membership) (all []placed, err error) {
	var texts, prompts []string
	for _, statement := range statements {
		texts = append(texts, statement.Text)
	}
	for _, m := range memberships {
		if m.AutoAssign && m.MemberPrompt != "" {
			prompts = append(prompts, m.MemberPrompt)
		}
	}
	var scores [][]float32
	if len(prompts) > 0 {
		if scores, err = s.Judge.Relevance(ctx, texts, prompts); err != nil {
			return nil, err
		}
	}
	for i, statement := range statements {
		// A limit holds wherever its person may be matched.
		fits := func(prompt string) bool {
			return prompt == "" || statement.Side == Limit || scores[i][slices.Index(prompts, prompt)] >= leastRelevance
		}
		all = append(all, placed{Statement: statement})
		for _, m := range memberships {
			if m.AutoAssign && fits(m.MemberPrompt) {
				all[i].networks = append(all[i].networks, m.Network)
			}
		}
	}
	return all, nil
}

// joined is a member who has chosen to share the intents that they already have.
type joined struct {
	User    string    `json:"user"`
	Network string    `json:"network"`
	Cause   bus.Cause `json:"cause"`
}

// OnSharingChosen shares a member's existing intents, if they asked for that.
func (s *Service) OnSharingChosen(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["existing"] == "true" {
		s.sharing.Add(tx, joined{event.Subject, event.Detail["network"], bus.CauseOf(ctx)})
	}
	return nil
}

func (s *Service) shareExisting(ctx context.Context, member joined) error {
	who := access.AgentOf(member.User)
	// eligible runs again under the lock, since either may change while the judge works.
	eligible := func(from store.Querier) ([]View, []network.Membership, error) {
		memberships, err := network.MembershipsOf(ctx, from, member.User)
		memberships = slices.DeleteFunc(memberships, func(m network.Membership) bool { return m.Network != member.Network || !m.AutoAssign })
		if err != nil || len(memberships) == 0 {
			return nil, nil, err
		}
		views, err := own(ctx, from, who)
		return slices.DeleteFunc(views, func(v View) bool { return v.pinned || !v.live() }), memberships, err
	}
	views, memberships, err := eligible(s.DB.Read())
	if err != nil || len(views) == 0 {
		return err
	}
	statements := make([]Statement, len(views))
	for i, v := range views {
		statements[i] = v.statement()
	}
	all, err := s.fit(ctx, statements, memberships)
	if err != nil {
		return err
	}
	return s.write(ctx, member.User, func(tx *store.Tx) error {
		views, _, err := eligible(tx)
		for _, v := range views {
			if err == nil && slices.ContainsFunc(all, func(p placed) bool { return p.Statement == v.statement() && len(p.networks) > 0 }) {
				err = s.share(bus.Because(ctx, member.Cause), tx, who, v.ID, in(member.User, member.Network))
			}
		}
		return err
	})
}

// OnLeft withdraws all that a person shared in the network that they left. It
// stays theirs, unless a roster gave it and has now dropped them.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	userID, networkID := event.Subject, event.Detail["network"]
	err := lock(ctx, tx, userID)
	if err == nil && event.ActorID == access.System.ID {
		err = s.Replace(ctx, tx, access.System, userID, networkID, nil)
	}
	if err != nil {
		return err
	}
	rows, err := query.New(tx).ListActive(ctx, userID)
	for _, row := range rows {
		if err == nil {
			_, err = s.withdraw(ctx, tx, access.System, row.ID, in(userID, networkID))
		}
	}
	return err
}
