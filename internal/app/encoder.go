package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"parley/internal/adapter/encoder"
	"parley/internal/core/fault"
	"parley/internal/discovery/local"
)

// NoEncoder, as an encoder's name, means matching by keywords alone.
const NoEncoder = "none"

// DefaultEncoder names the encoder that is used unless another is chosen.
var DefaultEncoder = encoder.Default.Name

// LoadEncoder loads the named encoder from dir, downloading it on first use. If
// it cannot be had, LoadEncoder says so on messages and returns nil.
func LoadEncoder(ctx context.Context, name, dir string, messages io.Writer) (local.Encoder, error) {
	if name == NoEncoder {
		return nil, nil
	}
	model, known := encoder.ByName(name)
	if !known {
		return nil, fault.New(fault.Invalid, "there is no encoder %q: use %s, all-MiniLM-L12-v2 or %s", name, DefaultEncoder, NoEncoder)
	}
	loaded, err := encoder.Load(ctx, encoder.Options{Model: model, Dir: dir, Progress: messages})
	if errors.Is(err, encoder.ErrUnavailable) {
		_, err = fmt.Fprintf(messages, "Warning: %v.\nMatching by keywords only, which misses people who say the same thing in other words.\n"+
			"The next run tries the download again.\n", err)
		return nil, err
	} else if err != nil {
		return nil, err
	}
	return loaded, nil
}
