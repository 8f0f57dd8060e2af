// Package llmtest is a scripted OpenAI-compatible server on loopback, with the quirks of the real ones.
package llmtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm"
	"parley/internal/core/model"
)

// The one model that a Server has, and the key that it wants.
const (
	Model = "scripted"
	Key   = "sk-test-4f9a1c7e"
)

// Server answers by a script, and records what it was asked. Like a real one, it refuses
// a prompt in which a call has no result or a result has no call.
type Server struct {
	URL string

	script      func(Prompt) Answer
	calls       atomic.Int64
	connections atomic.Int64
	mu          sync.Mutex
	prompts     []Prompt
}

// Start runs a server until the test ends. The script may run many times at once, and may block.
func Start(t testing.TB, script func(Prompt) Answer) *Server {
	s := &Server{script: script}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.complete)
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"data": []object{{"id": Model}}})
	})
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "Bearer "+Key {
			refuse(w, http.StatusUnauthorized, "Wrong key: "+given)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	web.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	web.Start()
	t.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	s.URL = web.URL + "/v1"
	return s
}

// InTurn is a script that gives each answer once, and the last from then on.
func InTurn(answers ...Answer) func(Prompt) Answer {
	var asked atomic.Int64
	return func(Prompt) Answer { return answers[min(int(asked.Add(1)), len(answers))-1] }
}

// Config is for a client of this server that retries at once.
func (s *Server) Config() llm.Config {
	return llm.Config{URL: s.URL, Model: Model, Key: Key, Pause: time.Millisecond}
}

// Prompts returns all that the server was asked, oldest first.
func (s *Server) Prompts() []Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts)
}

// Connections counts those that were ever opened.
func (s *Server) Connections() int { return int(s.connections.Load()) }

// Prompt is one request.
type Prompt struct {
	Model    string
	Messages []model.Message
	Tools    []model.Tool
	// Shape is the name of the schema that the answer must fit, if any.
	Shape     string
	MaxTokens int
	// Body is the request as it came.
	Body string
	// Gone is closed when the caller hangs up.
	Gone <-chan struct{}

	schema *schema
}

// Last returns the newest message.
func (p Prompt) Last() model.Message { return p.Messages[len(p.Messages)-1] }

// Offers reports whether a tool is among those offered.
func (p Prompt) Offers(tool string) bool {
	return slices.ContainsFunc(p.Tools, func(offered model.Tool) bool { return offered.Name == tool })
}

// Contains reports whether text is anywhere in the request.
func (p Prompt) Contains(text string) bool {
	quoted, _ := json.Marshal(text) // strings always marshal
	return strings.Contains(p.Body, string(quoted[1:len(quoted)-1]))
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a part of one does not parse
	prompt, err := parse(body)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	prompt.Gone = r.Context().Done()
	s.mu.Lock()
	s.prompts = append(s.prompts, prompt)
	s.mu.Unlock()
	if err := paired(prompt.Messages); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	} else if prompt.Model != Model {
		refuse(w, http.StatusNotFound, fmt.Sprintf("model %q not found", prompt.Model))
	} else {
		s.answer(w, prompt, s.script(prompt))
	}
}

func parse(body []byte) (Prompt, error) {
	type function struct {
		Name, Description, Arguments string
		Parameters                   json.RawMessage
	}
	var request struct {
		Model    string
		Messages []struct {
			Role    model.Role
			Content string
			CallID  string `json:"tool_call_id"`
			Calls   []struct {
				ID       string
				Function function
				Extra    json.RawMessage `json:"extra_content"`
			} `json:"tool_calls"`
		}
		Tools     []struct{ Function function }
		MaxTokens int `json:"max_tokens"`
		Format    struct {
			Schema struct {
				Name   string
				Schema *schema
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.Unmarshal(body, &request); err != nil || len(request.Messages) == 0 {
		return Prompt{}, fmt.Errorf("no messages in %.80q", body)
	}
	prompt := Prompt{Model: request.Model, Shape: request.Format.Schema.Name, MaxTokens: request.MaxTokens, Body: string(body), schema: request.Format.Schema.Schema}
	for _, sent := range request.Messages {
		message := model.Message{Role: sent.Role, Text: sent.Content, CallID: sent.CallID}
		for _, call := range sent.Calls {
			if !json.Valid([]byte(call.Function.Arguments)) {
				return Prompt{}, fmt.Errorf("the arguments of call %s do not parse", call.ID)
			}
			message.Calls = append(message.Calls, model.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments, Echo: call.Extra})
		}
		prompt.Messages = append(prompt.Messages, message)
	}
	for _, tool := range request.Tools {
		prompt.Tools = append(prompt.Tools, model.Tool{Name: tool.Function.Name, Description: tool.Function.Description, Schema: tool.Function.Parameters})
	}
	return prompt, nil
}

// paired checks that the results of a message's calls come straight after it.
func paired(messages []model.Message) error {
	var open []string
	for _, message := range messages {
		if i := slices.Index(open, message.CallID); message.Role == model.Result && i >= 0 {
			open = slices.Delete(open, i, i+1)
		} else if message.Role == model.Result {
			return fmt.Errorf("the result for %q follows no such call", message.CallID)
		} else if len(open) > 0 {
			break
		}
		for _, call := range message.Calls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %v have no result", open)
	}
	return nil
}
