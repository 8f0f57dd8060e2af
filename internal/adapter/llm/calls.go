package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"parley/internal/core/model"
)

const mostCalls = 128

// callPiece is a whole tool call, or a part of one.
type callPiece struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// arguments come as a string, or from a few servers as the object itself.
func (p callPiece) arguments() (text string) {
	if json.Unmarshal(p.Function.Arguments, &text) != nil {
		return string(p.Function.Arguments)
	}
	return text
}

type callDraft struct {
	index     *int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

// callDrafts joins pieces into calls. An index may be absent, always 0 or interleaved, and an id
// absent, on the first piece or on all.
type callDrafts []*callDraft

func (calls *callDrafts) add(piece callPiece) {
	call := calls.continuedBy(piece)
	if call == nil {
		call = &callDraft{index: piece.Index}
		*calls = append(*calls, call)
	}
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	call.arguments = append(call.arguments, piece.arguments()...)
	if len(piece.Extra) > 0 && string(piece.Extra) != "null" {
		call.extra = piece.Extra
	}
}

// continuedBy returns the call that a piece belongs to, or nil if it starts one.
func (calls callDrafts) continuedBy(piece callPiece) *callDraft {
	for _, call := range slices.Backward(calls) {
		if piece.Index != nil && call.index != nil && *piece.Index != *call.index || piece.ID != "" && call.id != "" && piece.ID != call.id {
			continue
		}
		if name := piece.Function.Name; name != "" && call.name != "" {
			// Where ids do not tell calls apart, a name after whole arguments does.
			if name != call.name || (piece.ID == "" || piece.arguments() != "") && json.Valid(call.arguments) {
				return nil
			}
		}
		return call
	}
	return nil
}

// finished returns the calls, each with an id that nothing else in the thread has.
func (calls callDrafts) finished(before []model.Message) (whole []model.Call) {
	taken := map[string]bool{"": true}
	for _, message := range before {
		for _, call := range message.Calls {
			taken[call.ID] = true
		}
	}
	storable := strings.NewReplacer("\x00", "\uFFFD").Replace
	for _, call := range calls {
		id := storable(call.id)
		if taken[id] {
			id = rand.Text()[:9] // Mistral's templates take nine letters and digits only
		}
		taken[id] = true
		arguments := cmp.Or(strings.TrimSpace(string(call.arguments)), "{}")
		whole = append(whole, model.Call{ID: id, Name: storable(call.name), Arguments: strings.ReplaceAll(arguments, "\x00", `\u0000`), Echo: call.extra})
	}
	return whole
}
