// Package model is how Parley asks a language model, whichever server runs it.
package model

import (
	"context"
	"encoding/json"

	"parley/internal/core/fault"
)

// Role is who a message is from. Only Parley's own words may be System.
type Role string

const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// Message is one entry of a prompt, or a model's reply.
type Message struct {
	Role  Role   `json:"role"`
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// CallID names the call that a Result answers.
	CallID string `json:"callId,omitempty"`
	// Echo is what the server wants back unchanged with this message, such as its reasoning.
	Echo json.RawMessage `json:"echo,omitempty"`
}

// Call is a model's wish to use a tool. Its ID is never empty, and its Arguments may not parse.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`
	Echo      json.RawMessage `json:"echo,omitempty"`
}

// Tool is something that a model may call, or the shape that its answer must have.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Request is one call of a model.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Shape, if set, makes the reply's text JSON that fits its schema.
	Shape *Tool
	// MaxTokens bounds the reply. Zero means DefaultMaxTokens.
	MaxTokens int
	// OnText, if set, gets the text as it comes. OnReset says that what came so far is void, before a retry.
	OnText  func(string)
	OnReset func()
}

// Reply is a model's whole answer.
type Reply struct {
	Message
	// Cut means that it ran out of tokens. It then has no Calls.
	Cut   bool
	Usage Usage
}

// Usage is what a call took. Cost is in the server's own unit, and zero if it names none.
type Usage struct {
	PromptTokens, CompletionTokens int
	Cost                           float64
	// Estimated means that the server did not count all of it.
	Estimated bool
}

// Tokens is what counts against a budget.
func (u Usage) Tokens() int { return u.PromptTokens + u.CompletionTokens }

// Plus returns the sum of two usages.
func (u Usage) Plus(more Usage) Usage {
	return Usage{u.PromptTokens + more.PromptTokens, u.CompletionTokens + more.CompletionTokens, u.Cost + more.Cost, u.Estimated || more.Estimated}
}

// DefaultMaxTokens keeps a model that never stops from spending a day's budget.
const DefaultMaxTokens = 2048

// EstimateTokens guesses the tokens in a text of so many bytes.
func EstimateTokens(bytes int) int { return (bytes + 3) / 4 }

// EstimateTokens guesses the size of the prompt.
func (r Request) EstimateTokens() int {
	const framing = 16
	size := 0
	for _, message := range r.Messages {
		size += framing + len(message.Text)
		for _, call := range message.Calls {
			size += framing + len(call.Name) + len(call.Arguments)
		}
	}
	for _, tool := range r.Tools {
		size += framing + len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	if r.Shape != nil {
		size += len(r.Shape.Schema)
	}
	return EstimateTokens(size)
}

// Backend is a server that runs a model. A failed call still returns its Usage.
type Backend interface {
	Complete(context.Context, Request) (Reply, error)
}

// ErrTooLong means that the prompt does not fit the model's context.
var ErrTooLong = fault.New(fault.Invalid, "This is too long for the model. Say less, or ask the operator for a model with a larger context.")

// ErrNoModel means that the operator has set no model.
var ErrNoModel = fault.New(fault.Unavailable, "This needs a language model, and this server has none. Its operator can set one with --llm-url.")
