package cli

import (
	"github.com/spf13/pflag"

	"parley/internal/app"
)

func mailFlags(flags *pflag.FlagSet, config *app.Config) {}

func tidyMail(config *app.Config) error { return nil }
