package agents

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/constructor"
)

// entry is an agent with its live keys, and a word and a tone for its health.
type entry struct {
	agent.Agent
	keys         []credential.Key
	health, tone string
	// instructions are set for one that was constructed.
	instructions string
}

func entryOf(a agent.Agent, keys []credential.Key, made []constructor.Agent, now time.Time) entry {
	const recent = 10 * time.Minute
	e := entry{Agent: a, keys: slices.DeleteFunc(slices.Clone(keys), func(k credential.Key) bool { return k.AgentID != a.ID })}
	if i := slices.IndexFunc(made, func(one constructor.Agent) bool { return one.ID == a.ID }); i >= 0 {
		e.instructions = made[i].Instructions
	}
	switch {
	case e.builtIn():
		e.health = "Built in"
	case e.paused():
		e.health, e.tone = "Paused", "warm"
	case e.instructions != "":
		e.health = "Run by Parley"
	case len(e.keys) == 0:
		e.health, e.tone = "Needs a key", "bad"
	case a.LastPickupAt != nil && now.Sub(*a.LastPickupAt) < agent.Freshness:
		e.health, e.tone = "Online", "cool"
	case a.LastUsedAt == nil:
		e.health = "Not connected yet"
	case now.Sub(*a.LastUsedAt) < recent:
		e.health, e.tone = "In use", "cool"
	default:
		e.health = "Idle"
	}
	return e
}

func (e entry) builtIn() bool { return e.OwnerID == "" }
func (e entry) paused() bool  { return e.Status != "active" }
func (e entry) path() string  { return "/agents/" + e.ID }

var abilities = []struct {
	action      access.Actions
	label, hint string
}{
	{access.Intents, "Intents", "Say what I seek or offer."},
	{access.Opportunities, "Introductions", "Act on them, and read and send my messages. Any agent of mine can list them. A yes or no stays mine."},
	{access.Negotiations, "Negotiations", "Talk with other people's agents for me."},
	{access.Networks, "Networks", "Join, leave and run networks."},
	{access.Identity, "Profile", "Change my name, bio and links."},
	{access.Premises, "Facts about me", "Add and remove the facts that matching draws on."},
}

var autonomies = []ui.Option{
	{Value: access.AutoWithinPolicy.String(), Label: "Acts on its own", Hint: "Within what you allow above."},
	{Value: access.ApproveBeforeExecution.String(), Label: "Asks first", Hint: "Each change waits in your inbox, and is then made in its name."},
	{Value: access.SuggestOnly.String(), Label: "Only suggests", Hint: "Each change waits in your inbox, and is then made in your name."},
	{Value: access.ManualOnly.String(), Label: "Only reads", Hint: "It can change nothing."},
	{Value: access.FullAutoSandbox.String(), Label: "Works in a sandbox", Hint: "It acts on its own in one sandbox room that you bring it into, and reaches nothing else here, whatever you allow above."},
}

// setup is how to connect one kind of client.
type setup struct{ client, how, text string }

func setups(origin, key string) []setup {
	return []setup{
		{"Claude Code", "Run this in a terminal. For Parley's skills too, run “parley connect claude " + origin + " --paste” instead, which asks for the key.", fmt.Sprintf("claude mcp add --transport http parley %s --header %s", quote(origin+"/mcp"), quote("x-api-key: "+key))},
		{
			"Hermes", "Run “parley connect hermes " + origin + " --paste”, which asks for the key and does the rest. If you have the plugin already, put these in Hermes' .env file.",
			fmt.Sprintf("INDEX_MCP_URL=%[1]s/mcp\nINDEX_API_URL=%[1]s/api\nINDEX_API_KEY=%s", origin, key),
		},
		{"Any MCP client", "Most take settings like these.", fmt.Sprintf(`{
  "mcpServers": {
    "parley": {
      "type": "http",
      "url": %q,
      "headers": {"x-api-key": %q}
    }
  }
}`, origin+"/mcp", key)},
	}
}

// quote makes one word for a shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
