package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/people/account"
)

func vouchCommand() *cobra.Command {
	return addressCommand("vouch", "Record that an address belongs to whoever has claimed it",
		func(ctx context.Context, accounts *account.Service, email string) (account.Holder, error) {
			return accounts.Vouch(ctx, access.System, email)
		})
}

func releaseAddressCommand() *cobra.Command {
	var replacement string
	command := addressCommand("release-address", "Take an address from its account, which keeps all else and signs in with the address printed",
		func(ctx context.Context, accounts *account.Service, email string) (account.Holder, error) {
			return accounts.Release(ctx, access.System, email, replacement)
		})
	command.Flags().StringVar(&replacement, "new-email", "", "the `ADDRESS` that the account gets instead (default: a stand-in)")
	return command
}

// addressCommand makes a command that decides on one address, and prints its account.
func addressCommand(name, summary string, decide func(context.Context, *account.Service, string) (account.Holder, error)) *cobra.Command {
	var (
		config app.Config
		email  string
	)
	command := &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs,
		Example: "  parley admin " + name + " --data community --email ana@example.org",
		RunE: func(command *cobra.Command, _ []string) error {
			if email == "" {
				return fault.New(fault.Invalid, "give --email")
			}
			return inCommunity(command.Context(), config, func(parley *app.App) error {
				holder, err := decide(command.Context(), parley.Accounts, email)
				if fault.Is(err, fault.NotFound) {
					return fault.New(fault.Invalid, "%v", err) // bad input, to a script
				} else if err != nil {
					return err
				}
				return json.NewEncoder(command.OutOrStdout()).Encode(holder)
			})
		},
	}
	command.Flags().SortFlags = false
	storeFlags(command.Flags(), &config.Store)
	command.Flags().StringVar(&email, "email", "", "the `ADDRESS`")
	return command
}
