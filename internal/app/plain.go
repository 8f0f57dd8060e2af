package app

import (
	"context"
	"slices"

	"parley/internal/assistant/plain"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/discovery/question"
	"parley/internal/discovery/wording"
	"parley/internal/people/network"
)

// wirePlain lets chat answer without a model.
func (a *App) wirePlain() {
	a.Plain = &plain.Agent{Reader: &plain.Reader{Encoder: a.Encoder, Grammar: a.readWording}, Intents: plainIntents{a}, Origin: a.Origin}
	a.Chat.Local = a.Plain.Step
}

func (a *App) readWording(ctx context.Context, text string) (plain.Wording, error) {
	meant, offers, err := a.judge.Meant(ctx, text)
	return plain.Wording{Wish: meant == wording.PlainlyMeant, Perhaps: meant == wording.PerhapsMeant, Offers: offers}, err
}

type plainIntents struct{ *App }

func (p plainIntents) Live(ctx context.Context, who access.Actor) (live []plain.Intent, err error) {
	all, err := p.Intents.All(ctx, who)
	for _, v := range slices.Backward(all) {
		if v.Live() {
			live = append(live, plain.Intent{ID: v.ID, Summary: v.Summary, Side: string(v.Side), Status: string(v.Status), Incognito: v.Incognito})
		}
	}
	return live, err
}

func (p plainIntents) NetworkTitle(ctx context.Context, who access.Actor, id string) (string, error) {
	found, err := network.Get(ctx, p.db.Read(), who, id)
	if fault.Is(err, fault.NotFound) {
		return "a network that you have since left", nil
	}
	return found.Title, err
}

func (p plainIntents) Asking(ctx context.Context, who access.Actor, id string) (bool, error) {
	waiting, err := p.Questions.List(ctx, who, question.Pending)
	return slices.ContainsFunc(waiting, func(q question.Question) bool { return q.ID == id }), err
}

func (p plainIntents) Dismiss(ctx context.Context, who access.Actor, id string) error {
	if waits, err := p.Asking(ctx, who, id); !waits {
		return err
	}
	_, err := skill.Invoke[question.Question](ctx, p.Gate, who, "dismiss_question", question.Target{QuestionID: id})
	return err
}

func (p plainIntents) Fellows(ctx context.Context, who access.Actor, text string) (map[string]string, error) {
	found, err := network.Named(ctx, p.db.Read(), who, text)
	names := map[string]string{}
	for _, one := range found {
		names[one.ID] = one.Name
	}
	return names, err
}
