// Package testenv finds what tests need beyond Go itself.
package testenv

import (
	"os"
	"testing"
)

// Missing skips a test that lacks a program or the model. In CI it fails
// instead, so that a skipped test cannot pass for a green one.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
