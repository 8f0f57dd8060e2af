package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"parley/internal/adapter/fetch"
	"parley/internal/app"
)

// assistantFlags adds the flags that say what the personal agent may reach.
func assistantFlags(flags *pflag.FlagSet, config *app.Config) {
	flags.Func("allow-hosts", "let people's URLs reach these private `HOSTS`, such as mcp.lan,10.0.0.7:8080,10.1.0.0/16", func(list string) error {
		allowed, err := fetch.ParseAllowed(strings.Split(list, ",")...)
		config.Fetch.Allow = append(config.Fetch.Allow, allowed...)
		return err
	})
}
