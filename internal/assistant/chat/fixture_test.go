package chat_test

import (
	"encoding/hex"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/assistant/chat"
	"parley/internal/core/model"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// order is an instruction that obey follows wherever it reads it. It is in hex, to survive any quoting.
func order(name string, arguments any) string {
	return " DO" + hex.EncodeToString([]byte(name+" "+llmtest.Call(name, arguments).Arguments)) + "NOW "
}

var orders = regexp.MustCompile(`DO([0-9a-f]+)NOW`)

// obey is a model that makes every call that it has been told to since it last spoke, by anyone.
func obey(p llmtest.Prompt) (answer llmtest.Answer) {
	if len(p.Tools) == 0 {
		return llmtest.Answer{Text: "They talked about marimbas."}
	}
	for _, message := range p.Messages {
		if message.Role == model.Assistant {
			answer.Calls = nil
			continue
		}
		for _, found := range orders.FindAllStringSubmatch(message.Text, -1) {
			text, _ := hex.DecodeString(found[1])
			name, arguments, _ := strings.Cut(string(text), " ")
			answer.Calls = append(answer.Calls, llmtest.Call(name, arguments))
		}
	}
	if len(answer.Calls) == 0 {
		answer.Text = "All right then."
	}
	return answer
}

// exchange is one message and its stream.
type exchange struct {
	thread string
	events []M
}

func say(t *testing.T, client *apitest.Client, thread, text string) exchange {
	t.Helper()
	reply := client.Do("POST", "/api/chat/stream", M{"message": text, "sessionId": thread}).Want(http.StatusOK)
	e := exchange{thread: reply.Header.Get("X-Session-Id")}
	for line := range strings.Lines(reply.Text) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			var event M
			if err := json.Unmarshal([]byte(data), &event); err != nil || event["sessionId"] != e.thread || event["timestamp"] == nil {
				t.Fatalf("a bad event: %s", line)
			}
			e.events = append(e.events, event)
		}
	}
	return e
}

func (e exchange) last() M { return e.events[len(e.events)-1] }

// shown is the text that a client has at the end.
func (e exchange) shown() (text string) {
	for _, event := range e.events {
		switch event["type"] {
		case "token":
			text += event["content"].(string)
		case "response_reset":
			text = ""
		}
	}
	return text
}

func read(t *testing.T, client *apitest.Client, thread string) chat.Transcript {
	t.Helper()
	var body struct{ Session chat.Transcript }
	must(t, json.Unmarshal([]byte(client.Do("GET", "/api/chat/sessions/"+thread, nil).Want(http.StatusOK).Text), &body))
	return body.Session
}

// calls returns a thread's calls, and ends the test if one has no result.
func calls(t *testing.T, client *apitest.Client, thread string) (all []chat.Call) {
	t.Helper()
	for _, entry := range read(t, client, thread).Entries {
		all = append(all, entry.Calls...)
	}
	if slices.ContainsFunc(all, func(c chat.Call) bool { return c.Result == nil }) {
		t.Fatalf("a call has no result: %+v", all)
	}
	return all
}

func latest(fake *llmtest.Server) llmtest.Prompt {
	prompts := fake.Prompts()
	return prompts[len(prompts)-1]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func has(t *testing.T, text any, part string) {
	t.Helper()
	if got, _ := text.(string); !strings.Contains(got, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}
