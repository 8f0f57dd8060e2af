package slack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"parley/internal/assistant/channel"
)

// Slack's errors are permanent, but for these.
var (
	passing = []string{"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited", "team_added_to_org", "org_login_required"}
	// A message waits for the operator to mend these.
	misconfigured = []string{"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "missing_scope"}
)

// Send posts a message, or updates the one that it replaces.
func (c *Channel) Send(ctx context.Context, message channel.Outgoing) error {
	return classify(c.send(ctx, message))
}

func (c *Channel) send(ctx context.Context, message channel.Outgoing) error {
	_, user, _ := strings.Cut(message.To, ":")
	to, options := parsePlace(message.Place), content(message)
	if conversation, ts, ok := strings.Cut(message.Replaces, "/"); ok {
		_, _, _, err := c.api.UpdateMessageContext(ctx, conversation, ts, options...)
		if !refused(err) {
			return err
		}
		// The message is gone or can no longer be edited, and the person has yet to hear the outcome.
		to = place{}
	}
	if to.thread != "" {
		options = append(options, slackapi.MsgOptionTS(to.thread))
	}
	if to.aside {
		_, err := c.api.PostEphemeralContext(ctx, to.conversation, user, options...)
		return err
	}
	if message.Again {
		// Without the right to look, a second copy is better than none.
		if found, err := c.posted(ctx, to, user, message.Key); found || err != nil && !refused(err) && errorCode(err) != "missing_scope" {
			return err
		}
	}
	_, ts, err := c.api.PostMessageContext(ctx, cmp.Or(to.conversation, user), options...)
	if err == nil && ts == "" {
		return errNotSlack
	}
	return err
}

// content puts the text in a block, whose id is the message's key. Only a verbatim
// block keeps Slack from making a mention of "@channel".
func content(message channel.Outgoing) []slackapi.MsgOption {
	text := &slackapi.TextBlockObject{Type: slackapi.MarkdownType, Text: message.Text, Verbatim: true}
	blocks := []slackapi.Block{slackapi.NewSectionBlock(text, nil, nil, slackapi.SectionBlockOptionBlockID(message.Key), slackapi.SectionBlockOptionExpand(true))}
	var buttons []slackapi.BlockElement
	for i, button := range message.Buttons {
		element := slackapi.NewButtonBlockElement("answer-"+strconv.Itoa(i), button.Value, &slackapi.TextBlockObject{Type: slackapi.PlainTextType, Text: button.Label})
		if button.Primary {
			element.Style = slackapi.StylePrimary
		}
		buttons = append(buttons, element)
	}
	if len(buttons) > 0 {
		blocks = append(blocks, slackapi.NewActionBlock("", buttons...))
	}
	return []slackapi.MsgOption{
		slackapi.MsgOptionText(message.Text, false), slackapi.MsgOptionBlocks(blocks...), slackapi.MsgOptionParse(false),
		// To unfurl a link, Slack fetches it, with whatever a model put in it.
		slackapi.MsgOptionDisableLinkUnfurl(), slackapi.MsgOptionDisableMediaUnfurl(),
	}
}

// posted looks for a message that an earlier attempt may have delivered. It stands
// in for the idempotency key that Slack lacks.
func (c *Channel) posted(ctx context.Context, to place, user, key string) (bool, error) {
	const page, mostPages = 100, 10
	holdsKey := func(message slackapi.Message) bool {
		return message.BotID != "" && slices.ContainsFunc(message.Blocks.BlockSet, func(block slackapi.Block) bool { return block.ID() == key })
	}
	if to.conversation == "" {
		direct, _, _, err := c.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{user}})
		if err != nil {
			return false, err
		} else if direct == nil {
			return false, errNotSlack
		}
		to.conversation = direct.ID
	}
	if to.thread == "" { // newest first, so one page will do
		history, err := c.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{ChannelID: to.conversation, Limit: page})
		return err == nil && slices.ContainsFunc(history.Messages, holdsKey), err
	}
	query := &slackapi.GetConversationRepliesParameters{ChannelID: to.conversation, Timestamp: to.thread, Limit: page}
	for range mostPages { // oldest first
		replies, _, next, err := c.api.GetConversationRepliesContext(ctx, query)
		if found := slices.ContainsFunc(replies, holdsKey); found || err != nil || next == "" {
			return found, err
		}
		query.Cursor = next
	}
	return false, nil
}

func refused(err error) bool {
	code := errorCode(err)
	return code != "" && !slices.Contains(passing, code) && !slices.Contains(misconfigured, code)
}

// classify tells the Service whether to give up, pause or try again.
func classify(err error) error {
	if limited, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		return channel.Wait{For: max(limited.RetryAfter, time.Second)}
	}
	if status, _ := errors.AsType[slackapi.StatusCodeError](err); status.Code == http.StatusTooManyRequests {
		return channel.Wait{For: 30 * time.Second} // it did not say how long
	}
	if refused(err) {
		return channel.Refused{Reason: errorCode(err)}
	}
	return err
}
