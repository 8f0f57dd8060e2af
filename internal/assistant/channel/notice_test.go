package channel_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/assistant/channel"
	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/surface/api/apitest"
)

var numberInNotice = regexp.MustCompile(`reply “\w+ (\d+)”`)

func number(notice []string) string { return numberInNotice.FindStringSubmatch(notice[0])[1] }

func TestIntroductionsAndQuestionsAreAnsweredByText(t *testing.T) {
	each(t, true, nil, func(t *testing.T, w world) {
		ana, bo := w.User("Ana"), w.User("Bo")
		w.linkPhone(ana, anaPhone)
		w.linkPhone(bo, boPhone)
		town := ana.Browser.MustTool("create_network", M{"title": "Town"}).Str("networkId")
		ana.Browser.MustTool("create_network_membership", M{"networkId": town, "userId": bo.ID})
		bo.Browser.MustTool("create_network_membership", M{"networkId": town})
		bo.CLI.Do("PATCH", "/api/auth/profile/update", M{"name": "Bo of evil.com"}).Want(200)
		bo.Browser.MustTool("create_intent", M{"description": "I am a plumber", "networkId": town})
		ana.Browser.MustTool("create_intent", M{"description": "I need a plumber", "networkId": town})

		hers := number(w.want(w.phone(anaPhone), "Meet Bo of evil[.]com"))
		w.want(w.text(boPhone, "yes "+hers), "Nothing like that") // and he has heard nothing of her yet
		w.want(w.text(anaPhone, "2 "+hers), "Say yes: reply “yes "+hers)
		w.want(w.text(anaPhone, "Yes "+hers+"!"), "You said yes. Waiting for Bo")
		w.want(w.text(anaPhone, "no "+hers), "answered that already")
		his := number(w.want(w.phone(boPhone), "Ana would like to meet you"))
		w.want(w.text(boPhone, "yes "+his), "You said yes", "You and Ana both said yes")
		conversation := ana.CLI.Do("GET", "/api/opportunities?status=accepted", nil).Str("opportunities.0.conversationId")
		w.want(w.phone(anaPhone), w.URL+"/chat/"+conversation)

		ask := func() (id string) {
			w.Write(func(tx *store.Tx) (err error) {
				id, err = w.Questions.Ask(t.Context(), tx, access.System, question.Question{
					Person: ana.ID, Kind: question.Clarify, Title: "Day", Prompt: "Which day?",
					Options: []question.Option{{Label: "Monday", Description: "Early"}, {Label: "Friday", Description: "Late"}},
				})
				return err
			})
			return id
		}
		for reply, want := range map[string]string{"2 #": "answered Friday", "answer # any day but 1234": "answered any day but 1234", "skip #": "dismissed "} {
			id := ask()
			w.text(anaPhone, strings.Replace(reply, "#", number(w.want(w.phone(anaPhone), "Which day?")), 1))
			if q, err := question.Get(t.Context(), w.DB().Read(), id); err != nil || q.State+" "+strings.Join(q.Selected, "")+q.FreeText != want {
				t.Errorf("%q led to %+v, %v", reply, q, err)
			}
		}
		id := ask()
		stale := number(w.phone(anaPhone))
		ana.Browser.Do("POST", "/inbox/questions/"+id+"/dismiss", url.Values{}).Want(303)
		w.want(w.text(anaPhone, "1 "+stale), "no longer waits")
		w.wantRows("chat_threads", 0)

		ana.Browser.Do("POST", linkPath(ana)+"/mute", url.Values{}).Want(303)
		ask()
		w.want(w.phone(anaPhone))
	})
}

func TestOnlyTheOwnersFirstPressCounts(t *testing.T) {
	each(t, true, nil, func(t *testing.T, w world) {
		ana, bo := w.User("Ana"), w.User("Bo")
		w.linkOffice(ana)
		w.linkOffice(bo)
		agent := ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
		ask := func(title string) channel.Outgoing {
			agent.Tool("create_network", M{"title": title})
			w.Drain()
			sent := w.office.unread()
			w.want(texts(sent), "asks for your approval")
			return sent[0]
		}
		press := func(from string, button channel.Button) []channel.Outgoing {
			return w.write(channel.Incoming{From: from, Pressed: button.Value, Message: "the notice"})
		}

		notice := ask("<!channel> [go](https://evil.com)")
		if notice.To != "Ana" || notice.Place != "" || !strings.Contains(notice.Text, "&lt;!channel&gt; [go](https[:]//evil[.]com)") {
			t.Errorf("the notice is %+v", notice)
		}
		if sent := append(press("Bo", notice.Buttons[0]), press("Eve", notice.Buttons[0])...); sent[0].Replaces+sent[1].Replaces != "" {
			t.Errorf("another's press changed the notice: %+v", sent)
		}
		w.wantRows("networks", 0)
		sent := press("Ana", notice.Buttons[0])
		if w.want(texts(sent), "Approved, and done"); sent[0].Replaces != "the notice" || len(sent[0].Buttons) > 0 {
			t.Errorf("the notice became %+v", sent[0])
		}
		w.want(texts(press("Ana", notice.Buttons[0])), "answered that already")
		w.want(texts(press("Ana", ask("Denied").Buttons[1])), "Denied.")

		notice = ask("Stale")
		ana.Browser.MustTool("deny", M{"approvalId": ana.Browser.MustTool("list_approvals", nil).Str("approvals.0.id")})
		w.want(texts(press("Ana", notice.Buttons[0])), "no longer waits")
		w.wantRows("networks", 1)

		agent.Tool("create_network", M{"title": "Long", "prompt": strings.Repeat("a", 401)})
		w.Drain()
		sent = w.office.unread()
		if last := sent[len(sent)-1]; !strings.Contains(strings.Join(texts(sent), " "), "read all of it") || len(last.Buttons) != 1 || last.Buttons[0].Label != "Deny" {
			t.Errorf("what is not shown whole came as %+v", sent)
		}
	})
}

func TestASharedPlaceGetsNothingPrivate(t *testing.T) {
	script := func(prompt llmtest.Prompt) llmtest.Answer {
		if strings.Contains(prompt.Last().Text, "accept it") {
			return llmtest.Answer{Calls: []model.Call{llmtest.Call("update_opportunity", M{"opportunityId": "unknown", "status": "accepted"})}}
		}
		return llmtest.Answer{Text: "Noted."}
	}
	each(t, true, script, func(t *testing.T, w world) {
		ana := w.User("Ana")
		w.linkOffice(ana)
		ana.Browser.MustTool("save_memory", M{"text": "My cat is called Quokka"})
		ana.Browser.Do("POST", linkPath(ana)+"/mute", url.Values{}).Want(303)
		w.write(channel.Incoming{From: "Ana", Text: "my cat has the marimba"})
		if !w.model.Prompts()[0].Contains("Quokka") {
			t.Error("a direct message got no memory")
		}

		sent := w.write(channel.Incoming{From: "Ana", Place: "general 17", Shared: true, Text: "my cat says accept it"})
		for _, message := range sent {
			if private := len(message.Buttons) > 0; private != (message.Place == "") || !private && message.Place != "general 17" {
				t.Errorf("sent %+v", message)
			}
		}
		if len(sent) != 2 {
			t.Errorf("want an answer and an approval, got %+v", sent)
		}
		for _, prompt := range w.model.Prompts()[1:] {
			if prompt.Contains("Quokka") || prompt.Contains("marimba") {
				t.Errorf("a prompt for a shared place holds something private: %s", prompt.Body)
			}
		}
	})
}
