package cli_test

import (
	"strings"
	"testing"
)

func TestBadConnectionFlagsAreRefusedWithoutRepeatingASecret(t *testing.T) {
	d := newDesk(t)
	for flag, message := range map[string]string{
		"--secret-key": "at least 32 characters", "--github-client-secret": "together", "--linear-mcp-url": "must be like",
	} {
		said := d.try("serve", flag, "hunter2").stderr
		if wantText(t, said, message); strings.Contains(said, "hunter2") {
			t.Errorf("%s is repeated in %q", flag, said)
		}
	}
}
