package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"parley/internal/core/model"
)

const (
	mostReplyBytes = 1 << 20
	// A stream wraps each token in a few hundred bytes.
	mostStreamBytes = 32 << 20
)

type (
	// chunk is a piece of a stream, or a whole answer from a server that does not stream.
	chunk struct {
		Choices []struct {
			Delta   *delta       `json:"delta"`
			Message *delta       `json:"message"`
			Finish  string       `json:"finish_reason"`
			Error   *serverError `json:"error"`
		} `json:"choices"`
		Usage *struct {
			Prompt     int     `json:"prompt_tokens"`
			Completion int     `json:"completion_tokens"`
			Cost       float64 `json:"cost"`
		} `json:"usage"`
		Error *serverError `json:"error"`
	}
	delta struct {
		Said    string      `json:"content"`
		Refusal string      `json:"refusal"`
		Calls   []callPiece `json:"tool_calls"`
		reasoning
	}
)

// draft is a reply as far as it has come.
type draft struct {
	request  model.Request
	progress func()

	text, thought, thoughtContent strings.Builder
	details                       []json.RawMessage
	calls                         callDrafts
	size, written                 int // all that is kept, and the part of it that the model wrote
	finish                        string
	usage                         model.Usage
}

func (d *draft) read(response io.Reader) error {
	limited := &io.LimitedReader{R: response, N: mostStreamBytes}
	body := bufio.NewReader(limited)
	var err error
	switch firstMark(body) { // surer than the Content-Type
	case '<':
		return errForeign
	case '{':
		err = d.readWhole(body)
	default:
		err = d.readEvents(body)
	}
	switch {
	case limited.N == 0 || errors.Is(err, bufio.ErrTooLong):
		return errTooLarge
	case err != nil:
		return err
	case d.finish == "":
		return errBrokenOff
	case d.finish == "content_filter":
		return errFiltered
	}
	return nil
}

// firstMark drops leading white space, and returns the byte that will be read next.
func firstMark(body *bufio.Reader) byte {
	for {
		next, err := body.Peek(1)
		if err != nil {
			return 0
		}
		if next[0] > ' ' {
			return next[0]
		}
		_, _ = body.Discard(1) // it is in the buffer
	}
}

func (d *draft) readWhole(body io.Reader) error {
	whole, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if err := d.take(whole); err != nil {
		return err
	}
	if d.finish == "" && d.size == 0 {
		return errForeign
	}
	return nil
}

func (d *draft) readEvents(body io.Reader) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 2*mostReplyBytes)
	var event []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch value = bytes.TrimSpace(value); {
		case len(lines.Bytes()) == 0 && len(event) > 0:
			return errBrokenOff // an event that is not JSON may have held part of a call
		case string(field) == "error": // older llama.cpp
			said := &serverError{}
			_ = said.UnmarshalJSON(value)
			return said
		case string(field) != "data":
		case string(value) == "[DONE]":
			return nil
		default:
			// An event may span lines, and some servers leave out the blank line between two.
			if event = append(event, value...); len(event) > 2*mostReplyBytes {
				return errTooLarge
			} else if bytes.HasSuffix(event, []byte("}")) && json.Valid(event) {
				if err := d.take(event); err != nil {
					return err
				}
				event = event[:0]
			}
		}
	}
	if d.finish != "" {
		return nil // only the usage is lost
	}
	return lines.Err()
}

func (d *draft) take(data []byte) error {
	var piece chunk
	if json.Unmarshal(data, &piece) != nil {
		return errForeign
	}
	if usage := piece.Usage; usage != nil {
		d.usage = model.Usage{PromptTokens: max(0, usage.Prompt), CompletionTokens: max(0, usage.Completion), Cost: max(0, usage.Cost)}
	}
	if piece.Error != nil {
		return piece.Error
	}
	if len(piece.Choices) == 0 {
		return nil
	}
	choice := piece.Choices[0]
	if choice.Error != nil || choice.Finish == "error" {
		return cmp.Or(choice.Error, &serverError{})
	}
	d.finish = cmp.Or(d.finish, choice.Finish)
	return d.add(cmp.Or(choice.Delta, choice.Message, &delta{}))
}

func (d *draft) add(more *delta) error {
	// PostgreSQL cannot store a NUL.
	text := strings.ReplaceAll(more.Said+more.Refusal, "\x00", "")
	written, opaque := len(text)+max(len(more.Text), len(more.Content)), 0
	d.text.WriteString(text)
	d.thought.WriteString(more.Text)
	d.thoughtContent.WriteString(more.Content)
	for _, detail := range more.Details {
		d.details, opaque = append(d.details, detail), opaque+len(detail)
	}
	for _, piece := range more.Calls {
		d.calls.add(piece)
		written, opaque = written+len(piece.Function.Name)+len(piece.arguments()), opaque+len(piece.ID)+len(piece.Extra)
	}
	if d.written, d.size = d.written+written, d.size+written+opaque; d.size > mostReplyBytes || len(d.calls) > mostCalls {
		return errTooLarge
	}
	// Comments and empty pieces are no progress, or a stuck proxy could hold a call for ever.
	if written+opaque > 0 {
		d.progress()
	}
	if text != "" && d.request.OnText != nil {
		d.request.OnText(text)
	}
	return nil
}

// spent is the server's count, or else a guess.
func (d *draft) spent() model.Usage {
	if d.usage.Tokens() > 0 {
		return d.usage
	}
	return model.Usage{PromptTokens: d.request.EstimateTokens(), CompletionTokens: model.EstimateTokens(d.written), Estimated: true}
}

func (d *draft) reply() model.Reply {
	reply := model.Reply{Message: model.Message{Role: model.Assistant, Text: d.text.String()}, Cut: d.finish == "length", Usage: d.spent()}
	if reply.Cut || len(d.calls) == 0 {
		return reply
	}
	reply.Calls = d.calls.finished(d.request.Messages)
	echo := reasoning{Details: d.details}
	if d.details == nil { // which would hold the same text
		echo.Text, echo.Content = d.thought.String(), d.thoughtContent.String()
	}
	if encoded, err := json.Marshal(echo); err == nil && string(encoded) != "{}" {
		reply.Echo = encoded
	}
	return reply
}
