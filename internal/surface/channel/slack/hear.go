package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"parley/internal/assistant/channel"
)

// errUnreadable is for a payload that no retry would improve.
var errUnreadable = errors.New("the payload is not one of Slack's")

// The subtypes that are still a person's new words. The others are edits, joins and the like.
var spoken = []string{"", "file_share", "thread_broadcast"}

// hear stores what a payload holds for Parley, if anything. Both transports carry the same payloads.
func (c *Channel) hear(ctx context.Context, inbox channel.Inbox, payload []byte) error {
	var kind struct {
		Type  string
		Event struct{ Type string }
	}
	if json.Unmarshal(payload, &kind) != nil {
		return errUnreadable
	}
	switch {
	case kind.Type == "block_actions":
		return hearPress(ctx, inbox, payload)
	case kind.Type == "event_callback" && (kind.Event.Type == "message" || kind.Event.Type == "app_mention"):
		return c.hearMessage(ctx, inbox, payload)
	}
	return nil
}

type callback struct {
	TeamID         string `json:"team_id"`
	Authorizations []struct {
		UserID string `json:"user_id"`
		IsBot  bool   `json:"is_bot"`
	}
	Event struct {
		Type, Subtype, User, Team, Text, Channel, TS string

		UserTeam    string `json:"user_team"`
		BotID       string `json:"bot_id"`
		ChannelType string `json:"channel_type"`
		ThreadTS    string `json:"thread_ts"`
	}
}

func (c *Channel) hearMessage(ctx context.Context, inbox channel.Inbox, payload []byte) (err error) {
	var heard callback
	if json.Unmarshal(payload, &heard) != nil {
		return errUnreadable
	}
	event := heard.Event
	direct := event.ChannelType == "im"
	if event.BotID != "" || event.User == "USLACKBOT" || !slices.Contains(spoken, event.Subtype) || !direct && event.Type != "app_mention" {
		return nil
	}
	if heard.TeamID == "" || event.User == "" || event.Channel == "" || event.TS == "" {
		return errUnreadable
	}

	// Slack waits three seconds for the acknowledgement.
	lookups, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
	defer cancel()
	var self string
	if len(heard.Authorizations) > 0 && heard.Authorizations[0].IsBot {
		self = heard.Authorizations[0].UserID
	} else if self, err = c.ownID(lookups); err != nil {
		return err
	}
	if event.User == self {
		return nil
	}
	// Direct messages are answered outside any thread, where the notices that follow would be buried.
	reply := place{conversation: event.Channel}
	if !direct {
		reply.thread = cmp.Or(event.ThreadTS, event.TS)
	}
	return inbox.Receive(ctx, channel.Incoming{
		// Not event_id: one message can raise two events.
		Key: heard.TeamID + "/" + event.Channel + "/" + event.TS,
		// In a channel that workspaces share, team_id is ours and not the writer's.
		From: channel.SlackAddress(cmp.Or(event.UserTeam, event.Team, heard.TeamID), event.User),
		Text: c.plain(lookups, event.Text, self), Name: c.name(lookups, event.User),
		Place: reply.String(), Shared: !direct,
	})
}

type press struct {
	Team struct{ ID string }
	User struct {
		ID     string
		TeamID string `json:"team_id"`
	}
	Container struct {
		ChannelID string `json:"channel_id"`
		MessageTS string `json:"message_ts"`
		ThreadTS  string `json:"thread_ts"`
	}
	Actions []struct {
		Value    string
		ActionTS string `json:"action_ts"`
	}
}

func hearPress(ctx context.Context, inbox channel.Inbox, payload []byte) error {
	var heard press
	if json.Unmarshal(payload, &heard) != nil {
		return errUnreadable
	}
	team, in := cmp.Or(heard.User.TeamID, heard.Team.ID), heard.Container
	if team == "" || heard.User.ID == "" || in.ChannelID == "" || in.MessageTS == "" || len(heard.Actions) == 0 || heard.Actions[0].Value == "" {
		return errUnreadable
	}
	action, from, message := heard.Actions[0], channel.SlackAddress(team, heard.User.ID), in.ChannelID+"/"+in.MessageTS
	return inbox.Receive(ctx, channel.Incoming{
		Key: strings.Join([]string{message, from, action.Value, action.ActionTS}, "/"), From: from,
		// Anyone who sees a button can press it, so the reply is for their eyes alone.
		Place:   place{conversation: in.ChannelID, thread: in.ThreadTS, aside: true}.String(),
		Pressed: action.Value, Message: message,
	})
}
