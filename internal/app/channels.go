package app

import (
	"context"

	"parley/internal/assistant/channel"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/pool"
	"parley/internal/discovery/question"
)

// MessagingConfig says from where else people can reach their agent.
type MessagingConfig struct {
	Channels []channel.Channel
	// InternalSecret, if set, opens the routes under /api/internal.
	InternalSecret string
}

// String keeps the secrets out of anything printed.
func (MessagingConfig) String() string { return "[redacted]" }

// messaging is the part of an App that reaches people in Slack and iMessage.
type messaging struct{ Channels *channel.Service }

func (a *App) wireChannels() {
	channels := channel.New(a.db, a.Jobs, a.Messaging.Channels)
	channels.Bus, channels.Log, channels.Origin = a.Bus, a.Log, a.Origin
	channels.Chat, channels.Topics, channels.Outside = a.Chat, a.channelTopics(), a.Messaging.InternalSecret != ""
	a.Channels = channels
	a.sweeps.Add(channels.Sweep)
	a.Accounts.AddExport("channels", func(ctx context.Context, who access.Actor) (any, error) { return channels.Links(ctx, who) })
	a.Bus.Subscribe(channels.OnAnswered, chat.Answered)

	// notify takes the keys of an event's detail that name people. Each hears only what they may see.
	notify := func(topic string, keys ...string) bus.Subscriber {
		return func(ctx context.Context, tx *store.Tx, event bus.Event) error {
			var people []string
			for _, key := range keys {
				people = append(people, event.Detail[key])
			}
			return channels.Notify(ctx, tx, channel.Subject{Topic: topic, ID: event.Subject}, people...)
		}
	}
	a.Bus.Subscribe(notify(introductionTopic, "seeker", "provider"), opportunity.Agree.Event(), opportunity.Consent.Event())
	a.Bus.Subscribe(notify(bothYesTopic, "seeker", "provider"), opportunity.Accept.Event())
	a.Bus.Subscribe(notify(approvalTopic, "user"), skill.ApprovalAsked)
	asks := notify(questionTopic, "user")
	a.Bus.Subscribe(func(ctx context.Context, tx *store.Tx, event bus.Event) error {
		if event.Detail["kind"] == string(question.Pool) { // most are not worth an interruption
			return nil
		}
		return asks(ctx, tx, event)
	}, question.Asked)
	a.Bus.Subscribe(asks, pool.Pushed)
}
