package cli

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"parley/internal/adapter/encoder"
	"parley/internal/app"
	"parley/internal/core/checkup"
	"parley/internal/discovery/local"
)

// encoderFlags name the sentence encoder, and where it is kept.
type encoderFlags struct{ name, dir string }

func (e *encoderFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&e.name, "encoder", app.DefaultEncoder, "the sentence encoder's `NAME`, or "+app.NoEncoder+" for keywords only")
	flags.StringVar(&e.dir, "model-dir", "", "keep the encoder in `DIR` (default: parley/models in your cache folder)")
}

func (e *encoderFlags) load(ctx context.Context, progress io.Writer) (local.Encoder, error) {
	return app.LoadEncoder(ctx, e.name, e.dir, progress)
}

func (s *serveRun) checkEncoder(ctx context.Context, report checkup.Report) {
	if model, known := encoder.ByName(s.encoder.name); known {
		encoder.Check(ctx, encoder.Options{Model: model, Dir: s.encoder.dir}, report)
	} else if s.encoder.name == app.NoEncoder {
		report.Warn("encoder", "There is none, so people match by keywords only. Leave out --encoder to match by meaning.")
	} else {
		report.Fail("encoder", "There is no encoder %q. Leave out --encoder to use %s.", s.encoder.name, app.DefaultEncoder)
	}
}
