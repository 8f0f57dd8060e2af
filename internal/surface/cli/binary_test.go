package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// binary is parley as a user builds it. Most tests run it, since a run in this
// process takes several times as long under the race detector.
var binary string

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		// PARLEY_TEST_* configures tests, not the command.
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PARLEY_") && !strings.HasPrefix(name, "PARLEY_TEST_") {
			_ = os.Unsetenv(name)
		}
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	dir, err := os.MkdirTemp("", "parley-test-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	binary = filepath.Join(dir, "parley.exe") // Windows needs the ending, and others do not mind
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "parley/cmd/parley").CombinedOutput(); err != nil {
		return fmt.Errorf("build parley: %w\n%s", err, output)
	}
	m.Run()
	return nil
}

func (d *desk) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(d.Context(), binary, append([]string{"match"}, args...)...)
	command.Stdin = strings.NewReader(d.stdin)
	return command
}

// match runs the binary, which must succeed.
func (d *desk) match(args ...string) outcome {
	d.Helper()
	var stdout, stderr strings.Builder
	command := d.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		d.Fatalf("%v: %s", err, &stderr)
	}
	wantFiles(d.T, d.temporary)
	return outcome{0, stdout.String(), stderr.String()}
}
