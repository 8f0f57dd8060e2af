package app

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/people/agent"
	"parley/internal/people/direct"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

var errUnnamed = fault.New(fault.NotFound, "There is no such thing.")

// wireApprovals lets an approval name what it is about, through the reads that its owner has anyway.
func (a *App) wireApprovals() {
	a.Bus.Subscribe(notifyUser, skill.ApprovalAsked, skill.ApprovalSettled)

	a.Gate.Name("agentId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		if id == access.AgentOf(owner.Person).ID {
			return "Your built-in agent", nil
		}
		agents, err := a.Agents.List(ctx, owner)
		if i := slices.IndexFunc(agents, func(one agent.Agent) bool { return one.ID == id }); i >= 0 {
			return skill.Plain(agents[i].Name), nil
		}
		return "A deleted agent", err
	})
	a.Gate.Name("userId", a.nameUser)
	a.Gate.Name("networkId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		if id == "" {
			return "that the agent is limited to", nil
		}
		found, err := network.Get(ctx, a.db.Read(), owner, id)
		return skill.Quote(found.Title), err
	})
	a.Gate.Name("intentId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		found, err := a.Intents.Get(ctx, owner, id)
		return skill.Quote(found.Text), err
	})
	a.Gate.Name("opportunityId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		if suggested, err := a.Opportunities.Referral(ctx, owner, id); err == nil {
			return "each other of " + skill.Plain(suggested.Names()), nil
		}
		found, err := a.Opportunities.Get(ctx, owner, id)
		return skill.Plain(found.Other.Name), err
	})
	a.Gate.Name("negotiationId", a.Negotiations.Name)
	a.Gate.Name("conversationId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		pair, err := direct.Find(ctx, a.db.Read(), owner, id)
		if err != nil {
			return "", err
		}
		return a.nameUser(ctx, owner, pair.People[1-slices.Index(pair.People[:], owner.Person)])
	})
	a.Gate.Name("questionId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		found, err := question.Get(ctx, a.db.Read(), id)
		if err == nil && found.Person != owner.Person {
			return "", errUnnamed
		}
		return skill.Quote(found.Prompt), err
	})
	a.Gate.Name("premiseId", a.namePremise)
	a.Gate.Name("retract", a.namePremise)
	a.Gate.Name("profileRunId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		return a.Profiles.NameRun(ctx, owner, id)
	})
	a.Gate.Name("proposalId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		text, err := a.Intents.Proposed(ctx, owner, id)
		if text == "" { // a document's
			return "", err
		}
		return skill.Quote(text), err
	})
	// These would tell a person nothing, or no more than the rest of the approval does.
	for _, opaque := range []string{"taskId", "chainId", "declarationId", "makerId"} {
		a.Gate.Name(opaque, func(context.Context, access.Actor, string) (string, error) { return "", nil })
	}
}

func (a *App) namePremise(ctx context.Context, owner access.Actor, id string) (string, error) {
	premises, err := a.Profiles.Premises(ctx, owner, true)
	if err != nil {
		return "", err
	}
	found, err := store.ByPrefix(premises, func(p profile.Premise) string { return p.ID }, id, "premise")
	return skill.Quote(found.Text), err
}

func (a *App) nameUser(ctx context.Context, owner access.Actor, id string) (string, error) {
	if id == owner.Person {
		return "yourself", nil
	}
	card, err := a.Profiles.Card(ctx, owner, id)
	return skill.Plain(card.Name), err
}
