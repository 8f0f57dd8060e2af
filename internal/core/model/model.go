// Package model is how Parley asks a language model, whichever server runs it.
package model

import (
	"context"
	"encoding/json"
	"errors"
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
	Shape     *Tool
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
}

// Backend is a server that runs a model.
type Backend interface {
	Complete(context.Context, Request) (Reply, error)
}

// ErrTooLong means that the prompt does not fit the model's context.
var ErrTooLong = errors.New("the prompt is too long for the model")
