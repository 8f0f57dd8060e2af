package cli

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/pflag"

	"parley/internal/app"
	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/surface/channel/imessage"
)

// channelFlags say from where else people can reach their agent.
type channelFlags struct {
	photon         imessage.Config
	slack          slackFlags
	internalSecret string
}

func (c *channelFlags) add(flags *pflag.FlagSet) {
	c.slack.add(flags)
	flags.StringVar(&c.photon.Project, "photon-project", "", "the `ID` of a Photon project, for iMessage")
	flags.StringVar(&c.photon.Key, "photon-key", "", "its `KEY`, best given as PARLEY_PHOTON_KEY")
	flags.StringVar(&c.photon.WebhookSecret, "photon-webhook-secret", "", "the `SECRET` of its webhook, at /channels/imessage (default: poll)")
	flags.StringVar(&c.photon.Number, "photon-number", "", "the `NUMBER` that people text, to show them")
	period(flags, &c.photon.Poll, "photon-poll", time.Millisecond, imessage.DefaultPoll, "the `TIME` between two polls")
	flags.StringVar(&c.photon.URL, "photon-url", imessage.DefaultURL, "Photon's `URL`")
	flags.StringVar(&c.internalSecret, "internal-api-secret", "", "open /api/internal to whoever has this `SECRET` (also INTERNAL_API_SECRET)")
}

// config checks the flags, and calls nobody.
func (c *channelFlags) config() (config app.MessagingConfig, err error) {
	const shortest = 16
	config.InternalSecret = cmp.Or(c.internalSecret, os.Getenv("INTERNAL_API_SECRET"))
	if length := len(config.InternalSecret); length > 0 && length < shortest {
		return config, fault.New(fault.Invalid, "--internal-api-secret must have at least %d characters", shortest)
	}
	if config.Channels, err = c.slack.channels(); err != nil {
		return config, err
	}
	if c.photon.Project+c.photon.Key+c.photon.WebhookSecret+c.photon.Number != "" {
		photon, err := imessage.New(c.photon)
		if err != nil {
			return config, err
		}
		config.Channels = append(config.Channels, photon)
	}
	return config, nil
}

func (s *serveRun) checkPhoton(ctx context.Context, report checkup.Report) {
	if s.channels.photon.Project == "" {
		return
	}
	photon, err := imessage.New(s.channels.photon)
	if err == nil {
		err = photon.Check(ctx)
	}
	if err != nil {
		report.Fail("iMessage", "It does not work: %v.", err)
	} else {
		report.OK("iMessage", "Photon takes the key.")
	}
}
