package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"parley/internal/core/model"
)

type object = map[string]any

// Answer is what a script says to one prompt.
type Answer struct {
	// Text is streamed word by word.
	Text string
	// Calls without an ID get one.
	Calls   []model.Call
	Indexes Indexes
	// Reasoning is streamed first, as OpenRouter does it.
	Reasoning string
	// Delay comes before the first piece.
	Delay time.Duration
	// Usage is counted from the sizes unless it is set. NoUsage sends none.
	Usage   model.Usage
	NoUsage bool
	Ending  Ending

	// Status refuses the call, with Text as the reason. TooLong does so as llama.cpp does.
	Status     int
	RetryAfter string
	TooLong    bool
	// Raw, if set, is the whole body.
	Raw string
}

// Call returns a call with its arguments as JSON. A string is taken as it is.
func Call(name string, arguments any) model.Call {
	text, ok := arguments.(string)
	if !ok {
		encoded, err := json.Marshal(arguments)
		if err != nil {
			panic(err)
		}
		text = string(encoded)
	}
	return model.Call{Name: name, Arguments: text}
}

// Indexes is how a server tells the pieces of calls apart.
type Indexes int

const (
	Counted     Indexes = iota // one call after another, in fragments
	Interleaved                // the fragments of all calls by turns
	AlwaysZero                 // Ollama
	Absent                     // Gemini
)

// Ending is what follows the text and the calls.
type Ending int

const (
	Stop    Ending = iota // "stop", even after calls
	Length                // out of tokens
	Error                 // an error, under status 200
	Nothing               // the stream just ends
	Hang                  // comments, until the caller hangs up
)

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}

func refuse(w http.ResponseWriter, status int, reason string) {
	reply(w, status, object{"error": object{"code": status, "message": reason}})
}

type stream struct{ w http.ResponseWriter }

func (s stream) write(text string) {
	_, _ = fmt.Fprint(s.w, text) // the caller has gone
	s.w.(http.Flusher).Flush()
}

func (s stream) send(chunk object) {
	encoded, _ := json.Marshal(chunk) // it holds plain values
	s.write("data: " + string(encoded) + "\n\n")
}

func (s stream) delta(delta object) { s.send(object{"choices": []object{{"delta": delta}}}) }

const comment = ": OPENROUTER PROCESSING\n\n"

func (s *Server) answer(w http.ResponseWriter, prompt Prompt, answer Answer) {
	select {
	case <-time.After(answer.Delay):
	case <-prompt.Gone:
		return
	}
	if answer.RetryAfter != "" {
		w.Header().Set("Retry-After", answer.RetryAfter)
	}
	out := stream{w}
	switch {
	case answer.Raw != "":
		w.WriteHeader(cmp.Or(answer.Status, http.StatusOK))
		out.write(answer.Raw)
		return
	case answer.TooLong:
		reply(w, http.StatusBadRequest, object{"error": object{"code": 400, "type": "exceed_context_size_error", "message": "too many tokens"}})
		return
	case answer.Status != 0:
		refuse(w, answer.Status, answer.Text)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	out.write(comment)
	for word := range strings.SplitAfterSeq(answer.Reasoning, " ") {
		if word != "" {
			out.delta(object{"reasoning": word, "reasoning_details": []object{{"type": "reasoning.text", "text": word}}})
		}
	}
	for word := range strings.SplitAfterSeq(answer.Text, " ") {
		out.delta(object{"content": word})
	}
	for _, piece := range s.pieces(answer) {
		out.delta(object{"tool_calls": []object{piece}})
	}
	out.end(prompt, answer)
}

// pieces splits each call in three: its name, and the halves of its arguments.
func (s *Server) pieces(answer Answer) []object {
	pieces := make([]object, 3*len(answer.Calls))
	for i, call := range answer.Calls {
		arguments := []rune(call.Arguments)
		first := object{"id": cmp.Or(call.ID, fmt.Sprint("call_", s.calls.Add(1))), "type": "function", "function": object{"name": call.Name}}
		if call.Echo != nil {
			first["extra_content"] = call.Echo
		}
		for j, piece := range []object{
			first,
			{"function": object{"arguments": string(arguments[:len(arguments)/2])}},
			{"function": object{"arguments": string(arguments[len(arguments)/2:])}},
		} {
			place := 3*i + j
			switch answer.Indexes {
			case Counted:
				piece["index"] = i
			case Interleaved:
				piece["index"], place = i, j*len(answer.Calls)+i
			case AlwaysZero:
				piece["index"] = 0
			}
			pieces[place] = piece
		}
	}
	return pieces
}

func (s stream) end(prompt Prompt, answer Answer) {
	finish := "stop"
	switch answer.Ending {
	case Length:
		finish = "length"
	case Nothing:
		return
	case Error:
		s.send(object{"error": object{"code": "server_error", "message": "the provider went away"}, "choices": []object{{"finish_reason": "error"}}})
		return
	case Hang:
		for {
			select {
			case <-time.After(20 * time.Millisecond):
				s.write(comment)
			case <-prompt.Gone:
				return
			}
		}
	}
	s.send(object{"choices": []object{{"delta": object{}, "finish_reason": finish}}})
	if !answer.NoUsage {
		usage := cmp.Or(answer.Usage, model.Usage{PromptTokens: len(prompt.Body) / 4, CompletionTokens: 1 + len(answer.Text)/4})
		s.send(object{"choices": []object{}, "usage": object{"prompt_tokens": usage.PromptTokens, "completion_tokens": usage.CompletionTokens, "cost": usage.Cost}})
	}
	s.write("data: [DONE]\n\n")
}
