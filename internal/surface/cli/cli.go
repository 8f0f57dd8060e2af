// Package cli is the parley command.
package cli

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"parley/internal/core/fault"
	"parley/internal/surface/cli/remote"
	"parley/internal/surface/report"
)

// The exit statuses.
const (
	done     = 0
	failed   = 1
	badInput = 2
)

// Command returns the parley command, with all those under it.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:           "parley",
		Short:         "Parley finds who in a community should meet whom",
		Long:          "Parley finds who in a community should meet whom.\n\nEvery flag can also be set in the environment: --top is PARLEY_TOP.",
		Example:       "  parley demo\n  parley match guests.csv --out matches.html\n  parley login https://parley.example.org",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(matchCommand(), evalCommand(), serveCommand(), demoCommand(), doctorCommand(), adminCommand(), auditCommand(), slackManifestCommand(), connectCommand())
	root.AddCommand(backupCommand(), restoreCommand(), migrateDBCommand())
	root.AddCommand(remote.Commands()...)
	arrange(root)
	root.SetUsageTemplate(usageInGroups(root.UsageTemplate()))
	return root
}

// Run runs the command line, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := Command()
	understood := false // whatever fails before this is set is bad usage
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := flagsFromEnvironment(command.Flags())
		understood = err == nil
		return err
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return reworded(err) })
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return done
	case ctx.Err() != nil:
		say(stderr, "parley: interrupted")
		return failed
	case !understood:
		say(stderr, "parley: %s\nRun '%s --help' for usage.", plainLines(err), command.CommandPath())
		return badInput
	}
	say(stderr, "parley: %s", plainLines(err))
	if fault.Is(err, fault.Invalid) {
		return badInput
	}
	return failed
}

// arrange groups the commands in the help. One that is not named here goes under "Additional Commands".
func arrange(root *cobra.Command) {
	for _, group := range []struct{ title, commands string }{
		{"Sign in:", "login logout whoami connect"},
		{"Use Parley:", "approvals call chat doc intent intros network"},
		{"Match a roster:", "match eval"},
		{"Run a server:", "serve demo doctor admin audit backup restore migrate-db slack-manifest"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range root.Commands() {
			if slices.Contains(strings.Fields(group.commands), command.Name()) {
				command.GroupID = group.title
			}
		}
	}
}

// say writes a line of progress. If nobody is listening, the work goes on.
func say(to io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(to, format+"\n", args...) }

func plainLines(err error) string {
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for i, line := range lines {
		lines[i] = report.Plain(line)
	}
	return strings.Join(lines, "\n")
}

// release is set by tools/build.sh.
var release string

func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
