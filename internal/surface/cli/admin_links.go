package cli

import (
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
		Example: "  parley admin sign-in-links --data community --public-url https://parley.example.org > links.csv",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := tidyOrigin(&config.Origin); err != nil {
				return err
			}
			return inCommunity(command.Context(), config, func(parley *app.App) error {
				links, skipped, err := parley.Networks.SignInLinks(command.Context(), access.System)
				if err != nil {
					return err
				}
				if skipped > 0 {
					say(command.ErrOrStderr(), "Left out, as more than one network's roster has listed them: %d. 'parley admin create-user' claims such an account.", skipped)
				}
				rows := [][]string{{"name", "email", "token"}}
				if config.Origin != "" {
					rows[0] = append(rows[0], "link")
				}
				for _, link := range links {
					row := []string{link.Name, link.Email, link.Token, config.Origin + "/claim/" + link.Token}
					rows = append(rows, row[:len(rows[0])])
				}
				return report.WriteRows(command.OutOrStdout(), rows)
			})
		},
	}
	storeFlags(command.Flags(), &config.Store)
	command.Flags().StringVar(&config.Origin, "public-url", "", "the `URL` at which people reach the server; adds a column of whole links")
	return command
}
