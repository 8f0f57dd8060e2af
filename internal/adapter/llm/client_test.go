package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/adapter/llm"
	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/fault"
	"parley/internal/core/model"
)

type answer = llmtest.Answer

func start(t *testing.T, answers ...answer) (*llm.Client, *llmtest.Server) {
	fake := llmtest.Start(t, llmtest.InTurn(answers...))
	return llm.New(fake.Config()), fake
}

func ask(text string) model.Request {
	return model.Request{Messages: []model.Message{{Role: model.User, Text: text}}}
}

func complete(t *testing.T, client *llm.Client, request model.Request) model.Reply {
	t.Helper()
	reply, err := client.Complete(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantFailure(t *testing.T, err error, advice string) {
	t.Helper()
	if !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), advice) || strings.Contains(err.Error(), llmtest.Key[:10]) {
		t.Errorf("got %.400v, want a fault with %q and no key", err, advice)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in %s", part, text)
		}
	}
}

// events is a whole stream of these deltas.
func events(deltas ...string) answer {
	var body strings.Builder
	for _, delta := range deltas {
		fmt.Fprintf(&body, "data: {\"choices\":[{\"delta\":%s}]}\n\n", delta)
	}
	return answer{Raw: body.String() + `data: {"choices":[{"finish_reason":"tool_calls"}]}` + "\n\ndata: [DONE]\n\n"}
}

func TestTextStreamsAndIsCounted(t *testing.T) {
	usage := model.Usage{PromptTokens: 11, CompletionTokens: 3, Cost: 0.25}
	client, _ := start(t, answer{Text: "Olá, Ana 👋", Usage: usage}, answer{Text: "12345678", NoUsage: true})
	var pieces []string
	request := ask("Hello")
	request.OnText = func(text string) { pieces = append(pieces, text) }
	if reply := complete(t, client, request); reply.Text != "Olá, Ana 👋" || reply.Usage != usage || !slices.Equal(pieces, []string{"Olá, ", "Ana ", "👋"}) {
		t.Errorf("got %+v in %q", reply, pieces)
	}
	if got := complete(t, client, request).Usage; got != (model.Usage{PromptTokens: request.EstimateTokens(), CompletionTokens: 2, Estimated: true}) {
		t.Errorf("with no count from the server: %+v", got)
	}
}

func TestEveryFramingIsRead(t *testing.T) {
	const last = `{"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}`
	for name, body := range map[string]string{
		"CRLF, no space":   "event: message\r\ndata:" + last + "\r\n\r\ndata:[DONE]\r\n\r\n",
		"no DONE":          "data: " + last,
		"two lines":        "data: " + last[:11] + "\ndata: " + last[11:] + "\n\n",
		"nulls":            `data: {"error":null,"usage":null,"choices":[{"delta":{"content":null,"tool_calls":null},"finish_reason":null}]}` + "\ndata: " + last + "\n",
		"a NUL":            "data: " + strings.Replace(last, "hi", `h\u0000i`, 1),
		"unstreamed":       strings.Replace(last, "delta", "message", 1),
		"unstreamed, late": "\n  \n" + strings.Replace(last, "delta", "message", 1),
	} {
		client, _ := start(t, answer{Raw: body})
		if reply, err := client.Complete(t.Context(), ask("Hello")); err != nil || reply.Text != "hi" {
			t.Errorf("%s: got %q, %v", name, reply.Text, err)
		}
	}
}

