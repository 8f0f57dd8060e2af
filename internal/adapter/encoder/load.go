package encoder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// ErrUnavailable means that the model is not in the cache and could not be
// downloaded into it.
var ErrUnavailable = errors.New("the sentence encoder is unavailable")

// Options says which model to load and where to find it.
type Options struct {
	Model    Model     // the zero value means Default
	Dir      string    // the cache; "" means parley/models in os.UserCacheDir
	Endpoint string    // "" means $HF_ENDPOINT, or else https://huggingface.co
	Progress io.Writer // told about downloads; nil is silent

	patience time.Duration // how long a download may stall; shortened by tests
}

// Load reads a model from the cache, first downloading any file that is missing
// or damaged. If ctx ends, the error is its error and not ErrUnavailable.
func Load(ctx context.Context, options Options) (*Encoder, error) {
	model := cmp.Or(options.Model, Default)
	if model.repository == "" {
		return nil, fmt.Errorf("encoder model %q did not come from ByName", model.Name)
	}
	source, err := newCache(model, options)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	var (
		words   *tokenizer
		network *bert
	)
	err = source.read(ctx, model.vocabulary, func(r *io.SectionReader) (err error) {
		words, err = readTokenizer(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = source.read(ctx, model.weights, func(r *io.SectionReader) (err error) {
		network, err = readBERT(r, model, words.size)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Encoder{model: model, tokenizer: words, bert: network, idle: idleWorkspaces(runtime.GOMAXPROCS(0))}, nil
}

func newCache(model Model, options Options) (cache, error) {
	if options.Dir == "" {
		root, err := os.UserCacheDir()
		if err != nil {
			return cache{}, fmt.Errorf("find a folder for it: %w", err)
		}
		options.Dir = filepath.Join(root, "parley", "models")
	}
	return cache{
		model:    model,
		dir:      filepath.Join(options.Dir, model.Name),
		endpoint: cmp.Or(options.Endpoint, os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
		progress: cmp.Or(options.Progress, io.Discard),
		patience: cmp.Or(options.patience, 20*time.Second),
	}, nil
}
