package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parley/internal/surface/cli"
)

const settingsIntroduction = `# Settings

The flags of the commands that run Parley. Each is also an environment variable: ` + "`--public-url` is `PARLEY_PUBLIC_URL`" + `.
A ` + "`TIME` is such as `30s`, `12h` or `90d`" + `.
[Configuration](../configuration.md) says which ones a community needs. [The client's commands](../cli.md) list theirs in their help.
`

// settingsPage describes serve's flags, and then what each other command adds to them.
func settingsPage(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString(settingsIntroduction)
	commands := under(root)
	serve := commands[slices.IndexFunc(commands, func(command *cobra.Command) bool { return command.Name() == "serve" })]
	page.WriteString("\n## parley serve\n")
	for _, group := range cli.FlagGroups(serve) {
		if group.Title != "" {
			page.WriteString("\n### " + group.Title + "\n")
		}
		page.WriteString(flagTable(flagsOf(group.Flags)))
	}
	for _, command := range commands {
		if command != serve && sharesAFlag(command, serve) {
			fmt.Fprintf(&page, "\n## %s\n\n%s.\n%s", command.CommandPath(), command.Short, besides(command, serve))
		}
	}
	return page.String()
}

// sharesAFlag tells the commands that work on a store or a model from those that call a server.
func sharesAFlag(command, serve *cobra.Command) bool {
	return slices.ContainsFunc(flagsOf(command.LocalFlags()), func(flag *pflag.Flag) bool { return serve.Flags().Lookup(flag.Name) != nil })
}

// besides describes a command's flags, and only names those that serve has too.
func besides(command, serve *cobra.Command) string {
	var own []*pflag.Flag
	var shared []string
	for _, flag := range flagsOf(command.LocalFlags()) {
		if same := serve.Flags().Lookup(flag.Name); same != nil && same.Usage == flag.Usage && same.DefValue == flag.DefValue {
			shared = append(shared, "`--"+flag.Name+"`")
		} else {
			own = append(own, flag)
		}
	}
	switch len(shared) {
	case 0:
		return flagTable(own)
	case len(flagsOf(serve.Flags())):
		return "It takes all the flags of `serve`.\n" + flagTable(own)
	}
	return "From `serve` it takes " + strings.Join(shared, ", ") + ".\n" + flagTable(own)
}

func under(parent *cobra.Command) (commands []*cobra.Command) {
	for _, command := range parent.Commands() {
		commands = append(append(commands, command), under(command)...)
	}
	return commands
}

func flagsOf(set *pflag.FlagSet) (flags []*pflag.Flag) {
	set.VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	return flags
}

func flagTable(flags []*pflag.Flag) string {
	if len(flags) == 0 {
		return ""
	}
	rows := []string{"", "| Flag | Default | Does |", "|---|---|---|"}
	for _, flag := range flags {
		value, usage := pflag.UnquoteUsage(flag)
		standard := flag.DefValue
		if slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			standard = ""
		}
		// A flag whose zero value stands for the default states that default itself.
		for _, opening := range []string{" (default: ", " (default "} {
			if before, stated, found := strings.Cut(usage, opening); found && strings.HasSuffix(stated, ")") {
				usage, standard = before, strings.TrimSuffix(stated, ")")
			}
		}
		rows = append(rows, row("`"+strings.TrimSpace("--"+flag.Name+" "+value)+"`", standard, strings.ReplaceAll(usage, "<", `\<`)))
	}
	return strings.Join(rows, "\n") + "\n"
}
