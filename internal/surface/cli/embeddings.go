package cli

import (
	"github.com/spf13/pflag"

	"parley/internal/app"
)

func embeddingsFlags(flags *pflag.FlagSet, config *app.Config) {}

func tidyEmbeddings(config *app.Config) error { return nil }
