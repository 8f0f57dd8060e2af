package app

import (
	"context"
	"strconv"

	"parley/internal/assistant/channel"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
)

// The topics of which people hear in their channels.
const (
	introductionTopic = "introduction"
	bothYesTopic      = "both-yes"
	approvalTopic     = chat.ApprovalCard
	questionTopic     = chat.QuestionCard
)

// channelTopics read and answer as the person, through the gate.
func (a *App) channelTopics() map[string]channel.Topic {
	return map[string]channel.Topic{
		introductionTopic: {Read: a.introductionNotice, Answer: a.answerIntroduction},
		bothYesTopic:      {Read: a.bothYesNotice},
		approvalTopic:     {Read: a.approvalNotice, Answer: a.answerApproval},
		questionTopic:     {Read: a.questionNotice, Answer: a.answerQuestion},
	}
}

func (a *App) introductionNotice(ctx context.Context, who access.Actor, id string) (channel.Notice, error) {
	view, err := a.Opportunities.Get(ctx, who, id)
	return channel.Notice{
		Title: skill.Plain(view.Headline()), Text: skill.Plain(view.Reason), Path: "/o/" + id, Waits: view.Awaited,
		Choices: []channel.Choice{{Word: "yes", Label: "Say yes"}, {Word: "no", Label: "Pass"}},
	}, err
}

func (a *App) answerIntroduction(ctx context.Context, who access.Actor, id, word, _ string) (string, error) {
	decision := opportunity.Decision{ID: id, Status: opportunity.Rejected}
	if word == "yes" {
		decision.Status = opportunity.Accepted
	}
	decided, err := skill.Invoke[opportunity.Decided](ctx, a.Gate, who, "update_opportunity", decision)
	switch decided.Status {
	case opportunity.Rejected:
		return "You passed.", err
	case opportunity.Pending:
		return "You said yes. " + skill.Plain(decided.Message), err
	}
	return "You said yes.", err
}

func (a *App) bothYesNotice(ctx context.Context, who access.Actor, id string) (channel.Notice, error) {
	view, err := a.Opportunities.Get(ctx, who, id)
	return channel.Notice{Title: skill.Plain(view.Headline()), Text: "Your conversation is open.", Path: "/chat/" + view.ConversationID}, err
}

func (a *App) approvalNotice(ctx context.Context, who access.Actor, id string) (channel.Notice, error) {
	approval, err := a.Gate.Approval(ctx, who, id)
	asks := " asks for your approval"
	if approval.Suggestion {
		asks = " suggests this, in your name"
	}
	notice := channel.Notice{
		Title: approval.AgentName + asks, Text: approval.Sentence, Path: "/inbox", Waits: approval.State == "pending",
		Choices: []channel.Choice{{Word: "yes", Label: "Approve"}, {Word: "no", Label: "Deny"}},
	}
	if approval.Shortened() { // nobody should approve what they have not been shown
		notice.Text, notice.Choices = notice.Text+" To approve it, read all of it in your inbox.", notice.Choices[1:]
	}
	return notice, err
}

func (a *App) answerApproval(ctx context.Context, who access.Actor, id, word, _ string) (string, error) {
	tool, outcome := "deny", "Denied. Nothing has changed."
	if word == "yes" {
		tool, outcome = "approve", "Approved, and done."
	}
	_, err := a.Gate.Call(ctx, who, tool, map[string]any{"approvalId": id})
	return outcome, err
}

func (a *App) questionNotice(ctx context.Context, who access.Actor, id string) (channel.Notice, error) {
	q, err := question.Get(ctx, a.db.Read(), id)
	if err == nil && q.Person != who.Person {
		return channel.Notice{}, errUnnamed
	}
	notice := channel.Notice{
		Title: "Your agent asks", Text: skill.Plain(q.Prompt), Path: "/inbox", Free: true,
		Waits: q.State == question.Pending && q.ExpiresAt.UnixMilli() > a.db.Now(),
	}
	for i, option := range q.Options {
		notice.Choices = append(notice.Choices, channel.Choice{Word: strconv.Itoa(i + 1), Label: skill.Plain(option.Label)})
	}
	notice.Choices = append(notice.Choices, channel.Choice{Word: "skip", Label: "Skip"})
	return notice, err
}

func (a *App) answerQuestion(ctx context.Context, who access.Actor, id, word, text string) (string, error) {
	if word == "skip" {
		_, err := skill.Invoke[question.Question](ctx, a.Gate, who, "dismiss_question", question.Target{QuestionID: id})
		return "Skipped.", err
	}
	arguments := map[string]any{"questionId": id, "freeText": text}
	if chosen, err := strconv.Atoi(word); err == nil {
		q, err := question.Get(ctx, a.db.Read(), id)
		if err != nil {
			return "", err
		}
		arguments["selectedOptions"] = []any{q.Options[chosen-1].Label}
	}
	_, err := a.Gate.Call(ctx, who, "answer_pending_question", arguments)
	return "Thanks. Your agent has your answer.", err
}
