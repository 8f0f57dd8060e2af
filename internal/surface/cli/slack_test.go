package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"parley/internal/surface/channel/slack/slacktest"
)

func TestSlackManifest(t *testing.T) {
	d := newDesk(t)
	socket := succeeded(t, d.try("slack-manifest")).stdout
	wantText(t, socket, `"socket_mode_enabled": true`, `"messages_tab_enabled": true`, `"messages_tab_read_only_enabled": false`, `"message.im"`, `"app_mention"`)
	wantNoText(t, socket, "request_url")
	t.Setenv("PARLEY_PUBLIC_URL", "https://parley.example/")
	events := succeeded(t, d.try("slack-manifest")).stdout
	wantText(t, events, `"socket_mode_enabled": false`)
	if strings.Count(events, `"request_url": "https://parley.example/channels/slack"`) != 2 {
		t.Errorf("events and presses do not both have the URL: %s", events)
	}
	wantText(t, succeeded(t, d.try("slack-manifest", "--socket-mode")).stdout, `"socket_mode_enabled": true`)
	wantText(t, d.try("slack-manifest", "--public-url", "http://parley.example").stderr, "must start with https://")
}

func TestHalfASlackSetUpIsRefused(t *testing.T) {
	d := newDesk(t)
	t.Setenv("PARLEY_SLACK_URL", slacktest.Start(t).Config(true).URL)
	for line, message := range map[string]string{
		"--slack-bot-token=xoxb-hush":                                           "needs --slack-app-token",
		"--slack-signing-secret=hush":                                           "needs --slack-bot-token",
		"--slack-bot-token=xapp-hush --slack-app-token=xoxb-hush":               "must start with xoxb-",
		"--slack-bot-token=xoxb-hush --slack-app-token=hush":                    "must start with xapp-",
		"--slack-bot-token=xoxb-hush --slack-signing-secret=xapp-hush":          "was given a token",
		"--slack-bot-token=xoxb-hush\n --slack-signing-secret=hush":             "line break",
		"--slack-bot-token=xoxb-hush --slack-signing-secret=hush --slack-url=x": "--slack-url must be like",
	} {
		got := d.try(strings.Split("serve "+line, " ")...)
		if got.status != 2 {
			t.Errorf("%s: exit status %d, want 2", line, got.status)
		}
		wantText(t, got.stderr, message)
		wantNoText(t, got.stderr, "hush")
	}
}

func TestServeOutlastsSlackBeingDown(t *testing.T) {
	d, fake := newDesk(t), slacktest.Start(t)
	t.Setenv("PARLEY_SLACK_URL", fake.Config(true).URL)
	t.Setenv("PARLEY_SLACK_BOT_TOKEN", slacktest.BotToken)
	t.Setenv("PARLEY_SLACK_APP_TOKEN", slacktest.AppToken)
	wantText(t, d.try("doctor").stdout, "It takes both tokens")
	wrong := d.try("doctor", "--slack-bot-token", "xoxb-hush")
	wantText(t, wrong.stdout, "the bot token was refused by Slack (invalid_auth)")
	wantNoText(t, wrong.stdout+wrong.stderr, "hush")

	fake.Down(true)
	tries := fake.Calls("apps.connections.open")
	origin, stop := d.listening(false, "serve")
	fake.Until("a failed attempt", func() bool { return fake.Calls("apps.connections.open") > tries })
	response, err := http.Get(origin + "/health")
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		t.Errorf("/health answers %d while Slack is down", response.StatusCode)
	}
	fake.Down(false)
	fake.Deliver(fake.DM("U0NEW", "hello"))
	fake.Await(slacktest.Direct("U0NEW"), origin+"/settings/channels")
	stop()
}
