// Command parley finds who in a community should meet whom.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"parley/internal/surface/cli"
)

func main() {
	// Under a container's or a unit's limit, garbage is collected in time. SQLite needs its share outside Go's heap.
	_, _ = memlimit.Set(memlimit.WithRatio(0.8)) // it fails where there are no cgroups, and so no limit
	// Dying of a closed pipe or terminal would leave people's answers in the temporary store.
	signal.Ignore(syscall.SIGPIPE)
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
