package channel

import (
	"context"
	"strings"

	"parley/internal/assistant/channel/internal/query"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
)

// pass gives a message to the person's agent. The chat knows a thread by its link, and its place if that is shared.
func (s *Service) pass(ctx context.Context, tx *store.Tx, p party, message Incoming) error {
	said := chat.Message{Text: message.Text, Place: p.ID, Shared: message.Shared}
	if message.Shared {
		said.Place += " " + message.Place
	} else {
		said.Title = s.named(p.Channel).Traits().Title
	}
	if !message.Shared && message.Place != p.Place {
		if err := query.New(tx).SetPlace(ctx, query.SetPlaceParams{ID: p.ID, Place: message.Place}); err != nil {
			return err
		}
	}
	_, err := s.Chat.Say(ctx, tx, actorOf(p), said)
	return err
}

// OnAnswered sends the agent's answer to the channel in which its person asked.
// An approval or a question that it raised goes to their direct messages, even with notices off.
func (s *Service) OnAnswered(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if len(s.channels) == 0 {
		return nil
	}
	answer, err := chat.ReadAnswer(ctx, tx, access.System, event.Subject)
	if err != nil || answer.Place == "" {
		return err
	}
	linkID, place, _ := strings.Cut(answer.Place, " ")
	p, err := optional(query.New(tx).GetLink(ctx, linkID))
	if err != nil || p.UserID != answer.PersonID {
		return err
	}
	for _, card := range answer.Cards {
		if _, known := s.Topics[card.Kind]; known {
			if err := s.pushWork(ctx, tx, p, item{Notify: &Subject{card.Kind, card.ID}}); err != nil {
				return err
			}
		}
	}
	if !answer.Shared {
		place = p.Place
	}
	return s.say(ctx, tx, p, destination{place: place, shared: answer.Shared}, answer.Text)
}
