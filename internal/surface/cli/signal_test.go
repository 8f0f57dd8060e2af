//go:build unix

package cli_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"parley/internal/surface/cli"
)

func TestSignalEndsTheRunAndLeavesNothing(t *testing.T) {
	for _, ending := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(ending.String(), func(t *testing.T) {
			if ending == syscall.SIGHUP && signal.Ignored(ending) {
				t.Skip("under nohup the command ignores it too")
			}
			d := newDesk(t)
			// Enough people that the signal comes long before the end.
			var crowd strings.Builder
			for i := range 2000 {
				crowd.WriteString(strings.ReplaceAll(ana+ben, "@", strconv.Itoa(i)+"@"))
			}
			d.write("guests.csv", header+crowd.String())
			command := d.command("guests.csv", "--out", "out.html")
			stderr, err := command.StderrPipe()
			must(t, err)
			must(t, command.Start())

			last := ""
			for lines := bufio.NewScanner(stderr); lines.Scan(); {
				if last = lines.Text(); strings.HasPrefix(last, "Matching by") {
					must(t, command.Process.Signal(ending))
				}
			}
			if err := command.Wait(); command.ProcessState.ExitCode() != 1 || last != "parley: interrupted" {
				t.Errorf("ended with %v, saying %q", err, last)
			}
			wantFiles(t, d.temporary)
			wantFiles(t, ".", "guests.csv")
		})
	}
}

func TestInterruptWhileStandardInputIsSilent(t *testing.T) {
	newDesk(t)
	stdin, keyboard := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(keyboard, header) // which returns once the command is reading
		interrupt()
	}()
	if status := cli.Run(ctx, []string{"match", "-"}, stdin, io.Discard, io.Discard); status != 1 {
		t.Errorf("exit status %d, want 1", status)
	}
	must(t, keyboard.Close())
}

func TestClosedPipeStillWritesTheReportAndCleansUp(t *testing.T) {
	d := newDesk(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	command := d.command("guests.csv", "--out", "out.json")
	command.Stdout, command.Stderr = writer, writer
	must(t, command.Run())
	must(t, writer.Close())
	wantList(t, readReport(t, "out.json").pairs(), "Ana+Ben")
	wantFiles(t, d.temporary)
}
