package app

import (
	"context"
	"strings"

	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
)

func (a *App) wireChat() {
	a.Chat = &chat.Service{
		DB: a.db, Bus: a.Bus, Gate: a.Gate, Conversations: a.Conversations, Log: a.Log,
		Limits: a.ChatLimits, Models: a.Models, Encoder: a.Encoder,
	}
	a.Chat.Register(a.Jobs)
	a.Gate.Add(a.Chat.Skills()...)
	a.sweeps.Add(a.Chat.Sweep)
	a.Gate.Agent, a.Gate.Ran = a.agent, a.Chat.OnApprovedRun
	a.Accounts.AddExport("chats", a.Chat.Export)
	a.Bus.Subscribe(a.Chat.OnAccountDeleting, account.Deleting)
	a.Bus.Subscribe(a.Chat.OnRaised(chat.ApprovalCard), skill.ApprovalAsked)
	a.Bus.Subscribe(a.Chat.OnRaised(chat.QuestionCard), question.Asked)
	a.Bus.Subscribe(a.Chat.OnApprovalSettled, skill.ApprovalSettled)
}

// agent returns an agent as it stands now. A built-in one has no row, and never changes.
func (a *App) agent(ctx context.Context, id string) (access.Actor, error) {
	if person, builtIn := strings.CutPrefix(id, access.AgentOf("").ID); builtIn {
		return access.AgentOf(person), nil
	}
	return a.Agents.Actor(ctx, id)
}
