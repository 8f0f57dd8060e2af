package web_test

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/model"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestChatsBelongToTheirPerson(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const hostile = `<script>alert(1)</script>`
		c := introductionsEnrol(s, "")
		c.get(c.ana, "/agent", "no language model", "No chats yet", "not allowance")
		c.post(c.ana, "/agent", "text", " ").Want(400)
		long := strings.Repeat("é", 16_001)
		if refused := c.post(c.ana, "/agent", "text", long, "_page", "/agent").Want(400).Text; !strings.Contains(refused, "at most") || !strings.Contains(refused, long) {
			t.Error("a message that is too long is not refused by its limit, or is lost")
		}
		page := c.post(c.ana, "/agent", "text", "Remember that "+hostile).Want(303).Header.Get("Location")
		s.Drain()
		c.get(c.ana, page, "Saving to memory", "I will remember: “&lt;script&gt;", "not "+hostile, "not save_memory")

		for _, path := range []string{page, page + "/edit"} {
			c.cy.Browser.Do("GET", path, nil).Want(404)
		}
		for _, action := range []string{"/messages", "/stop", "/rename", "/delete"} {
			c.post(c.cy, page+action, "text", "Hello", "title", "Mine").Want(404)
		}
		c.get(c.cy, "/agent", "not "+page)

		c.post(c.ana, page+"/rename", "title", " ").Want(400)
		c.post(c.ana, page+"/rename", "title", "Notes "+hostile).Want(303)
		c.get(c.ana, "/agent", page, "Notes &lt;script", "not "+hostile)
		for i := range 15 {
			c.post(c.ana, page+"/messages", "text", fmt.Sprint("Remember locker ", i)).Want(303)
			c.post(c.ana, page+"/messages", "text", "show my intents").Want(303)
			s.Drain()
		}
		earlier := regexp.MustCompile(`/agent/[\w-]+\?before=[\w-]+`).FindString(c.get(c.ana, page, "locker 14", "not locker 0"))
		c.get(c.ana, earlier, "locker 0", "Back to the newest", "not locker 14")

		c.post(c.ana, page+"/delete").Want(303)
		c.ana.Browser.Do("GET", page, nil).Want(404)
	}, apitest.NoEncoder)
}

func TestChatWithoutAModelInTheBrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	c := introductionsEnrol(s, "")
	tab := webtest.Open(s, c.ana).Go("/").Press("Your agent").See("no language model").Check("agent-empty")
	tab.Press("Show my introductions").See("Bo Lindqvist")
	tab.Fill("Message", "I need some advice").Enter().See("What exactly are you looking for?").See("Your agent asks")
	tab.Fill("Message", "a tax lawyer in Lisbon").Enter().See("shared in Alfama Neighbours")
	tab.Fill("Message", "yes to Bo").Enter().See("I need your approval").Check("agent-plain")
	tab.Press("Approve").See("You have said yes to Bo Lindqvist")
	tab.Press("Rename or delete").Fill("Title", "The kitchen tap").Check("agent-edit").Press("Save").See("You have said yes")
	tab.Press("All chats").Press("The kitchen tap").Press("Rename or delete").Press("Delete this chat").See("No chats yet")
}

func TestChatStreamsInTheBrowser(t *testing.T) {
	var opportunity string
	fake := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
		switch last := p.Last(); {
		case strings.Contains(last.Text, "first message"):
			return llmtest.Answer{Text: "Hello Bo, my **kitchen tap** drips ![photo](/leak?secret) and", Ending: llmtest.Hang}
		case strings.Contains(last.Text, "Who should I meet"):
			return llmtest.Answer{Text: "Let me look.", Calls: []model.Call{llmtest.Call("list_opportunities", "{}")}}
		case strings.Contains(last.Text, "Say yes"):
			return llmtest.Answer{Calls: []model.Call{llmtest.Call("update_opportunity", apitest.M{"opportunityId": opportunity, "status": "accepted"})}}
		case strings.Contains(last.Text, "Not done yet"):
			return llmtest.Answer{Text: "That is yours to approve."}
		case strings.Contains(last.Text, "Waiting for Bo"):
			return llmtest.Answer{Text: "Done. Now it is Bo’s move."}
		}
		return llmtest.Answer{Text: "One person stands out:\n\n- **Bo Lindqvist** is a plumber in Lisbon, and you need one.\n\nShall I say yes?"}
	})
	s := start(t, apitest.NoEncoder, apitest.Model(fake))
	c := introductionsEnrol(s, "")
	opportunity = strings.TrimPrefix(c.page, "/o/")
	tab := webtest.Open(s, c.ana).Go("/agent").See("0% of today’s allowance").Miss("no language model")
	tab.Press("Who should I meet?").See("Looking at your introductions").See("One person stands out")
	tab.Fill("Message", "Say yes to him").Enter().See("Accept the introduction to Bo Lindqvist").See("yours to approve")
	tab.Press("Approve").See("Now it is Bo’s move").See("Approved").Miss("Stop")

	// With the words taken out of each redraw, they can come only over the stream.
	const sofar = "my kitchen tap drips photo and"
	tab.Eval(`() => document.getElementById("refresh").addEventListener("htmx:beforeSwap", ({ detail }) => {
		detail.serverResponse = detail.serverResponse.replaceAll("kitchen tap", "")
	})`)
	tab.Fill("Message", "Draft a first message").Enter().See(sofar).Check("agent-streaming")
	s.Cut()
	tab.Eval(`() => document.querySelector("[data-draft]").replaceChildren()`)
	tab.See(sofar)
	if page := c.get(c.ana, tab.Path(), "<strong>kitchen tap</strong>"); strings.Contains(page, `src="/leak`) {
		t.Error("a model's image is loaded")
	}
	tab.Go(tab.Path()).See(sofar).Press("Stop").See("Stopped.").Until("the end of the run", `() => !document.querySelector("#stop, #writing")`)
	if got := strings.Count(tab.Text(), sofar); got != 1 {
		t.Errorf("after a stop, the text so far is shown %d times", got)
	}
	c.ana.Browser.Do("POST", "/agent", url.Values{"text": {"What can you tell me about Bo?"}}).Want(303)
	tab.Press("All chats").See("% of today’s allowance").Miss("0% of").Check("agent")
}
