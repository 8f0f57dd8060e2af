// Package slack is the channel for one Slack workspace, by Socket Mode or the Events API.
package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"parley/internal/assistant/channel"
)

// DefaultURL is where Slack's Web API is.
const DefaultURL = slackapi.APIURL

// Config names a Slack app. AppToken turns on Socket Mode, and SigningSecret the Events API.
type Config struct {
	BotToken, AppToken, SigningSecret string
	// URL is that of the Web API. Empty means DefaultURL.
	URL string
	// Silence is how long a socket may go without a ping before it counts as dead. Zero means a minute.
	Silence time.Duration
}

// Format keeps the secrets out of whatever prints a Config.
func (Config) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "slack.Config{redacted}") }

// Channel implements channel.Channel.
type Channel struct {
	config Config
	api    *slackapi.Client
	// self is the bot's user id, once Slack has told it.
	self  atomic.Pointer[string]
	names *lru.Cache[string, string]
}

// New makes no call, so a server starts while Slack is down.
func New(config Config) *Channel {
	config.Silence = cmp.Or(config.Silence, time.Minute)
	client := &http.Client{
		Timeout: 15 * time.Second,
		// The token is in the body, which a redirect would carry along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	names, _ := lru.New[string, string](4096) // only a size below 1 fails
	return &Channel{config: config, names: names, api: slackapi.New(config.BotToken,
		slackapi.OptionAPIURL(strings.TrimSuffix(cmp.Or(config.URL, DefaultURL), "/")+"/"),
		slackapi.OptionAppLevelToken(config.AppToken), slackapi.OptionHTTPClient(client))}
}

// Traits describes mrkdwn, and the most that a section block holds.
func (*Channel) Traits() channel.Traits {
	return channel.Traits{
		Name: "slack", Title: "Slack", Reach: "Parley in Slack, as a direct message", Buttons: true, Longest: 3000,
		Markup: channel.Markup{
			Bold: "*", Italic: "_", Strike: "~", Code: "`", Fence: "```", Escape: escape,
			Link: func(label, url string) string { return "<" + url + "|" + label + ">" },
		},
	}
}

// Check tries both tokens, and the bot's scopes. Slack has no way to try a signing secret.
func (c *Channel) Check(ctx context.Context) error {
	who, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return explain("bot token", err)
	}
	if who.UserID == "" {
		return errNotSlack
	}
	if listed := who.Header.Get("X-OAuth-Scopes"); listed != "" {
		granted := strings.Split(strings.ReplaceAll(listed, " ", ""), ",")
		if missing := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(granted, scope) }); len(missing) > 0 {
			return fmt.Errorf("the Slack app lacks %s: give it the manifest from 'parley slack-manifest', and reinstall it", strings.Join(missing, ", "))
		}
	}
	if c.config.AppToken != "" {
		_, err = c.socketURL(ctx)
	}
	return err
}

// errNotSlack is for a reply with neither a result nor an error, which the library takes for success.
var errNotSlack = errors.New("the reply is not one of Slack's: check the API's URL, and any proxy")

func explain(token string, err error) error {
	if code := errorCode(err); code != "" && !slices.Contains(passing, code) {
		return fmt.Errorf("the %s was refused by Slack (%s): copy it again from the app's settings", token, code)
	}
	return fmt.Errorf("cannot reach Slack: %w", err)
}

// errorCode returns the error of an {"ok": false} reply, or "".
func errorCode(err error) string {
	refusal, _ := errors.AsType[slackapi.SlackErrorResponse](err)
	return refusal.Err
}

func (c *Channel) ownID(ctx context.Context) (string, error) {
	if id := c.self.Load(); id != nil {
		return *id, nil
	}
	who, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return "", explain("bot token", err)
	}
	if who.UserID == "" {
		return "", errNotSlack
	}
	c.self.Store(&who.UserID)
	return who.UserID, nil
}

// place is a conversation, and perhaps a thread in it.
type place struct {
	conversation, thread string
	// aside means that only the person addressed is to see what is sent.
	aside bool
}

func (p place) String() string {
	if p.aside {
		return p.conversation + "/" + p.thread + "/aside"
	}
	return p.conversation + "/" + p.thread
}

func parsePlace(text string) (p place) {
	p.conversation, text, _ = strings.Cut(text, "/")
	p.thread, _, p.aside = strings.Cut(text, "/")
	return p
}
