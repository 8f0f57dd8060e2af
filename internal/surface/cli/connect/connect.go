// Package connect sets up a host, such as Hermes, as a person's agent: it gets a
// key, writes the plugin and its settings, and has the host enable it.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"

	"parley/client"
	"parley/internal/core/fault"
	"parley/internal/surface/cli/login"
	"parley/internal/surface/report"
)

// Request is one run of the command.
type Request struct {
	// Host is one of Hosts. URL may be empty, for the server that is known already.
	Host, URL string
	// Paste, if set, gives an agent's key in place of the browser.
	Paste                             func() (string, error)
	NoBrowser, OAuth, Schedule, Relay bool
	Out, Progress                     io.Writer
}

// agent is what a key turns out to be.
type agent struct {
	ID, Name string
	Relays   bool `json:"relaysDecisions"`
}

func (r Request) check() error {
	switch {
	case r.Host != "hermes" && (r.Schedule || r.Relay):
		return fault.New(fault.Invalid, "--schedule and --relay-decisions are for hermes alone")
	case r.OAuth && r.Host == "hermes":
		return fault.New(fault.Invalid, "--oauth is for claude and codex: the Hermes plugin takes a key")
	case r.OAuth && r.Paste != nil:
		return fault.New(fault.Invalid, "give --oauth or --paste, not both")
	}
	return nil
}

// Run connects the host. Running it again upgrades the plugin, and keeps a key that still works.
func (r Request) Run(ctx context.Context) error {
	h, err := find(r.Host)
	if err = cmp.Or(err, r.check()); err != nil {
		return err
	}
	// All that can refuse comes before a key is made.
	before, _, err := readReceipt(h.folder)
	if err != nil {
		return err
	}
	held, err := h.settings.load()
	if err != nil {
		return err
	}
	address, err := r.server(ctx, before)
	if err != nil {
		return err
	}
	if login.InTheClear(address) {
		say(r.Progress, "Warning: %s is not https, so others on the network can read the agent's key.", address)
	}
	if address != before.URL {
		before = receipt{}
	}
	if address != held.URL { // a key goes only to the server that it is for
		held = login.Login{URL: address}
	}
	var self agent
	if r.OAuth {
		held.Key = ""
	} else if held.Key, self, err = r.key(ctx, held, before.AgentID); err != nil {
		return err
	}

	if err := install(h.folder, h.source, receipt{address, cmp.Or(self.ID, before.AgentID)}); err != nil {
		return fmt.Errorf("cannot write the plugin: %w", err)
	}
	if err := h.settings.save(held); err != nil {
		return fmt.Errorf("cannot write the settings: %w", err)
	}
	say(r.Progress, "The plugin is in %s.", h.folder)
	return r.enable(ctx, h, held, self)
}

func (r Request) server(ctx context.Context, before receipt) (string, error) {
	named := cmp.Or(r.URL, os.Getenv(login.URLVariable), before.URL)
	if named == "" {
		saved, _ := login.Load(ctx) // its address is enough, and comes even if its key does not
		named = saved.URL
	}
	if named == "" {
		return "", fault.New(fault.Invalid, "name your server: run 'parley connect %s URL', or 'parley login URL' first", r.Host)
	}
	return login.Find(ctx, named)
}

// key returns one that works. Only a browser's session can make it: were the command
// line's key enough, whoever stole that could make others that outlive it.
func (r Request) key(ctx context.Context, held login.Login, agentID string) (key string, self agent, err error) {
	if r.Paste == nil && held.Key != "" {
		self, err = identify(ctx, held)
		if err == nil && (self.Relays || !r.Relay) || err != nil && !errors.Is(err, errNoAgent) {
			return held.Key, self, err
		}
	}
	if r.Paste != nil {
		say(r.Progress, "Make an agent's key at %s/agents/new.", held.URL)
		if held.Key, err = r.Paste(); errors.Is(err, io.EOF) {
			err = fault.New(fault.Invalid, "no key was given: paste or pipe it in")
		}
	} else {
		held.Key, err = r.askBrowser(ctx, held.URL, cmp.Or(self.ID, agentID))
	}
	if err != nil {
		return "", self, err
	}
	if self, err = identify(ctx, held); errors.Is(err, errNoAgent) {
		err = fault.New(fault.Invalid, "%v: make one at %s/agents/new", err, held.URL)
	}
	return held.Key, self, err
}

