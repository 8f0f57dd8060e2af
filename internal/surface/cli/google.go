package cli

import (
	"github.com/spf13/pflag"

	"parley/internal/app"
)

func googleFlags(flags *pflag.FlagSet, config *app.Config) {}

func tidyGoogle(config *app.Config) error { return nil }
