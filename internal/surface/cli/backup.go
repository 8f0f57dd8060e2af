package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"parley/internal/adapter/backup"
	"parley/internal/adapter/blob"
	"parley/internal/app"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/vault"
	"parley/internal/surface/report"
)

// copying is a run of backup, restore or migrate-db.
type copying struct {
	backup.Place
	s3             blob.S3Config
	stdin          io.Reader
	stdout, stderr io.Writer
}

func backupCommand() *cobra.Command {
	return copyingCommand((*copying).backUp, &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a community into one file, even while its server runs",
		Long: "Copy a community into one file, even while its server runs: its database, uploads, key file and unfinished work.\n\n" +
			"Give it the flags that say where the server keeps these. The file is not encrypted. A FILE of - is standard output.",
		Example: "  parley backup --data community community.backup",
		Args:    oneFile,
	})
}

func restoreCommand() *cobra.Command {
	return copyingCommand((*copying).restore, &cobra.Command{
		Use:     "restore FILE",
		Short:   "Put a backup into a new folder or database",
		Long:    "Put a backup into a new folder or database. A FILE of - is standard input.",
		Example: "  parley restore --data community community.backup",
		Args:    oneFile,
	})
}

func migrateDBCommand() *cobra.Command {
	return copyingCommand((*copying).migrate, &cobra.Command{
		Use:   "migrate-db",
		Short: "Move a community from SQLite to PostgreSQL",
		Long: "Move a community from SQLite, in --data, to the empty PostgreSQL database at --database-url.\n\n" +
			"Stop its server first. With --s3-url, its uploads are copied there. What is in --data stays as it is.",
		Example: "  parley migrate-db --data community --database-url postgres://parley@localhost/parley",
		Args:    cobra.NoArgs,
	})
}

func oneFile(_ *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fault.New(fault.Invalid, "name one file: the backup")
	}
	return nil
}

func copyingCommand(run func(c *copying, ctx context.Context, path string) error, command *cobra.Command) *cobra.Command {
	var c copying
	flags := command.Flags()
	flags.SortFlags = false
	storeFlags(flags, &c.Store)
	s3Flags(flags, &c.s3)
	flags.StringVar(&c.SecretKey, "secret-key", "", "the server's `KEY`, if it is given one; it is only checked, and never copied")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		c.stdin, c.stdout, c.stderr = command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()
		if err := cmp.Or(checkS3(c.s3), checkConnections(app.ConnectionConfig{SecretKey: c.SecretKey})); err != nil {
			return err
		}
		if c.s3.URL != "" {
			if c.Files, err = blob.OpenS3(command.Context(), c.s3); err != nil {
				return err
			}
		}
		err = run(&c, command.Context(), strings.Join(args, ""))
		if errors.Is(err, backup.ErrCopied) && command.Context().Err() != nil { // Run would say only "interrupted"
			say(c.stderr, "parley: %v", err)
		}
		return err
	}
	return command
}

func (c *copying) backUp(ctx context.Context, path string) error {
	if err := needCommunity(ctx, c.Store); err != nil {
		return err
	}
	write, from, to := c.writeFile, c.Store.Dir, path
	if path == "-" {
		write, to = c.writeOut, "standard output"
	}
	if c.Store.URL != "" {
		from = "PostgreSQL"
	}
	copied, err := write(ctx, path)
	if err != nil {
		return err
	}
	if file, ok := c.stdout.(*os.File); path == "-" || ok && sameFile(path, file.Name()) {
		c.stdout = c.stderr // the backup went there
	}
	c.tell(copied, "Backed up "+from+" to "+to)
	if copied.KeyApart || !copied.KeyFile && c.Store.URL != "" {
		say(c.stderr, "The key of --secret-key is not in the backup. Keep it too: people's connections cannot be read without it.")
	}
	return nil
}

func (c *copying) writeOut(ctx context.Context, _ string) (backup.Summary, error) {
	if file, ok := c.stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return backup.Summary{}, fault.New(fault.Invalid, "standard output is a terminal: send it to a program, or name a file")
	}
	return backup.Write(ctx, c.Place, c.stdout)
}

