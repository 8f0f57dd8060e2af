// Package llm is a client for any server that speaks OpenAI's chat completions.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/internal/core/model"
)

const (
	OpenRouterURL = "https://openrouter.ai/api/v1"
	// OpenRouterModel is used there unless another is named.
	OpenRouterModel = "google/gemini-2.5-flash"
	DefaultTimeout  = 2 * time.Minute

	mostAttempts = 3
	// longestWait is the most that a Retry-After may keep a person waiting.
	longestWait = 30 * time.Second
)

// Key is a secret that prints redacted.
type Key string

const redacted = "[redacted]"

func (Key) String() string               { return redacted }
func (Key) GoString() string             { return redacted }
func (Key) LogValue() slog.Value         { return slog.StringValue(redacted) }
func (Key) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Config names a server and one of its models.
type Config struct {
	// URL is the part before /chat/completions.
	URL, Model string
	Key        Key
	// Timeout is how long the model may send nothing. Zero means DefaultTimeout.
	Timeout time.Duration
	// Pause is about how long the first retry waits. Zero means half a second.
	Pause time.Duration
}

// Client is a model.Backend.
type Client struct {
	config Config
	http   *http.Client
	tools  *lru.Cache[[3]string, []byte]
	// What this server has refused once is not sent to it again.
	noMaxTokens, noResponseFormat atomic.Bool
}

// New returns a client, and sends nothing yet.
func New(config Config) *Client {
	config.URL = strings.TrimRight(config.URL, "/")
	config.Timeout, config.Pause = cmp.Or(config.Timeout, DefaultTimeout), cmp.Or(config.Pause, 500*time.Millisecond)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 512, 512
	transport.DisableCompression = true // a compressor holds pieces back
	// A redirect would turn the POST into a GET, or take people's words elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	tools, _ := lru.New[[3]string, []byte](1024) // it fails only on a size below 1
	return &Client{config: config, tools: tools, http: &http.Client{Transport: transport, CheckRedirect: stay}}
}

// Complete asks the model, and tries again where that may help. Its Usage covers every attempt.
func (c *Client) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	reply, err := c.complete(ctx, request)
	return reply, c.public(err)
}

func (c *Client) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	shape, err := newShape(request.Shape)
	if err != nil {
		return model.Reply{}, err
	}
	request.Messages = shape.explain(request.Messages)
	shown := false
	if show := request.OnText; show != nil {
		request.OnText = func(text string) { shown = true; show(text) }
	}
	var spent model.Usage
	for attempt := 1; ; attempt++ {
		reply, err := c.attempt(ctx, request)
		spent = spent.Plus(reply.Usage)
		if err == nil {
			err = shape.enforce(&reply, &request)
		}
		if err == nil {
			reply.Usage = spent
			return reply, nil
		}
		if ctx.Err() != nil {
			return model.Reply{Usage: spent}, ctx.Err()
		}
		wait, again := c.retryAfter(attempt, err)
		if !again || shown && request.OnReset == nil {
			return model.Reply{Usage: spent}, err
		}
		if shown {
			request.OnReset()
			shown = false
		}
		if err := rest(ctx, wait); err != nil {
			return model.Reply{Usage: spent}, err
		}
	}
}

// retryAfter says whether an attempt that ended in err is worth another, and how long to wait first.
func (c *Client) retryAfter(attempt int, err error) (wait time.Duration, again bool) {
	failed, ok := errors.AsType[*failure](err)
	if !ok || !failed.passing || attempt == mostAttempts || failed.wait > longestWait {
		return 0, false
	}
	pause := c.config.Pause << (attempt - 1)
	return failed.wait + pause/2 + rand.N(pause), true
}

func rest(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

var (
	errSilent  = errors.New("the model sent nothing")
	errEndless = errors.New("the model did not finish")
)

// longest bounds a whole answer, or a model that drips could hold a worker for days. By default it is less than a job may take.
func (c *Client) longest() time.Duration { return 4 * c.config.Timeout }

func (c *Client) attempt(ctx context.Context, request model.Request) (model.Reply, error) {
	body, err := c.encode(request)
	if err != nil {
		return model.Reply{}, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, c.longest(), errEndless)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.config.Timeout, func() { cancel(errSilent) })
	defer silence.Stop()
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})

	answer := &draft{request: request, progress: func() { silence.Reset(c.config.Timeout) }}
	response, err := c.send(ctx, http.MethodPost, "/chat/completions", body)
	if err == nil {
		defer response.Body.Close() //nolint:errcheck // it was only read
		if response.StatusCode != http.StatusOK {
			return model.Reply{}, c.refusal(response)
		}
		if err = answer.read(response.Body); err == nil {
			// Only a body that was read to its end leaves the connection open.
			silence.Reset(100 * time.Millisecond)
			_, _ = io.Copy(io.Discard, response.Body)
			return answer.reply(), nil
		}
	}
	var reply model.Reply
	_, refused := errors.AsType[*serverError](err)
	if answer.size > 0 || answer.usage.Tokens() > 0 || sent.Load() && !refused {
		reply.Usage = answer.spent()
	}
	return reply, c.explain(ctx, err)
}

func (c *Client) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.config.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Parley")
	if c.config.Key != "" {
		request.Header.Set("Authorization", "Bearer "+string(c.config.Key))
	}
	return c.http.Do(request)
}

// get reads a JSON document from the server.
func (c *Client) get(ctx context.Context, path string, into any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.config.Timeout, errSilent)
	defer cancel()
	response, err := c.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return c.explain(ctx, err)
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode != http.StatusOK {
		return c.refusal(response)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, mostStreamBytes)).Decode(into); err != nil {
		return errForeign
	}
	return nil
}

func (c *Client) onOpenRouter() bool { return strings.Contains(c.config.URL, "openrouter") }
