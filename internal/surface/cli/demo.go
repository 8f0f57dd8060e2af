package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"parley/internal/app"
	"parley/internal/core/fault"
	"parley/internal/core/loopback"
	"parley/internal/surface/server"
	"parley/internal/surface/web/demo"
	"parley/internal/workspace/document"
)

func demoCommand() *cobra.Command {
	var s serveRun
	command := &cobra.Command{
		Use:   "demo",
		Short: "Try Parley in a browser, with a sample community",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return s.demo(command.Context(), command.OutOrStdout(), command.ErrOrStderr())
		},
	}
	flags := command.Flags()
	s.commonFlags(flags)
	s.operating = usualOperating
	flags.StringVar(&s.config.Store.Dir, "data", "", "keep the demo in `DIR` (default: a folder that goes when it stops)")
	s.config.Limits, s.config.DocumentLimits = app.DefaultLimits, document.DefaultLimits
	return command
}

func (s *serveRun) demo(ctx context.Context, stdout, stderr io.Writer) (err error) {
	if !loopback.Is(s.address) {
		return fault.New(fault.Invalid, "the demo lets a visitor be anyone, so --addr must be on loopback, such as 127.0.0.1:3001, not %q", s.address)
	}
	if folder := &s.config.Store; folder.Dir == "" {
		if folder.Dir, err = os.MkdirTemp("", "parley-demo-"); err != nil {
			return fmt.Errorf("cannot make a temporary store in %s: %w; set TMPDIR or --data", os.TempDir(), cause(err))
		}
		folder.Throwaway = true
		defer func() { err = errors.Join(err, os.RemoveAll(folder.Dir)) }()
	} else if err := markAsDemo(folder.Dir); err != nil {
		return err
	}
	return s.run(ctx, stderr, func(parley *app.App) (http.Handler, error) {
		say(stderr, "Getting the sample community ready.")
		members, err := parley.Sample(ctx)
		if err != nil {
			return nil, err
		}
		pages := demo.New(members)
		handler, err := server.New(parley, version(), pages.Mount)
		say(stderr, "Open this link to sign in. Ctrl-C stops the demo.")
		say(stdout, "%s%s", parley.Origin, pages.Entrance())
		return demo.Local(handler), err
	})
}

// markAsDemo keeps the demo, which makes an admin and needs no password, out of a real community's folder.
func markAsDemo(dir string) error {
	mark := filepath.Join(dir, "DEMO")
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // what cannot be read fails below
		return fault.New(fault.Invalid, "--data %s holds something other than a demo: give a new or empty folder", dir)
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(mark, []byte("This folder holds the sample community of 'parley demo'.\n"), 0o600)); err != nil {
		return fault.New(fault.Invalid, "--data %s cannot be written: %v", dir, cause(err))
	}
	return nil
}
