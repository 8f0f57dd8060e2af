package slack_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/assistant/channel"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/channel/slack"
	"parley/internal/surface/channel/slack/slacktest"
)

const bo, boDirect = "U0BO", "D0BO"

// workspace is a running Parley, with a Slack in which Ana and Bo have linked their accounts.
type workspace struct {
	*apitest.Server
	slack   *slacktest.Slack
	model   *llmtest.Server
	ana, bo *apitest.User
	town    string
}

func TestThroughAServer(t *testing.T) {
	bothModes(t, func(t *testing.T, socketMode bool) {
		storetest.Each(t, func(t *testing.T, database store.Config) {
			w := workspace{slack: slacktest.Start(t), model: llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
				return llmtest.Answer{Text: "**Heard** " + p.Last().Text}
			})}
			w.Server = apitest.Start(t, database, apitest.NoEncoder, apitest.Model(w.model), apitest.Configure(func(c *app.Config) {
				c.Messaging.Channels = []channel.Channel{slack.New(w.slack.Config(socketMode))}
			}))
			if !socketMode {
				w.slack.Webhook = w.URL + slack.Path
			}
			town, err := w.Enrolment.Enrol(t.Context(), access.System, "Town", 1, []roster.Person{
				{Name: "Ana", Email: "ana@example.org"},
				{Name: "Bo", Email: "bo@example.org", Offering: []roster.Answer{{Text: "I am a plumber"}}},
			})
			if err != nil {
				t.Fatal(err)
			}
			w.town, w.ana, w.bo = town.ID, w.User("Ana"), w.User("Bo")
			w.link(ana, w.ana)
			w.link(bo, w.bo)

			w.eachMessageHasOneReply(t)
			w.memoryStaysOutOfChannels(t)
			w.anApprovalIsSettledOnce(t)
			w.anIntroductionIsAnsweredByButton(t)
			if !socketMode {
				w.aBadSignatureIsRefused(t)
			}
		})
	})
}

func (w workspace) link(member string, user *apitest.User) {
	w.slack.Deliver(w.slack.DM(member, "hello"))
	w.slack.Await(slacktest.Direct(member), "<"+w.URL+"/settings/channels|")
	page := user.Browser.Do("POST", "/settings/channels/code", url.Values{}).Want(200).Text
	w.slack.Deliver(w.slack.DM(member, regexp.MustCompile(`>(link \w+)<`).FindStringSubmatch(page)[1]))
	w.slack.Await(slacktest.Direct(member), "Linked to "+user.Name)
}

// count returns how many messages in a channel hold text, once all work is done.
func (w workspace) count(in, text string) int {
	w.Drain()
	return len(slices.DeleteFunc(w.slack.Messages(in), func(m slacktest.Message) bool { return !strings.Contains(m.Text, text) }))
}

func (w workspace) eachMessageHasOneReply(t *testing.T) {
	if calls := len(w.model.Prompts()); calls != 0 {
		t.Errorf("strangers and codes caused %d model calls", calls)
	}
	thrice := w.slack.DM(ana, "thrice &lt;!channel&gt;")
	for retry := range 3 {
		if !w.slack.Try(thrice, retry) {
			t.Errorf("delivery %d was not acknowledged", retry)
		}
	}
	w.slack.Deliver(w.slack.With(thrice, nil)) // under another event_id
	reply := w.slack.Await(anaDirect, "*Heard* thrice &lt;!channel&gt;")
	w.Drain()

	calls := len(w.model.Prompts())
	w.slack.Deliver(w.slack.Echo(reply), w.slack.With(w.slack.DM(ana, "edited"), M{"subtype": "message_changed"}))
	if w.Drain(); len(w.model.Prompts()) != calls {
		t.Error("an echo or an edit caused a model call")
	}

	w.slack.Fail("chat.postMessage", slacktest.Fault{Done: true})
	w.slack.Try(w.slack.DM(ana, "only retried"), 2)
	w.slack.Await(anaDirect, "only retried")
	w.slack.Deliver(w.slack.DM(ana, "the last")) // its reply waits behind the resend
	w.slack.Await(anaDirect, "the last")
	for _, text := range []string{"thrice", "only retried"} {
		if got := w.count(anaDirect, text); got != 1 {
			t.Errorf("%q got %d replies", text, got)
		}
	}
}

