package cli

import (
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"parley/internal/adapter/fetch"
	"parley/internal/adapter/weather"
	"parley/internal/app"
	"parley/internal/core/fault"
)

// weatherOff stands for the weather service's URL on a server that has none.
const weatherOff = "none"

// assistantFlags adds the flags that say what the personal agent keeps, and what it may reach.
func assistantFlags(flags *pflag.FlagSet, config *app.Config) {
	c, usual := &config.Assistant, app.DefaultAssistant
	flags.StringVar(&c.Guides, "guides", "", "give the agent the guides in `DIR`, each a file NAME/SKILL.md")
	flags.IntVar(&c.Memory.EntryBytes, "memory-entry-bytes", usual.Memory.EntryBytes, "let one memory have `N` bytes")
	flags.IntVar(&c.Memory.PersonBytes, "memory-bytes", usual.Memory.PersonBytes, "let each person's memory have `N` bytes")
	flags.IntVar(&c.Memory.RecallCharacters, "memory-recall", usual.Memory.RecallCharacters, "recall `N` characters of memory for a message")
	flags.StringVar(&c.Weather.ForecastURL, "weather-url", usual.Weather.ForecastURL,
		"read forecasts at `URL`, or "+weatherOff+" for no weather; the default is for non-commercial use only")
	flags.StringVar(&c.Weather.GeocodingURL, "weather-places-url", usual.Weather.GeocodingURL, "find a forecast's place at `URL`")
	flags.Int64Var(&c.PageBytes, "max-page-bytes", usual.PageBytes, "read no web page of more than `N` bytes")
	flags.DurationVar(&c.PageTimeout, "page-timeout", usual.PageTimeout, "wait this `TIME` for a web page")
	flags.IntVar(&c.LookupsPerMinute, "lookups-per-minute", usual.LookupsPerMinute, "let each person read `N` pages and forecasts a minute")
	flags.Func("allow-hosts", "let people's URLs reach these private `HOSTS`, such as mcp.lan,10.0.0.7:8080,10.1.0.0/16", func(list string) error {
		allowed, err := fetch.ParseAllowed(strings.Split(list, ",")...)
		config.Fetch.Allow = append(config.Fetch.Allow, allowed...)
		return err
	})
}

func checkAssistant(c *app.AssistantConfig) error {
	if min(c.Memory.EntryBytes, c.Memory.PersonBytes, c.Memory.RecallCharacters, c.LookupsPerMinute) < 1 || c.PageBytes < 1 || c.PageTimeout <= 0 {
		return fault.New(fault.Invalid, "the --memory flags, --max-page-bytes, --page-timeout and --lookups-per-minute must be above zero")
	}
	if c.Weather.ForecastURL == weatherOff {
		c.Weather = weather.Service{}
		return nil
	}
	for _, given := range []string{c.Weather.ForecastURL, c.Weather.GeocodingURL} {
		if address, err := url.Parse(given); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return fault.New(fault.Invalid, "--weather-url and --weather-places-url must start with https:// or http://; --weather-url %s turns weather off", weatherOff)
		}
	}
	return nil
}
