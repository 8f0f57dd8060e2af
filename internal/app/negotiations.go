package app

import (
	"context"
	"slices"

	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/modeltier/negotiator"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
	"parley/internal/people/agent"
)

// negotiating is the part of an App in which agents take turns, and remember.
type negotiating struct {
	Negotiations *negotiation.Service
	Notebook     *notebook.Service
}

func (a *App) wireNegotiations(negotiations *negotiation.Service) {
	a.Negotiations = negotiations
	negotiations.Agents, negotiations.Cards, negotiations.Terms, negotiations.Questions = a.Agents, a.judge, a.judge, a.Questions
	a.Notebook = &notebook.Service{DB: a.db, Bus: a.Bus, Log: a.Log, Nearness: a.judge.Nearness}
	negotiations.Bus, negotiations.Notebook = a.Bus, a.Notebook
	if a.judging.Available() {
		byModel := negotiator.Agent{Models: a.judging, Local: a.judge}
		negotiations.Agent, negotiations.AtATime, negotiations.Cards, a.Notebook.Reflector = byModel, negotiator.AtATime, byModel, byModel
	}
	negotiations.Register(a.Jobs)
	a.Bus.Subscribe(negotiations.OnNoteSaved, notebook.Saved)
	a.Bus.Subscribe(negotiations.OnAgentChanged, agent.Changed)
	a.Bus.Subscribe(negotiations.OnSettled, question.Settled)
	a.Bus.Subscribe(negotiations.OnFollowedUp, question.Settled)
	a.Bus.Subscribe(negotiations.OnDeleting, account.Deleting)
	a.Gate.Add(negotiations.Skills()...)
	a.Accounts.AddExport("negotiations", func(ctx context.Context, who access.Actor) (any, error) {
		views, _, err := negotiations.List(ctx, who, negotiation.Filter{})
		return views, err
	})
	a.wireNotebook()
	a.wireApprovals()
	a.sweeps.Add(negotiations.Sweep, negotiations.SweepCards, negotiations.LapseQuestions)
}

func (a *App) wireNotebook() {
	a.Notebook.Episodes = map[notebook.Occasion]func(context.Context, notebook.Due) (notebook.Episode, error){
		notebook.Negotiation: a.Negotiations.Episode, notebook.Chat: a.chatEpisode,
	}
	a.Notebook.Register(a.Jobs)
	a.Gate.Add(a.Notebook.Skills()...)
	a.Gate.Name("noteId", a.Notebook.Name)
	a.Bus.Subscribe(func(ctx context.Context, tx *store.Tx, event bus.Event) error {
		return a.Notebook.Later(ctx, tx, notebook.Due{Person: event.Detail["user"], Occasion: notebook.Chat, Subject: event.Detail["thread"], Start: event.Subject})
	}, chat.Answered)
	a.Accounts.AddExport("negotiatorMemory", func(ctx context.Context, who access.Actor) (any, error) { return a.Notebook.List(ctx, who) })
	a.sweeps.Add(a.Notebook.Sweep)
}

// chatEpisode returns what a person has said in a chat since the last reflection. The replies are left
// out, since they may hold what a web page said, and so are the chats of a shared place or an outside agent.
func (a *App) chatEpisode(ctx context.Context, due notebook.Due) (episode notebook.Episode, err error) {
	const latest = 20
	read, err := a.Chat.Read(ctx, access.Person(due.Person), due.Subject)
	start := slices.IndexFunc(read.Entries, func(e chat.Entry) bool { return e.Turn == due.Start })
	if err != nil || start < 0 || read.Shared || read.AgentID != "" {
		return episode, err
	}
	for _, e := range read.Entries[start:] {
		if e.Kind == chat.Said {
			episode.Lines = append(episode.Lines, notebook.Line{Own: true, Text: e.Text})
		}
	}
	episode.Lines = episode.Lines[max(0, len(episode.Lines)-latest):]
	return episode, nil
}