func TestCallsStaySeparate(t *testing.T) {
	calls := []model.Call{llmtest.Call("read", `{"n":1}`), llmtest.Call("read", `{"n":2}`)}
	pieces := func(pieces ...string) answer {
		for i, piece := range pieces {
			pieces[i] = `{"tool_calls":[` + piece + `]}`
		}
		return events(pieces...)
	}
	const one, two = `"function":{"name":"read","arguments":"{\"n\":1}"}}`, `"function":{"name":"read","arguments":"{\"n\":2}"}}`
	for name, script := range map[string]answer{
		"counted":             {Calls: calls},
		"interleaved":         {Calls: calls, Indexes: llmtest.Interleaved},
		"always 0":            {Calls: calls, Indexes: llmtest.AlwaysZero},
		"absent":              {Calls: calls, Indexes: llmtest.Absent},
		"no index, no id":     pieces(`{` + one + `,{` + two),
		"one index, one id":   pieces(`{"index":0,"id":"a",`+one, `{"index":0,"id":"a",`+two),
		"two indexes, one id": pieces(`{"index":0,"id":"a",`+one, `{"index":1,"id":"a",`+two),
		"an id from before":   pieces(`{"id":"old",`+one, `{"id":"b",`+two),
		"objects":             pieces(`{"id":"a","function":{"name":"read","arguments":{"n":1}}}`, `{"id":"b",`+two),
		"interleaved by id": pieces(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"n\""}}`, `{"index":0,"id":"b",`+two,
			`{"index":0,"id":"a","function":{"name":"read","arguments":":1}"}}`, `{"index":0,"id":"a","function":{"name":"read","arguments":""}}`),
	} {
		client, _ := start(t, script)
		request := ask("Read both")
		request.Messages = append(request.Messages,
			model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "old", Name: "read", Arguments: `{"never closed`}}}, model.Message{Role: model.Result, CallID: "old"})
		ids, got := map[string]bool{"": true, "old": true}, ""
		for _, call := range complete(t, client, request).Calls {
			ids[call.ID], got = true, got+call.Name+call.Arguments
		}
		if got != `read{"n":1}read{"n":2}` || len(ids) != 4 {
			t.Errorf("%s: got %s, with the ids %v", name, got, ids)
		}
	}
}

func TestNoCallSurvivesRunningOutOfTokens(t *testing.T) {
	client, _ := start(t, answer{Text: "Let me", Calls: []model.Call{llmtest.Call("erase", "{}")}, Ending: llmtest.Length})
	if reply := complete(t, client, ask("Go")); !reply.Cut || reply.Calls != nil || reply.Text != "Let me" {
		t.Errorf("got %+v", reply)
	}
}

func TestReasoningGoesBackAfterBeingStored(t *testing.T) {
	signed := llmtest.Call("read", "{}")
	signed.Echo = json.RawMessage(`{"google":{"thought_signature":"c2ln"}}`)
	const call = `{"tool_calls":[{"id":"a","function":{"name":"read"}}]}`
	for want, script := range map[string]answer{
		`"reasoning_details":[{"text":"I ","type":"reasoning.text"},{"text":"wonder","type":"reasoning.text"}]`: {Reasoning: "I wonder", Calls: []model.Call{signed}},
		`"extra_content":` + string(signed.Echo): {Calls: []model.Call{signed}},
		`"reasoning_content":"I wonder"`:         events(`{"reasoning_content":"I "}`, `{"reasoning_content":"wonder"}`, call),
		`"reasoning":"I wonder"`:                 events(`{"reasoning":"I wonder"}`, call),
	} {
		client, fake := start(t, script, answer{Text: "Done"})
		request := ask("Read")
		request.OnText = func(text string) { wantIn(t, "Done", text) }
		stored, err := json.Marshal(complete(t, client, request).Message)
		var message model.Message
		if err := errors.Join(err, json.Unmarshal(stored, &message)); err != nil {
			t.Fatal(err)
		}
		request.Messages = append(request.Messages, message, model.Message{Role: model.Result, CallID: message.Calls[0].ID})
		complete(t, client, request)
		wantIn(t, fake.Prompts()[1].Body, want)
	}
}

func TestFailuresSayWhatToFix(t *testing.T) {
	for _, c := range []struct {
		answer   answer
		advice   string
		attempts int
	}{
		{answer{Status: 401, Text: "Wrong key " + llmtest.Key[:10] + "***"}, "--llm-key", 1},
		{answer{Status: 400, Text: "Odd header:\n" + llmtest.Key}, "Odd header: [redacted]", 1},
		{answer{Status: 402}, "out of credit", 1},
		{answer{Status: 402, RetryAfter: "0"}, "out of credit", 3},
		{answer{Status: 403}, "moderation", 1},
		{answer{Status: 404, Raw: `{"error":"no such model"}`}, "no such model", 1},
		{answer{Status: 408}, "status 408", 3},
		{answer{Status: 429}, "too many calls", 3},
		{answer{Status: 429, RetryAfter: "3600"}, "Try again in 1h", 1},
		{answer{Status: 429, RetryAfter: "Fri, 01 Jan 2100 00:00:00 GMT"}, "Try again in", 1},
		{answer{Status: 502, Raw: "<html>Bad gateway"}, "status 502", 3},
		{answer{Status: 308}, "another address", 1},
		{answer{Status: 400, Raw: `{"object":"error","message":"set --enable-auto-tool-choice"}`}, "cannot call tools", 1},
		{answer{Raw: "<html>Welcome"}, "ends in /v1", 1},
		{answer{Raw: `{"choices":[{"error":{"code":402,"message":"Pay"}}]}`}, "out of credit", 1},
		{answer{Raw: `data: {"choices":[{"finish_reason":"content_filter"}]}`}, "refused this text", 1},
		{answer{Raw: "data: {\"choi\n\n" + events().Raw}, "broke off", 3},
		{answer{Raw: "data: [DONE]\n\n"}, "broke off", 3},
		{answer{Text: "Half", Ending: llmtest.Error}, "the provider went away", 3},
		{answer{Text: "Half", Ending: llmtest.Nothing}, "broke off", 3},
		{answer{Text: strings.Repeat("x", 1<<20+1)}, "too large", 1},
		{answer{Raw: "data: " + strings.Repeat("x", 3<<20)}, "too large", 1},
	} {
		client, fake := start(t, c.answer)
		reply, err := client.Complete(t.Context(), ask("Hello"))
		wantFailure(t, err, c.advice)
		if got := len(fake.Prompts()); got != c.attempts || reply.Text != "" {
			t.Errorf("%s: %d attempts, want %d", c.advice, got, c.attempts)
		}
		if c.answer.Status != 0 && reply.Usage.Tokens() > 0 || c.answer.Text == "Half" && reply.Usage.CompletionTokens != 3 {
			t.Errorf("%s: it took %+v", c.advice, reply.Usage)
		}
	}

	gone := httptest.NewServer(nil)
	gone.Close()
	reply, err := llm.New(llm.Config{URL: gone.URL, Pause: time.Millisecond}).Complete(t.Context(), ask("Hello"))
	if wantFailure(t, err, "cannot be reached"); reply.Usage.Tokens() > 0 {
		t.Errorf("a call that reached nobody took %+v", reply.Usage)
	}
}

func TestOverflowIsErrTooLong(t *testing.T) {
	for _, script := range []answer{
		{TooLong: true},
		{Status: 400, Text: "This model's maximum context length is 4096 tokens."},
		{Status: 400, Raw: `[{"error":{"code":"context_length_exceeded"}}]`},
		{Raw: `data: {"error":{"code":400,"metadata":{"error_type":"context_length_exceeded"}}}`},
		{Raw: `error: {"code":400,"type":"exceed_context_size_error"}`},
	} {
		client, fake := start(t, script)
		if _, err := client.Complete(t.Context(), ask("Hello")); !errors.Is(err, model.ErrTooLong) || len(fake.Prompts()) != 1 {
			t.Errorf("%+v: got %v", script, err)
		}
	}
}

func TestARetryNeverRepeatsShownText(t *testing.T) {
	script := []answer{{Text: "Wrong", Ending: llmtest.Nothing}, {Text: "Right"}}
	shown, request := "", ask("Hello")
	request.OnText = func(text string) { shown += text }
	client, _ := start(t, script...)
	_, err := client.Complete(t.Context(), request)
	wantFailure(t, err, "broke off")

	shown, request.OnReset = "", func() { shown = "" }
	client, _ = start(t, script...)
	if reply := complete(t, client, request); shown != "Right" || reply.Text != "Right" || !reply.Usage.Estimated {
		t.Errorf("showed %q of %+v", shown, reply)
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	client, _ := start(t, answer{Status: 429, RetryAfter: "0.2"}, answer{Text: "Now"})
	began := time.Now()
	if complete(t, client, ask("Hello")); time.Since(began) < 200*time.Millisecond {
		t.Error("it did not wait")
	}
}

func TestSilenceAndStoppingEndACall(t *testing.T) {
	for _, script := range []answer{{Delay: time.Hour}, {Text: "Well", Ending: llmtest.Hang}} {
		config := llmtest.Start(t, llmtest.InTurn(script)).Config()
		config.Timeout = 100 * time.Millisecond
		_, err := llm.New(config).Complete(t.Context(), ask("Hello"))
		wantFailure(t, err, "--llm-timeout")
	}
	client, fake := start(t, answer{Text: "Well", Ending: llmtest.Hang})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	request := ask("Hello")
	request.OnText = func(string) { stop() }
	if reply, err := client.Complete(ctx, request); !errors.Is(err, context.Canceled) || reply.Usage.PromptTokens == 0 || reply.Usage.CompletionTokens == 0 {
		t.Errorf("got %+v, %v", reply, err)
	}
	<-fake.Prompts()[0].Gone
}

func TestConnectionsAreKept(t *testing.T) {
	const calls = 200
	var arrived [2]sync.WaitGroup
	arrived[0].Add(calls)
	arrived[1].Add(calls)
	fake := llmtest.Start(t, func(p llmtest.Prompt) answer {
		round := &arrived[len(p.Last().Text)]
		round.Done()
		round.Wait()
		return answer{Text: "Here"}
	})
	client := llm.New(fake.Config())
	for _, round := range []string{"", "2"} {
		var all sync.WaitGroup
		for range calls {
			all.Go(func() {
				if _, err := client.Complete(t.Context(), ask(round)); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
	// A connection whose last bytes come late is given up.
	if got := fake.Connections(); got > calls*3/2 {
		t.Errorf("two rounds of %d calls opened %d connections", calls, got)
	}
}

func TestTheKeyPrintsRedacted(t *testing.T) {
	config := llm.Config{Key: llmtest.Key}
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %q", config, config, config, config.Key)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("start", "config", config, "key", config.Key)
	if strings.Contains(out.String(), llmtest.Key) {
		t.Error(out.String())
	}
}
