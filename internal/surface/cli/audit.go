package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"parley/internal/app"
	"parley/internal/core/bus"
	"parley/internal/surface/cli/remote"
	"parley/internal/surface/report"
)

func auditCommand() *cobra.Command {
	var (
		config app.Config
		check  bus.Check
	)
	verify := &cobra.Command{
		Use:   "verify",
		Short: "Find changed, removed, inserted and reordered events",
		Long: "Find changed, removed, inserted and reordered events, and texts that no longer fit them.\n\n" +
			"Whoever can write the database can also recompute its hashes. Keep the head that this prints\n" +
			"somewhere else, and pass it back with --head: the log must then still begin as it did.",
		Example: "  parley audit verify --data community",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return inCommunity(command.Context(), config, func(parley *app.App) error {
				return verifyLog(command.Context(), parley, check, command.OutOrStdout())
			})
		},
	}
	flags := verify.Flags()
	flags.SortFlags = false
	storeFlags(flags, &config.Store)
	flags.StringVar(&check.ChainID, "chain", "", "check only the chain with this `ID`")
	flags.StringVar(&check.Head, "head", "", "also check against a `HEAD` that an earlier run printed")
	flags.BoolVar(&check.AllowRetired, "allow-retired", false, "with --head, accept that --keep-history has removed events")

	command := &cobra.Command{
		Use: "audit", Short: "Check the audit trail, even while the server runs", Args: remote.UnknownCommand,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(verify)
	return command
}

func verifyLog(ctx context.Context, parley *app.App, check bus.Check, stdout io.Writer) error {
	tally, err := parley.Bus.Verify(ctx, check, func(found bus.Finding) { say(stdout, "%-9s  %s", found.Harm, report.Plain(found.Sentence)) })
	if err != nil {
		return err
	}
	say(stdout, "events     %d\ntexts      %d, of which %d erased", tally.Events, tally.Texts, tally.Erased)
	if tally.Retired > 0 {
		say(stdout, "retired    %d of the events, by --keep-history", tally.Retired)
	}
	if tally.Findings > 0 { // and no head, which would vouch for the harm
		return fmt.Errorf("the audit trail is not as it was written (findings: %d)", tally.Findings)
	}
	_, err = fmt.Fprintf(stdout, "head       %s\nThe audit trail is intact.\n", tally.Head)
	return err
}