func (c *copying) writeFile(ctx context.Context, path string) (copied backup.Summary, failure error) {
	if err := cmp.Or(checkWritable("the backup", path, nil), c.checkReplaceable(path)); err != nil {
		return copied, err
	}
	err := writeAll([]output{{path, func(to io.Writer) error {
		copied, failure = backup.Write(ctx, c.Place, to)
		return failure
	}}})
	return copied, cmp.Or(failure, err) // err would blame the file, whatever failed
}

// checkReplaceable keeps a slip from overwriting the database, or from putting each backup into the next.
func (c *copying) checkReplaceable(path string) error {
	if sameFile(filepath.Dir(path), string(blob.Within(c.Store.Dir))) {
		return fault.New(fault.Invalid, "%s is among the uploads: name another folder", path)
	}
	if sameFile(filepath.Dir(path), c.Store.Dir) && strings.HasPrefix(filepath.Base(path), store.File) {
		return fault.New(fault.Invalid, "%s is a name that the database uses: name another file", path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.New(fault.Invalid, "cannot replace %s: %v", path, cause(err))
	}
	defer file.Close() //nolint:errcheck // it was only read
	if !backup.Begins(file) {
		return fault.New(fault.Invalid, "%s is there already, and is not a backup: name another file", path)
	}
	return nil
}

func (c *copying) restore(ctx context.Context, path string) error {
	if path == "-" {
		// A read of standard input cannot be interrupted, but one of this pipe can.
		piped, feed := io.Pipe()
		defer piped.Close() //nolint:errcheck // it never fails
		defer context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })()
		go func() {
			_, err := io.Copy(feed, c.stdin)
			feed.CloseWithError(err)
		}()
		return c.restoreFrom(ctx, piped)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fault.New(fault.Invalid, "%s is not a file: name one that 'parley backup' wrote, or - for standard input", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.New(fault.Invalid, "cannot read %s: %v", path, cause(err))
	}
	defer file.Close() //nolint:errcheck // it was only read
	if err := backup.Check(ctx, file); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return c.restoreFrom(ctx, file)
}

func (c *copying) restoreFrom(ctx context.Context, from io.Reader) error {
	copied, err := backup.Restore(ctx, from, c.Place)
	if err != nil {
		return err
	}
	c.tellArrival(copied, "Restored and checked")
	return nil
}

func (c *copying) migrate(ctx context.Context, _ string) error {
	if c.Store.URL == "" {
		return fault.New(fault.Invalid, "give --database-url: the PostgreSQL database to move the community to")
	}
	if err := needCommunity(ctx, store.Config{Dir: c.Store.Dir}); err != nil {
		return err
	}
	copied, err := backup.Move(ctx, c.Place)
	if err != nil {
		return err
	}
	c.tellArrival(copied, "Copied to PostgreSQL and checked")
	say(c.stderr, "From now on, give every command this --database-url. Without it, 'parley serve' and 'parley backup' would use the old copy in %s.", c.Store.Dir)
	return nil
}

func (c *copying) tell(copied backup.Summary, done string) {
	var rows int64
	for _, count := range copied.Rows {
		rows += count
	}
	say(c.stdout, "%s: people %d, rows %d, files %d, unfinished jobs %d.", report.Plain(done), copied.People(), rows, copied.Files, copied.Jobs())
	if copied.LacksFiles() {
		say(c.stderr, "Warning: people have uploaded pictures, but none was copied. A backup needs the server's own --data or --s3 flags to find them.")
	}
}

func (c *copying) tellArrival(copied backup.Summary, done string) {
	c.tell(copied, done)
	if copied.Schema < store.Schema() {
		say(c.stdout, "Upgraded from schema %d to %d.", copied.Schema, store.Schema())
	}
	for _, name := range copied.Unknown {
		say(c.stderr, "Warning: the table %s is not Parley's, and was left out.", report.Plain(name))
	}
	switch {
	case copied.KeyApart:
		say(c.stderr, "Start the server with the --secret-key that it had before, or people's connections cannot be read.")
	case copied.KeyFile && c.Store.URL != "":
		say(c.stderr, "On PostgreSQL a server reads no key file. Set PARLEY_SECRET_KEY on every node to the text in %s.", filepath.Join(c.Store.Dir, vault.File))
	}
}
