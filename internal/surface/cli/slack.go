package cli

import (
	"context"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parley/internal/assistant/channel"
	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/surface/channel/slack"
)

// slackFlags name the Slack app through which people reach their agent.
type slackFlags struct{ slack.Config }

func (s *slackFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&s.BotToken, "slack-bot-token", "", "a Slack app's xoxb- `TOKEN`, best given as PARLEY_SLACK_BOT_TOKEN")
	flags.StringVar(&s.AppToken, "slack-app-token", "", "its xapp- `TOKEN`, for Socket Mode, which needs no public URL")
	flags.StringVar(&s.SigningSecret, "slack-signing-secret", "", "or its signing `SECRET`, for the Events API at /channels/slack")
	flags.StringVar(&s.URL, "slack-url", slack.DefaultURL, "the `URL` of Slack's Web API")
}

// channels checks the flags, and calls nobody. No error repeats a value, which may be a secret.
func (s *slackFlags) channels() ([]channel.Channel, error) {
	var problem string
	switch secrets := s.BotToken + s.AppToken + s.SigningSecret; {
	case secrets == "":
		return nil, nil
	case strings.ContainsFunc(secrets, unicode.IsSpace):
		problem = "a Slack token or secret holds a space or a line break: copy it again"
	case s.BotToken == "":
		problem = "Slack needs --slack-bot-token too: it is under OAuth & Permissions in the app's settings"
	case s.AppToken+s.SigningSecret == "":
		problem = "Slack needs --slack-app-token for Socket Mode, or --slack-signing-secret for the Events API: both are under Basic Information in the app's settings"
	case !strings.HasPrefix(s.BotToken, "xoxb-"):
		problem = "--slack-bot-token must start with xoxb-: copy the bot's token from OAuth & Permissions in the app's settings"
	case s.AppToken != "" && !strings.HasPrefix(s.AppToken, "xapp-"):
		problem = "--slack-app-token must start with xapp-: make one with connections:write under Basic Information in the app's settings"
	case strings.HasPrefix(s.SigningSecret, "xoxb-") || strings.HasPrefix(s.SigningSecret, "xapp-"):
		problem = "--slack-signing-secret was given a token: copy the signing secret from Basic Information in the app's settings"
	case !isWebURL(s.URL):
		problem = "--slack-url must be like " + slack.DefaultURL
	default:
		return []channel.Channel{slack.New(s.Config)}, nil
	}
	return nil, fault.New(fault.Invalid, "%s", problem)
}

func (s *serveRun) checkSlack(ctx context.Context, report checkup.Report) {
	const topic = "Slack"
	config := s.channels.slack.Config
	if config.BotToken == "" {
		return
	}
	switch err := slack.New(config).Check(ctx); {
	case err != nil:
		report.Fail(topic, "It does not work: %v.", err)
	case config.AppToken != "":
		report.OK(topic, "It takes both tokens, for Socket Mode.")
	case !strings.HasPrefix(s.config.Origin, "https://"):
		report.Warn(topic, "It takes the bot token, but its events need a --public-url with HTTPS. Without one, use --slack-app-token.")
	default:
		report.OK(topic, "It takes the bot token. Its events must go to %s%s.", s.config.Origin, slack.Path)
	}
}

func slackManifestCommand() *cobra.Command {
	var origin string
	var socketMode bool
	command := &cobra.Command{
		Use:     "slack-manifest",
		Short:   "Print the manifest from which to create Parley's Slack app",
		Example: "  parley slack-manifest\n  parley slack-manifest --public-url https://parley.example.org",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if socketMode {
				origin = ""
			}
			if err := tidyOrigin(&origin); err != nil {
				return err
			}
			if strings.HasPrefix(origin, "http://") {
				return fault.New(fault.Invalid, "--public-url must start with https:// for the Events API; --socket-mode needs none")
			}
			if origin == "" {
				say(command.ErrOrStderr(), "This is for Socket Mode. Serve with --slack-bot-token and --slack-app-token.")
			} else {
				say(command.ErrOrStderr(), "This is for the Events API. Serve with --slack-bot-token and --slack-signing-secret.")
			}
			out := json.NewEncoder(command.OutOrStdout())
			out.SetIndent("", "  ")
			return out.Encode(slack.Manifest(origin))
		},
	}
	command.Flags().StringVar(&origin, "public-url", "", "have Slack send its events to the server at `URL` (default: Socket Mode)")
	command.Flags().BoolVar(&socketMode, "socket-mode", false, "use Socket Mode even though a public URL is set")
	return command
}
