package cli

import (
	"strings"
	"time"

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
	atLeast(flags, &c.Memory.EntryBytes, "memory-entry-bytes", 1, usual.Memory.EntryBytes, "let one memory have `N` bytes")
	atLeast(flags, &c.Memory.PersonBytes, "memory-bytes", 1, usual.Memory.PersonBytes, "let each person's memory have `N` bytes")
	atLeast(flags, &c.Memory.RecallCharacters, "memory-recall", 1, usual.Memory.RecallCharacters, "recall `N` characters of memory for a message")
	flags.StringVar(&c.Weather.ForecastURL, "weather-url", usual.Weather.ForecastURL,
		"read forecasts at `URL`, or "+weatherOff+" for no weather; the default is for non-commercial use only")
	flags.StringVar(&c.Weather.GeocodingURL, "weather-places-url", usual.Weather.GeocodingURL, "find a forecast's place at `URL`")
	atLeast(flags, &c.PageBytes, "max-page-bytes", 1, usual.PageBytes, "read no web page of more than `N` bytes")
	period(flags, &c.PageTimeout, "page-timeout", time.Millisecond, usual.PageTimeout, "wait this `TIME` for a web page")
	atLeast(flags, &c.LookupsPerMinute, "lookups-per-minute", 1, usual.LookupsPerMinute, "let each person read `N` pages and forecasts a minute")
	flags.Func("allow-hosts", "let people's URLs reach these private `HOSTS`, such as mcp.lan,10.0.0.7:8080,10.1.0.0/16", func(list string) error {
		allowed, err := fetch.ParseAllowed(strings.Split(list, ",")...)
		config.Fetch.Allow = append(config.Fetch.Allow, allowed...)
		return err
	})
}

func tidyWeather(c *app.AssistantConfig) error {
	if c.Weather.ForecastURL == weatherOff {
		c.Weather = weather.Service{}
		return nil
	}
	if !isWebURL(c.Weather.ForecastURL) || !isWebURL(c.Weather.GeocodingURL) {
		return fault.New(fault.Invalid, "--weather-url and --weather-places-url must start with https:// or http://; --weather-url %s turns weather off", weatherOff)
	}
	return nil
}
