package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"parley/internal/app"
	"parley/internal/core/fault"
)

func googleFlags(flags *pflag.FlagSet, config *app.Config) {
	flags.StringVar(&config.Google.ClientID, "google-client-id", "", "the `ID` of your Google OAuth client, so that people can import contacts and follow calendars from there")
	flags.StringVar(&config.Google.ClientSecret, "google-client-secret", "", "its `SECRET`, best given as PARLEY_GOOGLE_CLIENT_SECRET")
	flags.StringVar(&config.Google.URL, "google-url", "", "a `URL` that stands in for all of Google's hosts, such as a test server's")
}

func tidyGoogle(config *app.Config) error {
	google := &config.Google
	if (google.ClientID == "") != (google.ClientSecret == "") {
		return fault.New(fault.Invalid, "give --google-client-id and --google-client-secret together")
	}
	google.URL = strings.TrimRight(google.URL, "/")
	if google.URL != "" && !isWebURL(google.URL) {
		return fault.New(fault.Invalid, "--google-url must be like https://google.example.org")
	}
	return nil
}
