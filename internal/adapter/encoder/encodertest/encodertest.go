// Package encodertest gives tests the real encoder.
package encodertest

import (
	"context"
	"errors"
	"sync"
	"testing"

	"parley/internal/adapter/encoder"
	"parley/internal/testenv"
)

var load = sync.OnceValues(func() (*encoder.Encoder, error) {
	return encoder.Load(context.Background(), encoder.Options{})
})

// Load returns the default model from the user's cache, loading it once for
// the process. Without the model the test skips, or in CI fails.
func Load(t testing.TB) *encoder.Encoder {
	t.Helper()
	e, err := load()
	if errors.Is(err, encoder.ErrUnavailable) {
		testenv.Missing(t, "%v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}
