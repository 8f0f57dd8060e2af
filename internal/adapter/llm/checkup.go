package llm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"parley/internal/core/checkup"
	"parley/internal/core/model"
)

// Check tries all that Parley needs of the model. That takes about 8,000 tokens.
func (c *Client) Check(ctx context.Context, report checkup.Report) {
	if c.checkAccess(ctx, report) {
		c.checkTools(ctx, report)
		c.checkShape(ctx, report)
		c.checkContext(ctx, report)
	}
}

func ask(text string) model.Request {
	return model.Request{Messages: []model.Message{{Role: model.User, Text: text}}, MaxTokens: 512}
}

func statusOf(err error) int {
	if failed, ok := errors.AsType[*failure](err); ok {
		return failed.status
	}
	return 0
}

// checkAccess goes by a real call, since a list of models may need no key, and may leave out a name that works.
func (c *Client) checkAccess(ctx context.Context, report checkup.Report) bool {
	names, err := c.listModels(ctx)
	if err != nil && statusOf(err) == 0 {
		report.Fail("model server", "%s: %v", c.config.URL, c.public(err))
		return false
	}
	pieces := 0
	if c.config.Model != "" {
		pieces, err = c.firstPieces(ctx)
	}
	if statusOf(err) == http.StatusNotFound && names == nil {
		report.Fail("model server", "%s: %v", c.config.URL, c.public(err))
		return false
	}
	report.OK("model server", "%s answers.", c.config.URL)
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized || status == http.StatusPaymentRequired || status == http.StatusForbidden:
		report.Fail("model key", "%v", c.public(err))
		return false
	case c.config.Model == "":
		report.Fail("model name", "Name a model with --llm-model. %s", c.offer(names))
		return false
	case err != nil && len(names) > 0 && !slices.Contains(names, c.config.Model):
		report.Fail("model name", "The server has no %q. Name another with --llm-model. %s", c.config.Model, c.offer(names))
		return false
	case err != nil:
		report.Fail("model call", "%v", c.public(err))
		return false
	case c.config.Key == "":
		report.OK("model key", "The server needs none.")
	default:
		report.OK("model key", "The server takes it.")
	}
	if len(names) > 0 && !slices.Contains(names, c.config.Model) {
		report.Warn("model name", "The server answers to %q, but does not list it. Check --llm-model. %s", c.config.Model, c.offer(names))
	} else {
		report.OK("model name", "The server has %s.", c.config.Model)
	}
	if pieces > 1 {
		report.OK("streaming", "An answer came in pieces.")
	} else {
		report.Warn("streaming", "An answer did not come in pieces, so people wait for the whole of each. Turn streaming on in the server or its proxy.")
	}
	return true
}

// firstPieces hangs up once an answer is seen to stream, since a model on a CPU may take minutes to end it.
func (c *Client) firstPieces(ctx context.Context) (pieces int, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	request := ask("Count from one to twenty in words.")
	request.OnReset = func() { pieces = 0 }
	request.OnText = func(string) {
		if pieces++; pieces > 1 {
			hangUp()
		}
	}
	if _, err = c.complete(ctx, request); pieces > 1 {
		return pieces, nil
	}
	return pieces, err
}

func (c *Client) listModels(ctx context.Context) (names []string, err error) {
	var list struct{ Data []struct{ ID string } }
	err = c.get(ctx, "/models", &list)
	for _, one := range list.Data {
		names = append(names, one.ID)
	}
	return names, err
}

// offer lists the server's models, those that start like the wanted one first.
func (c *Client) offer(names []string) string {
	const most = 10
	if len(names) == 0 {
		return "It lists none."
	}
	shared := func(name string) (n int) {
		for n < min(len(name), len(c.config.Model)) && name[n] == c.config.Model[n] {
			n++
		}
		return n
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(shared(b)-shared(a), strings.Compare(a, b)) })
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return "It has: " + strings.Join(names, ", ") + "."
}

var citySchema = json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}`)

func (c *Client) checkTools(ctx context.Context, report checkup.Report) {
	const topic = "tool call"
	request := ask("What is the weather in Lisbon? Call read_weather to find out.")
	request.Tools = []model.Tool{{Name: "read_weather", Description: "Read the weather in a city.", Schema: citySchema}}
	reply, err := c.Complete(ctx, request)
	if err != nil {
		report.Fail(topic, "%v", err)
		return
	}
	if len(reply.Calls) == 0 || reply.Calls[0].Name != "read_weather" || !isObject(reply.Calls[0].Arguments) {
		report.Fail(topic, "The model did not call the tool that it was asked to, so it could do nothing for people. Name one that is trained for tools with --llm-model.")
		return
	}
	request.Messages = append(request.Messages, reply.Message)
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, model.Message{Role: model.Result, CallID: call.ID, Text: `{"sky":"clear"}`})
	}
	if _, err := c.Complete(ctx, request); err != nil {
		report.Fail(topic, "The model called a tool, but did not take its result. %v", err)
		return
	}
	report.OK(topic, "The model called a tool, and took its result.")
}

func (c *Client) checkShape(ctx context.Context, report checkup.Report) {
	request := ask("Which city is the capital of Portugal?")
	request.Shape = &model.Tool{Name: "capital", Schema: citySchema}
	if _, err := c.Complete(ctx, request); err != nil {
		report.Fail("structured output", "%v", err)
		return
	}
	report.OK("structured output", "An answer fitted its schema.")
}

// checkContext sends a long prompt. Ollama does not refuse one: it drops the start, and counts the rest.
func (c *Client) checkContext(ctx context.Context, report checkup.Report) {
	const (
		topic  = "context"
		tokens = 6000
		fix    = "Give it 16,384 or more: OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama-server, --max-model-len for vLLM."
	)
	code := rand.Text()[:6] // it also keeps the prompt out of the server's cache
	// Each of these words is a token at least.
	reply, err := c.Complete(ctx, ask("The code is "+code+"."+strings.Repeat(" one two three four five", tokens/5)+"\nWhat is the code?"))
	switch usage := reply.Usage; {
	case errors.Is(err, model.ErrTooLong):
		report.Fail(topic, "The model cannot take %d tokens, which a chat soon needs. %s", tokens, fix)
	case err != nil:
		report.Fail(topic, "With a prompt of %d tokens: %v", tokens, err)
	case strings.Contains(reply.Text, code) || !usage.Estimated && usage.PromptTokens >= tokens:
		report.OK(topic, "The model took a prompt of %d tokens.", tokens)
	case usage.Estimated:
		report.Warn(topic, "The model did not recall the start of a prompt of %d tokens, so its context may be too small. %s", tokens, fix)
	default:
		report.Fail(topic, "The server silently cut a prompt of %d tokens to %d. %s", tokens, usage.PromptTokens, fix)
	}
}