func (w workspace) memoryStaysOutOfChannels(t *testing.T) {
	const planted = "marzipan"
	w.ana.Browser.MustTool("save_memory", M{"text": "My favourite sweet is " + planted})
	shown := func(payload M, in, text string) bool {
		before := len(w.model.Prompts())
		w.slack.Deliver(payload)
		w.slack.Await(in, text)
		w.Drain()
		return slices.ContainsFunc(w.model.Prompts()[before:], func(p llmtest.Prompt) bool { return p.Contains(planted) })
	}
	if !shown(w.slack.DM(ana, "which sweet do I like?"), anaDirect, "which sweet") {
		t.Error("her memory was not recalled in private")
	}
	mention := w.slack.Mention(ana, "C0TOWN", "which sweet do I like?")
	if shown(mention, "C0TOWN", "which sweet") || shown(w.slack.DM(bo, "which sweet does Ana like?"), boDirect, "which sweet") {
		t.Error("her memory was in a prompt whose answer others read")
	}
	w.slack.Deliver(w.slack.With(mention, M{"type": "message", "channel_type": "channel"}))
	w.Drain()
	if got := w.slack.Messages("C0TOWN"); len(got) != 1 || got[0].Thread != slacktest.TS(mention) {
		t.Errorf("the mention got %+v, want one reply in its thread", got)
	}
}

// settled presses a message's first button twice, and checks that the outcome takes the buttons' place, once.
func (w workspace) settled(t *testing.T, member string, asked slacktest.Message, outcome string) {
	t.Helper()
	press := w.slack.Press(member, asked, 0)
	w.slack.Deliver(press, press, w.slack.Press(member, asked, 1))
	w.slack.Await(asked.Channel, outcome)
	w.Drain()
	if got := w.slack.Await(asked.Channel, outcome); got.TS != asked.TS || got.Edits != 1 || len(got.Buttons) != 0 {
		t.Errorf("the question became %+v", got)
	}
	if word := w.slack.Await(asked.Channel, "answered that already"); word.Only != member || word.Text != "You have answered that already." {
		t.Errorf("the second press got %+v", word)
	}
}

func (w workspace) anApprovalIsSettledOnce(t *testing.T) {
	careful := w.ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
	careful.Tool("create_intent", M{"description": "Looking for a chess partner in Lisbon"}).Refused("approv")
	w.settled(t, ana, w.slack.Await(anaDirect, "asks for your approval"), "Approved")
	w.ana.Browser.MustTool("read_intents", nil).Is("intents.0.description", "Looking for a chess partner in Lisbon").Is("intents.1", nil)
}

func (w workspace) anIntroductionIsAnsweredByButton(t *testing.T) {
	w.ana.Browser.MustTool("create_intent", M{"description": "I need a plumber", "networkId": w.town})
	offer := w.slack.Await(anaDirect, "/o/")
	w.slack.Deliver(w.slack.Press(bo, offer, 0))
	if word := w.slack.Await(anaDirect, "Nothing like that waits"); word.Only != bo {
		t.Errorf("someone else's press got %+v", word)
	}
	if w.count(boDirect, "/o/") != 0 || w.slack.Await(anaDirect, "/o/").Edits != 0 {
		t.Error("someone else's press counted")
	}
	w.settled(t, ana, offer, "You said yes")
	w.settled(t, bo, w.slack.Await(boDirect, "/o/"), "You said yes")
	w.slack.Await(anaDirect, "Your conversation is open")
	w.ana.CLI.Do("GET", "/api/opportunities?status=accepted", nil).Is("opportunities.0.status", "accepted")
}

func (w workspace) aBadSignatureIsRefused(t *testing.T) {
	body, _ := json.Marshal(w.slack.DM(ana, "forged"))
	status, _ := w.slack.Post(slacktest.Sign("a guess", time.Now(), string(body)), string(body))
	if status != http.StatusUnauthorized || w.count(anaDirect, "forged") != 0 {
		t.Errorf("a forged event got %d, or a reply", status)
	}
}
