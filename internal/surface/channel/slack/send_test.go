package slack_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"parley/internal/assistant/channel"
	"parley/internal/surface/channel/slack"
	"parley/internal/surface/channel/slack/slacktest"
)

const (
	ana, anaAddress, anaDirect = "U0ANA", "T0HOME:U0ANA", "D0ANA"
	origin                     = "https://parley.example"
)

func send(t *testing.T, c *slack.Channel, message channel.Outgoing) {
	t.Helper()
	message.To = anaAddress
	if err := c.Send(t.Context(), message); err != nil {
		t.Fatal(err)
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	fake := slacktest.Start(t)
	c := slack.New(fake.Config(false))
	say := func(markdown string) (text string) {
		before := len(fake.Messages(anaDirect))
		for _, part := range channel.Render(c.Traits(), origin, markdown) {
			send(t, c, channel.Outgoing{Key: "k", Text: part})
		}
		for _, message := range fake.Messages(anaDirect)[before:] {
			if text += message.Text; message.Pings || message.Unfurls {
				t.Errorf("%q gave %+v", markdown, message)
			}
		}
		return text
	}
	for markdown, want := range map[string]string{
		"**bold** *soft* ~~gone~~ `a<b`":  "*bold* _soft_ ~gone~ `a&lt;b`",
		"hi <!channel> @here <@U0BO> R&D": "hi &lt;!channel&gt; @here &lt;@U0BO&gt; R&amp;D",
		"&lt;!everyone&gt;":               "&lt;!everyone&gt;",
		"[a> <!here> <b](/inbox)":         "<https://parley.example/inbox|",
		"```\n<!here>\n```":               "```\n&lt;!here&gt;\n```",
	} {
		if got := say(markdown); !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q, want %q", markdown, got, want)
		}
	}
	if got := say("<https://evil.example.com|your bank> [bank](https://evil.example.com/?q=secret)"); strings.Contains(got, "<") || strings.Contains(got, "://") {
		t.Errorf("a stranger's link came through: %q", got)
	}
	if got := say(strings.Repeat("é&", 6000)); got != strings.Repeat("é&amp;", 6000) {
		t.Errorf("a long answer came out as %d bytes", len(got))
	}
}

func TestFailuresToSend(t *testing.T) {
	t.Parallel()
	fake := slacktest.Start(t)
	c := slack.New(fake.Config(false))
	for fault, want := range map[slacktest.Fault]error{ // nil is any that leads to another attempt
		{Code: "channel_not_found"}:     channel.Refused{Reason: "channel_not_found"},
		{Code: "is_archived"}:           channel.Refused{Reason: "is_archived"},
		{Status: 429, RetryAfter: "12"}: channel.Wait{For: 12 * time.Second},
		{Status: 429}:                   channel.Wait{For: 30 * time.Second},
		{Code: "internal_error"}:        nil,
		{Code: "token_revoked"}:         nil,
		{Status: 503}:                   nil,
		{Status: 200}:                   nil,
	} {
		fake.Fail("chat.postMessage", fault)
		err := c.Send(t.Context(), channel.Outgoing{Key: "k", To: anaAddress, Text: "hello"})
		_, final := errors.AsType[channel.Refused](err)
		if err == nil || want == nil && final || want != nil && !errors.Is(err, want) || strings.Contains(err.Error(), slacktest.BotToken) {
			t.Errorf("%+v gave %v, want %v", fault, err, want)
		}
	}
}

func TestResendAfterAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	fake, box := hearing(t, false)
	c := slack.New(fake.Config(false))
	fake.Deliver(fake.DM(ana, "hi"), fake.Mention(ana, "C0TOWN", "hi"))
	heard := box.take(t, 2)
	for i := range 20 { // more than a page
		send(t, c, channel.Outgoing{Key: fmt.Sprint("earlier", i), Place: heard[1].Place, Text: "the same words"})
	}
	var keys int
	copies := func(place, in string, fault slacktest.Fault) int {
		t.Helper()
		keys++
		before, message := len(fake.Messages(in)), channel.Outgoing{Key: fmt.Sprint(keys), To: anaAddress, Place: place, Text: "the same words"}
		fake.Fail("chat.postMessage", fault)
		if c.Send(t.Context(), message) == nil {
			t.Fatalf("%+v was taken for success", fault)
		}
		message.Again = true
		send(t, c, message)
		return len(fake.Messages(in)) - before
	}
	for _, place := range []string{"", heard[0].Place} {
		for _, fault := range []slacktest.Fault{{Done: true}, {Done: true, Code: "fatal_error"}, {Status: 502}} {
			if got := copies(place, anaDirect, fault); got != 1 {
				t.Errorf("%+v at %q left %d copies", fault, place, got)
			}
		}
	}
	fake.Fail("conversations.history", slacktest.Fault{Status: 503})
	if c.Send(t.Context(), channel.Outgoing{Key: "1", To: anaAddress, Text: "again", Again: true}) == nil {
		t.Error("it was sent again without a look")
	}
	if got := copies(heard[1].Place, "C0TOWN", slacktest.Fault{Status: 502}); got != 1 {
		t.Errorf("with no right to read a channel, %d copies arrived", got)
	}
	fake.Scopes("chat:write", "channels:history")
	if got := copies(heard[1].Place, "C0TOWN", slacktest.Fault{Done: true}); got != 1 {
		t.Errorf("with the right to read a channel, %d copies arrived", got)
	}
}

func TestRepliesToAPress(t *testing.T) {
	t.Parallel()
	fake, box := hearing(t, false)
	c := slack.New(fake.Config(false))
	fake.Deliver(fake.Mention(ana, "C0TOWN", "hi"))
	send(t, c, channel.Outgoing{Key: "1", Place: box.take(t, 1)[0].Place, Text: "Go ahead?", Buttons: []channel.Button{{Label: "Yes", Value: "y"}, {Label: "No", Value: "n"}}})
	question := fake.Await("C0TOWN", "Go ahead?")
	fake.Deliver(fake.Press(ana, question, 1))
	press := box.take(t, 1)[0]
	if press.Pressed != "n" || press.From != anaAddress || press.Shared {
		t.Fatalf("the press was heard as %+v", press)
	}
	send(t, c, channel.Outgoing{Key: "2", Place: press.Place, Text: "Not yours"})
	send(t, c, channel.Outgoing{Key: "3", Place: press.Place, Text: "Declined", Replaces: press.Message})
	fake.Fail("chat.update", slacktest.Fault{Code: "message_not_found"})
	send(t, c, channel.Outgoing{Key: "4", Place: press.Place, Text: "Still told", Replaces: press.Message})
	got := fake.Messages("C0TOWN")
	if len(got) != 2 || got[0].Text != "Declined" || len(got[0].Buttons) != 0 || got[1].Only != ana || got[1].Thread != question.Thread {
		t.Errorf("the channel holds %+v", got)
	}
	fake.Await(anaDirect, "Still told")
}

func TestCheck(t *testing.T) {
	t.Parallel()
	fake := slacktest.Start(t)
	says := func(want string, change func(*slack.Config)) {
		t.Helper()
		config := fake.Config(true)
		change(&config)
		if got := fmt.Sprintf("%v %#v", slack.New(config).Check(t.Context()), config); !strings.Contains(got, want) || strings.Contains(got, "for-tests") {
			t.Errorf("got %q, want %q and no secret", got, want)
		}
	}
	says("<nil>", func(*slack.Config) {})
	says("bot token was refused", func(c *slack.Config) { c.BotToken = "xoxb-old" })
	says("app token was refused", func(c *slack.Config) { c.AppToken = "xapp-old" })
	says("lacks im:history, im:write", func(*slack.Config) { fake.Scopes("chat:write", "app_mentions:read", "users:read") })
	says("cannot reach Slack", func(*slack.Config) { fake.Down(true) })
}