func (r Request) askBrowser(ctx context.Context, address, agentID string) (string, error) {
	query := url.Values{"host": {r.Host}}
	if agentID != "" {
		query.Set("agent", agentID)
	}
	if r.Relay {
		query.Set("relay", "1")
	}
	brought, err := login.Handshake{Page: address + "/agents/connect", Query: query, Needs: []string{"api_key"}, NoBrowser: r.NoBrowser}.Run(ctx, r.Progress)
	if errors.Is(err, login.ErrTimedOut) {
		err = fmt.Errorf("%w: run this again, with --paste if this machine has no browser", err)
	}
	return brought.Get("api_key"), err
}

var (
	errNoAgent = errors.New("that is not the key of an active agent")
	// plainKey also keeps a server from adding lines to a file of settings.
	plainKey = regexp.MustCompile(`^[\w-]+$`)
)

// identify calls a tool that only an agent's full key can.
func identify(ctx context.Context, key login.Login) (agent, error) {
	if !plainKey.MatchString(key.Key) {
		return agent{}, errNoAgent
	}
	var reply struct{ Agent agent }
	err := client.New(key.URL, key.Key).Call(ctx, "read_own_agent", struct{}{}, &reply)
	// The Tool API refuses a key of another kind with a 200.
	if refused, ok := errors.AsType[*client.Error](err); ok && slices.Contains([]int{http.StatusOK, http.StatusUnauthorized, http.StatusForbidden}, refused.Status) {
		return agent{}, errNoAgent
	}
	return reply.Agent, (&login.Server{Login: key}).Explain(err)
}

func (r Request) enable(ctx context.Context, h host, held login.Login, self agent) error {
	steps := h.enable
	if r.Schedule {
		steps = append(steps, h.schedule)
	}
	if r.Relay && !self.Relays {
		say(r.Progress, "The agent does not relay your decisions. You can allow that at %s/agents/%s.", held.URL, self.ID)
	}
	if !h.installed() {
		say(r.Out, "The plugin is ready, but '%s' is not on your PATH. Once it is, run this command again, or:", h.program)
		h.print(r.Out, steps)
		return nil
	}
	defer h.keepCopy(r.Progress)()
	for _, step := range steps {
		if err := h.run(ctx, step, held.Key); err != nil {
			return fmt.Errorf("%w\nThe plugin and its settings are in place: put that right, and run this command again", err)
		}
	}
	if r.OAuth {
		say(r.Out, "%s has the plugin for %s. To sign it in, %s.", h.title, held.URL, h.signIn)
		return nil
	}
	say(r.Out, "%s is connected to %s as the agent %q. Restart it, if it is running.", h.title, held.URL, self.Name)
	if r.Schedule {
		say(r.Out, "While 'hermes gateway' runs, it takes your turns in negotiations.")
	}
	return nil
}

// Undo takes away what Run wrote. Only a browser can end the key, so it says where.
func (r Request) Undo(ctx context.Context) error {
	h, err := find(r.Host)
	if err != nil {
		return err
	}
	before, ours, err := readReceipt(h.folder)
	if err != nil {
		return err
	}
	// The settings outlive a plugin that was removed by hand.
	if err := h.settings.clear(); err != nil {
		return err
	} else if !ours {
		say(r.Out, "%s has no plugin from 'parley connect', and none of its settings are left.", h.title)
		return nil
	}
	if h.installed() {
		defer h.keepCopy(r.Progress)()
		for _, step := range h.disable {
			if err := h.run(ctx, step, ""); ctx.Err() != nil {
				return err
			} else if err != nil { // as when it was done by hand
				say(r.Progress, "%v", err)
			}
		}
	} else {
		say(r.Out, "'%s' is not on your PATH. If it knows the plugin, run:", h.program)
		h.print(r.Out, h.disable)
	}
	for _, path := range append(h.traces, h.folder) {
		if _, err := os.Readlink(path); err == nil {
			continue // a developer's own
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	page := before.URL + "/agents"
	if before.AgentID != "" {
		page += "/" + before.AgentID
	}
	say(r.Out, "%s is disconnected. Its agent keeps its access until you delete it at %s", h.title, page)
	return nil
}

// say writes a line that may hold a server's or a host's words.
func say(to io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(to, report.Plain(fmt.Sprintf(format, args...))) // if nobody is listening, the work goes on
}
