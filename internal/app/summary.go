package app

import (
	"context"
	"errors"
	"fmt"

	"parley/internal/assistant/chat"
	"parley/internal/assistant/schedule"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
)

func (a *App) wireDailySummary() {
	a.Schedule = &schedule.Service{
		DB: a.db, Bus: a.Bus, Models: a.Models, Guide: a.Guides["daily-summary"].Text,
		Waiting: a.waitingFor, Recall: a.Memory.Recall, Deliver: a.deliverSummary,
	}
	a.Schedule.Register(a.Jobs)
	a.Gate.Add(a.Schedule.Skills()...)
	a.Bus.Subscribe(a.Schedule.OnDetailsChanged, account.DetailsChanged)
	a.Accounts.AddExport("dailySummary", func(ctx context.Context, who access.Actor) (any, error) { return a.Schedule.Get(ctx, who) })
	a.sweeps.Add(a.Schedule.Sweep)
}

func (a *App) deliverSummary(ctx context.Context, tx *store.Tx, userID, text string) error {
	asked := chat.Message{Place: "daily-summary", Title: "Daily summary", Text: "What waits for me today?"}
	if err := a.Chat.AnswerStanding(ctx, tx, userID, asked, text); err != nil {
		return err
	}
	return a.Channels.Tell(ctx, tx, userID, text)
}

// waitingFor reads as the person, so a summary holds nothing that their pages would not.
func (a *App) waitingFor(ctx context.Context, who access.Actor) ([]schedule.Pile, error) {
	introductions, _, introductionsErr := a.Opportunities.List(ctx, who, opportunity.Filter{Awaited: true})
	approvals, approvalsErr := a.Gate.Approvals(ctx, who, false)
	questions, questionsErr := a.Questions.List(ctx, who, question.Pending)
	invitations, invitationsErr := a.Networks.Invitations(ctx, who)
	conversations, conversationsErr := a.Direct.List(ctx, who)
	if err := errors.Join(introductionsErr, approvalsErr, questionsErr, invitationsErr, conversationsErr); err != nil {
		return nil, err
	}
	var meet, approve, answer, join, read []string
	for _, one := range introductions {
		meet = append(meet, one.Headline()+". "+one.Reason)
	}
	for _, one := range approvals {
		approve = append(approve, one.AgentName+": "+one.Sentence)
	}
	for _, one := range questions {
		answer = append(answer, one.Prompt)
	}
	for _, one := range invitations {
		join = append(join, "Join "+one.Title)
	}
	for _, one := range conversations {
		if one.Unread > 0 {
			read = append(read, fmt.Sprintf("%d from %s", one.Unread, one.Other.Name))
		}
	}
	return []schedule.Pile{
		{Title: "Introductions", Path: "/introductions", Lines: meet},
		{Title: "Approvals", Path: "/inbox", Lines: approve},
		{Title: "Questions", Path: "/inbox", Lines: answer},
		{Title: "Invitations", Path: "/inbox", Lines: join},
		{Title: "Conversations with unread messages", Path: "/messages", Lines: read},
	}, nil
}
