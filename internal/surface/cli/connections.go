package cli

import (
	"context"

	"github.com/spf13/pflag"

	"parley/internal/app"
	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/core/vault"
)

func connectionFlags(flags *pflag.FlagSet, config *app.ConnectionConfig) {
	flags.StringVar(&config.SecretKey, "secret-key", "", "encrypt people's credentials with `KEY`, best given as PARLEY_SECRET_KEY (default on SQLite: a file in --data)")
	flags.StringVar(&config.GitHubApp.ID, "github-client-id", "", "the `ID` of your GitHub OAuth app, so that people can connect GitHub without a token")
	flags.StringVar(&config.GitHubApp.Secret, "github-client-secret", "", "its `SECRET`, best given as PARLEY_GITHUB_CLIENT_SECRET")
	flags.StringVar(&config.GitHubURL, "github-mcp-url", app.GitHubURL, "the `URL` of GitHub's MCP server")
	flags.StringVar(&config.LinearURL, "linear-mcp-url", app.LinearURL, "the `URL` of Linear's MCP server")
}

// checkConnections is apart from the flags, whose own errors would repeat a secret.
func checkConnections(config app.ConnectionConfig) error {
	if config.SecretKey != "" && len(config.SecretKey) < vault.ShortestKey {
		return fault.New(fault.Invalid, "--secret-key needs at least %d characters; `openssl rand -hex 32` makes one", vault.ShortestKey)
	}
	if (config.GitHubApp.ID == "") != (config.GitHubApp.Secret == "") {
		return fault.New(fault.Invalid, "give --github-client-id and --github-client-secret together")
	}
	for _, given := range []string{config.GitHubURL, config.LinearURL} {
		if given != "" && !isWebURL(given) {
			return fault.New(fault.Invalid, "--github-mcp-url and --linear-mcp-url must be like https://mcp.example.org/mcp")
		}
	}
	return nil
}

func (s *serveRun) checkSecretKey(_ context.Context, report checkup.Report) {
	if s.config.Store.URL != "" && s.config.Connection.SecretKey == "" {
		report.Warn("secret key", "There is none, so nobody can store a connection, a calendar or a Google grant. With PostgreSQL, set PARLEY_SECRET_KEY.")
	}
}
