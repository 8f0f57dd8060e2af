package encoder

import (
	"context"
	"net/http"
	"path/filepath"

	"parley/internal/core/checkup"
)

// Check says whether Load would work, and downloads nothing.
func Check(ctx context.Context, options Options, report checkup.Report) {
	const topic = "encoder"
	model := options.Model
	source, err := newCache(model, options)
	if err != nil {
		report.Fail(topic, "Parley cannot %v. Name one with --model-dir.", err)
		return
	}
	for _, want := range []file{model.vocabulary, model.weights} {
		cached, err := openVerified(filepath.Join(source.dir, want.name), want)
		if err == nil {
			_ = cached.Close() // it was only read
			continue
		}
		if err := source.offers(ctx, want); err != nil {
			report.Fail(topic, "%s is missing or damaged, and cannot be downloaded: %v. Copy it to %s, or use --encoder none.", model.Name, err, source.dir)
		} else {
			report.Warn(topic, "%s is missing or damaged in %s. 'parley serve' downloads it (%d MB).", model.Name, source.dir, megabytes(model.weights.size))
		}
		return
	}
	report.OK(topic, "%s is whole, in %s.", model.Name, source.dir)
}

func (c cache) offers(ctx context.Context, want file) error {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	body, err := c.ask(ctx, http.MethodHead, want)
	if err != nil {
		return err
	}
	return body.Close()
}
