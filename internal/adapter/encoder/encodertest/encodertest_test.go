package encodertest

import (
	"testing"

	"parley/internal/adapter/encoder"
)

func TestLoadSharesTheDefaultModel(t *testing.T) {
	first, second := Load(t), Load(t)
	if first != second || first.Name() != encoder.Default.Name {
		t.Errorf("got %s at %p, then %p", first.Name(), first, second)
	}
}
