package llm_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"parley/internal/adapter/llm"
	"parley/internal/core/model"
)

// TestRealServer tests the protocol, not the answers. docs/models.md says how to start a server for it.
func TestRealServer(t *testing.T) {
	address := os.Getenv("PARLEY_TEST_LLM_URL")
	if address == "" {
		t.Skip("PARLEY_TEST_LLM_URL names no server")
	}
	client := llm.New(llm.Config{URL: address, Model: cmp.Or(os.Getenv("PARLEY_TEST_LLM_MODEL"), "smol")})

	t.Run("streaming and usage", func(t *testing.T) {
		var pieces []string
		request := ask("Write a long story about a lighthouse.")
		request.MaxTokens, request.OnText = 12, func(text string) { pieces = append(pieces, text) }
		reply := complete(t, client, request)
		t.Logf("%+v", reply)
		if len(pieces) < 2 || strings.Join(pieces, "") != reply.Text || !reply.Cut {
			t.Errorf("it came as %q", pieces)
		}
		if usage := reply.Usage; usage.Estimated || usage.PromptTokens < 8 || usage.CompletionTokens != 12 {
			t.Errorf("it took %+v", usage)
		}
	})
	t.Run("structured output", func(t *testing.T) {
		request := askForCity()
		request.MaxTokens = 100
		reply := complete(t, client, request)
		t.Logf("%+v", reply)
		var capital struct{ City *string }
		if err := json.Unmarshal([]byte(reply.Text), &capital); err != nil || capital.City == nil {
			t.Errorf("no city: %v", err)
		}
	})
	t.Run("a tool's round trip", func(t *testing.T) {
		// So small a model calls a tool only after seeing it done.
		var request model.Request
		for _, city := range []string{"Oslo", "Lima"} {
			request.Messages = append(request.Messages,
				model.Message{Role: model.User, Text: "What is the weather in " + city + "?"},
				model.Message{Role: model.Assistant, Calls: []model.Call{{ID: city, Name: "read_weather", Arguments: `{"city":"` + city + `"}`}}},
				model.Message{Role: model.Result, CallID: city, Text: "rain"})
		}
		request.Messages = append(request.Messages, model.Message{Role: model.User, Text: "What is the weather in Lisbon?"})
		request.MaxTokens, request.Tools = 50, []model.Tool{{Name: "read_weather", Description: "Read the weather in a city.", Schema: json.RawMessage(citySchema)}}
		first := complete(t, client, request)
		t.Logf("%+v", first)
		if len(first.Calls) == 0 || first.Calls[0].Name != "read_weather" || !json.Valid([]byte(first.Calls[0].Arguments)) {
			t.Fatal("it made no call")
		}
		request.Messages = append(request.Messages, first.Message)
		for _, call := range first.Calls {
			request.Messages = append(request.Messages, model.Message{Role: model.Result, CallID: call.ID, Text: `{"sky":"clear"}`})
		}
		second := complete(t, client, request)
		t.Logf("%+v", second)
		if second.Usage.PromptTokens <= first.Usage.PromptTokens {
			t.Error("the result was not read")
		}
	})
	t.Run("overflow", func(t *testing.T) {
		if _, err := client.Complete(t.Context(), ask(strings.Repeat("one two ", 20_000))); !errors.Is(err, model.ErrTooLong) {
			t.Errorf("got %v", err)
		}
	})
}
