package channel

import (
	"context"
	"regexp"
	"strings"

	"parley/internal/assistant/channel/internal/query"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/account"
)

const (
	apology      = "Something went wrong on the server. Try again."
	settingsPath = "/settings/channels"
)

var linkCommand = regexp.MustCompile("(?i)^[`\"“]?link\\s+([a-z]*\\d[a-z\\d]*)[`\"”.!]*$")

// privately returns where a reply goes that only the sender may read.
func privately(message Incoming) destination {
	if message.Shared {
		return destination{}
	}
	return destination{place: message.Place}
}

// inPlace returns where a message came from.
func inPlace(message Incoming) destination {
	return destination{place: message.Place, shared: message.Shared}
}

// hear works on a message, and takes it off its line in the transaction of its one reply.
func (s *Service) hear(ctx context.Context, row query.ChannelQueue, message Incoming) error {
	p, err := sender(ctx, s.DB.Read(), row.Channel, message)
	if err != nil {
		return err
	}
	why := apology
	if row.Attempts <= mostTries {
		if r, ok := replyIn(message); ok && p.ID != "" {
			return s.answer(ctx, row, p, message, r)
		}
		err = s.finish(ctx, row, func(tx *store.Tx) error { return s.respond(ctx, tx, p, message) })
		if why = refusal(err); why == "" {
			return err
		}
	}
	return s.finish(ctx, row, func(tx *store.Tx) error {
		if fault.Is(err, fault.Throttled) && s.greetings.take(digest("throttled", p.Channel, p.Address)) != nil {
			return nil
		}
		return s.say(ctx, tx, p, privately(message), why)
	})
}

func (s *Service) respond(ctx context.Context, tx *store.Tx, p party, message Incoming) error {
	command := linkCommand.FindStringSubmatch(message.Text)
	if message.Shared {
		voided, err := s.voidCodes(ctx, tx, message.Text)
		if err != nil {
			return err
		}
		if voided || command != nil {
			if !voided && s.greetings.take(digest("code", p.Channel, p.Address)) != nil {
				return nil
			}
			return s.say(ctx, tx, p, inPlace(message), "Others can read this, so that code no longer works. Make a new one, and send it to me in a direct message.")
		}
	}
	switch {
	case command != nil:
		return s.welcome(ctx, tx, p, message, command[1])
	case p.ID == "":
		return s.instruct(ctx, tx, p, message)
	case strings.EqualFold(strings.TrimRight(message.Text, ".!"), "unlink"):
		if err := s.unlink(ctx, tx, actorOf(p), p.ID); err != nil {
			return err
		}
		p.ID = ""
		return s.say(ctx, tx, p, privately(message), "Unlinked. Nothing more will come here.")
	case message.Text == "":
		return s.say(ctx, tx, p, inPlace(message), "What can I do for you?")
	}
	return s.pass(ctx, tx, p, message)
}

// welcome links the sender, and names the account, in case somebody else handed them the code.
func (s *Service) welcome(ctx context.Context, tx *store.Tx, p party, message Incoming, code string) error {
	p.Place = message.Place
	p, err := s.link(ctx, tx, p, code)
	if err != nil {
		return err
	}
	if err := query.New(tx).OwnSeen(ctx, query.OwnSeenParams{Digest: digest(p.Channel, message.Key), UserID: store.Null(p.UserID)}); err != nil {
		return err
	}
	user, err := account.Details(ctx, tx, p.UserID)
	if err != nil {
		return err
	}
	return s.post(ctx, tx, p, inPlace(message), s.draftOf(p, Notice{
		Title: "Linked to " + skill.Plain(user.Name) + " (" + user.Email + ").",
		Text:  "Tell me what you seek or offer. Your introductions will come here too. If this is not your account, send “unlink”.",
	}).messages())
}

// instruct is rate-limited, as the stranger may be a program that answers every message.
func (s *Service) instruct(ctx context.Context, tx *store.Tx, p party, message Incoming) error {
	if s.greetings.take(digest(p.Channel, p.Address)) != nil {
		return nil
	}
	return s.say(ctx, tx, p, inPlace(message), "I don’t know you yet. Make a code in [your Parley settings]("+settingsPath+"), then send me “link” and that code in a direct message.")
}
