package channel_test

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/assistant/channel"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/channel/imessage/photontest"
)

type M = apitest.M

const (
	anaPhone, boPhone, strangerPhone = "+15550100001", "+15550100002", "+15550100003"
	secret                           = "an internal secret of some length"
)

// office is a channel with buttons and shared places, and no protocol.
type office struct {
	mutex sync.Mutex
	inbox channel.Inbox
	sent  []channel.Outgoing
}

var marked = channel.Traits{Name: "office", Title: "Office", Buttons: true, Longest: 400, Markup: channel.Markup{
	Bold: "*", Italic: "_", Strike: "~", Code: "`", Fence: "```",
	Escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
	Link:   func(label, url string) string { return "<" + url + "|" + label + ">" },
}}

func (o *office) Traits() channel.Traits                      { return marked }
func (o *office) Check(context.Context) error                 { return nil }
func (o *office) Listen(context.Context, channel.Inbox) error { return nil }
func (o *office) Webhook(inbox channel.Inbox) http.Handler    { o.inbox = inbox; return nil }

func (o *office) Send(_ context.Context, message channel.Outgoing) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.sent = append(o.sent, message)
	return nil
}

func (o *office) unread() (sent []channel.Outgoing) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	sent, o.sent = o.sent, nil
	return sent
}

// world is a server with iMessage and an office.
type world struct {
	*apitest.Server
	photon *photontest.Photon
	office *office
	model  *llmtest.Server
}

// each runs test on both databases. Without a script there is no model.
func each(t *testing.T, webhook bool, script func(llmtest.Prompt) llmtest.Answer, test func(*testing.T, world)) {
	storetest.Each(t, func(t *testing.T, config store.Config) {
		w := world{photon: photontest.Start(t), office: &office{}}
		options := []apitest.Option{apitest.NoEncoder, apitest.Configure(func(c *app.Config) {
			c.Messaging = app.MessagingConfig{Channels: []channel.Channel{w.photon.Channel(webhook), w.office}, InternalSecret: secret}
		})}
		if script != nil {
			w.model = llmtest.Start(t, script)
			options = append(options, apitest.Model(w.model))
		}
		w.Server = apitest.Start(t, config, options...)
		test(t, w)
	})
}

// parrot is a model that says what it was last told.
func parrot(prompt llmtest.Prompt) llmtest.Answer {
	return llmtest.Answer{Text: "Re: " + prompt.Last().Text}
}

var codeOnPage = regexp.MustCompile(`>link (\w+)<`)

func code(u *apitest.User) string {
	return codeOnPage.FindStringSubmatch(u.Browser.Do("POST", "/settings/channels/code", url.Values{}).Want(200).Text)[1]
}

// text sends an iMessage, and returns all that the phone then has.
func (w world) text(phone, text string) []string {
	w.T.Helper()
	w.photon.Deliver(w.URL, w.photon.Text(phone, text))
	return w.phone(phone)
}

func (w world) phone(phone string) []string { w.T.Helper(); w.Drain(); return w.photon.Unread(phone) }

func (w world) linkPhone(u *apitest.User, phone string) {
	w.T.Helper()
	w.want(w.text(phone, "link "+code(u)), "Linked to "+u.Name)
}

// write puts a message into the office, and returns all that is then sent there.
func (w world) write(message channel.Incoming) []channel.Outgoing {
	w.T.Helper()
	if message.Key = rand.Text(); message.Place == "" {
		message.Place = "dm-" + message.From
	}
	if err := w.office.inbox.Receive(w.T.Context(), message); err != nil {
		w.T.Fatal(err)
	}
	w.Drain()
	return w.office.unread()
}

func (w world) linkOffice(u *apitest.User) {
	w.T.Helper()
	w.want(texts(w.write(channel.Incoming{From: u.Name, Text: "link " + code(u)})), "Linked to "+u.Name)
}

func texts(sent []channel.Outgoing) (all []string) {
	for _, message := range sent {
		all = append(all, message.Text)
	}
	return all
}

// want ends the test unless there is exactly one message for each part, and holds it.
func (w world) want(got []string, parts ...string) []string {
	w.T.Helper()
	if len(got) != len(parts) {
		w.T.Fatalf("got %q, want %q", got, parts)
	}
	for i, part := range parts {
		if !strings.Contains(got[i], part) {
			w.T.Fatalf("got %q, want %q", got, parts)
		}
	}
	return got
}

func (w world) wantRows(rows string, want int) {
	w.T.Helper()
	var got int
	if err := w.DB().Read().QueryRowContext(w.T.Context(), "SELECT COUNT(*) FROM "+rows).Scan(&got); err != nil || got != want {
		w.T.Fatalf("%s: %d rows, want %d (%v)", rows, got, want, err)
	}
}

func (w world) wantCalls(want int) {
	w.T.Helper()
	if got := len(w.model.Prompts()); got != want {
		w.T.Fatalf("the model was called %d times, want %d", got, want)
	}
}

func linkPath(u *apitest.User) string {
	return "/settings/channels/" + u.Browser.Do("GET", "/settings/export", nil).Str("channels.0.id")
}
