package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/surface/report"
)

func signInLinksCommand() *cobra.Command {
	var config app.Config
	command := &cobra.Command{
		Use:   "sign-in-links",
		Short: "Print, as CSV, a sign-in token for each account that nobody has claimed",
		Long: "Print, as CSV, a sign-in token for each account that nobody has claimed.\n\n" +
			"A token gives whoever holds it that account, so send each to its person alone.\nRunning this again voids the earlier tokens.",
		Example: "  parley admin sign-in-links --data community > links.csv",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			parley, err := connectToExisting(command.Context(), config)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, parley.Close()) }()
			links, skipped, err := parley.Networks.SignInLinks(command.Context(), access.System)
			if err != nil {
				return err
			}
			if skipped > 0 {
				say(command.ErrOrStderr(), "Left out, as more than one network's roster has listed them: %d. 'parley admin create-user' claims such an account.", skipped)
			}
			rows := [][]string{{"name", "email", "token"}}
			for _, link := range links {
				rows = append(rows, []string{link.Name, link.Email, link.Token})
			}
			return report.WriteRows(command.OutOrStdout(), rows)
		},
	}
	storeFlags(command.Flags(), &config.Store)
	return command
}
