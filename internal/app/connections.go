package app

import (
	"cmp"
	"context"

	"parley/internal/adapter/fetch"
	"parley/internal/adapter/toolserver"
	"parley/internal/assistant/connection"
	"parley/internal/core/access"
	"parley/internal/core/vault"
	"parley/internal/people/account"
)

// Where the presets lead, unless the operator says otherwise.
const (
	LinearURL = "https://mcp.linear.app/mcp"
	GitHubURL = "https://api.githubcopilot.com/mcp/"
)

// ConnectionConfig sets up people's connections to remote MCP servers. All of it is optional.
type ConnectionConfig struct {
	// SecretKey encrypts credentials. On SQLite, a file in the data folder stands in for it.
	SecretKey            string
	LinearURL, GitHubURL string
	GitHubApp            connection.App
}

func (ConnectionConfig) String() string { return "[redacted]" }

type connections struct{ Connections *connection.Service }

func (a *App) wireConnections() {
	config := a.Connection
	keys := vault.Vault{Key: config.SecretKey}
	if !a.db.Postgres() { // whose nodes would each make a key of their own
		keys.Dir = cmp.Or(a.Store.Dir, ".")
	}
	config.GitHubApp.Scopes = []string{"repo", "read:org", "read:user"}
	a.Connections = &connection.Service{
		DB: a.db, Bus: a.Bus, Vault: keys, Origin: a.Origin, Remote: toolserver.Client{HTTP: fetch.NewClient(a.Fetch)},
		Presets: []connection.Preset{{
			Name: "Linear", About: "Issues, projects and comments", URL: cmp.Or(config.LinearURL, LinearURL), Registers: true,
			TokenHint: "A personal API key, from your Linear settings.",
		}, {
			Name: "GitHub", About: "Repositories, issues and pull requests", URL: cmp.Or(config.GitHubURL, GitHubURL), App: config.GitHubApp,
			TokenHint: "A personal access token, from your GitHub developer settings.",
		}},
	}
	a.Connections.Register(a.Jobs)
	a.Bus.Subscribe(a.Connections.OnAccountDeleting, account.Deleting)
	a.Gate.Remote = a.Connections.Skills
	a.Accounts.AddExport("connections", func(ctx context.Context, who access.Actor) (any, error) { return a.Connections.List(ctx, who) })
}
