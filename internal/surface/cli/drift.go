package cli

import (
	"github.com/spf13/pflag"

	"parley/internal/app"
)

func driftFlags(flags *pflag.FlagSet, config *app.Config) {}

func tidyDrift(config *app.Config) error { return nil }
