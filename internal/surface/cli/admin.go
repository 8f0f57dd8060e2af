package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/surface/cli/remote"
)

func adminCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "admin", Short: "Manage a server's data, even while it runs", Args: remote.UnknownCommand,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(createUserCommand(), signInLinksCommand(), vouchCommand(), releaseAddressCommand())
	return command
}

// needCommunity is for a command that has nothing to do in a new store, where a mistyped --data would make one.
func needCommunity(ctx context.Context, config store.Config) error {
	switch empty := store.Empty(ctx, config); {
	case empty && config.URL != "":
		return fault.New(fault.Invalid, "the database at --database-url holds no community")
	case empty:
		return fault.New(fault.Invalid, "--data %s holds no community", config.Dir)
	}
	return nil
}

// inCommunity opens a store that holds one, with no workers, for as long as use takes.
func inCommunity(ctx context.Context, config app.Config, use func(*app.App) error) (err error) {
	if err := needCommunity(ctx, config.Store); err != nil {
		return err
	}
	parley, err := app.Connect(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, parley.Close()) }()
	return use(parley)
}

func createUserCommand() *cobra.Command {
	var (
		config app.Config
		user   app.NewUser
	)
	command := &cobra.Command{
		Use:     "create-user",
		Short:   "Make an account, and print its key",
		Example: "  parley admin create-user --data community --email ana@example.org --name Ana",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return createUser(command.Context(), config, user, command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	storeFlags(flags, &config.Store)
	flags.StringVar(&user.Email, "email", "", "their `ADDRESS`; one from a roster claims that account")
	flags.StringVar(&user.Name, "name", "", "their `NAME`")
	flags.StringVar(&user.Password, "password", "", "their `PASSWORD`; without one, only the key reaches the account")
	flags.StringVar((*string)(&user.Key), "key", string(access.AgentKey), "the `KIND` of key: agent, with every permission, or cli, which is the person")
	flags.BoolVar(&user.Relays, "relay-decisions", false, "take the agent's word for its owner's yes or no to an introduction")
	flags.BoolVar(&user.Admin, "admin", false, "make them an admin of the server")
	return command
}

func createUser(ctx context.Context, config app.Config, user app.NewUser, stdout io.Writer) (err error) {
	switch {
	case user.Email == "" || user.Name == "":
		return fault.New(fault.Invalid, "give both --email and --name")
	case user.Key != access.AgentKey && user.Key != access.CLI:
		return fault.New(fault.Invalid, "--key must be agent or cli, not %q", user.Key)
	case user.Key == access.CLI && user.Relays:
		return fault.New(fault.Invalid, "--relay-decisions is for --key agent: a CLI key is the person already")
	}
	parley, err := app.Connect(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, parley.Close()) }()
	key, err := parley.CreateUser(ctx, user)
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(struct {
		UserID  string `json:"userId"`
		AgentID string `json:"agentId"`
		APIKey  string `json:"apiKey"`
	}{key.UserID, key.AgentID, key.Secret})
}

// hintAtAdmin says how a server that has no admin gets one.
func hintAtAdmin(ctx context.Context, parley *app.App, stderr io.Writer) error {
	door, err := parley.Accounts.Door(ctx)
	switch {
	case err != nil:
		return err
	case door.FirstRun:
		say(stderr, "There are no accounts yet. The first person to sign up becomes the admin.")
	case door.NeedsAdmin:
		say(stderr, "%s", account.MakeAnAdmin)
	}
	return nil
}
