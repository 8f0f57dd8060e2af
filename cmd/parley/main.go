// Command parley finds who in a community should meet whom.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"parley/internal/surface/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
