package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/local"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/summary"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/surface/report"
)

// scoresPerSeeker is how many candidates --scores lists for one seeker.
const scoresPerSeeker = 500

// matchRun is one run of parley match.
type matchRun struct {
	rosters           []string
	out, scores       string
	data, network     string
	top               int
	encoder, modelDir string
	reading           roster.Options

	stdin          io.Reader
	stdout, stderr io.Writer
}

func matchCommand() *cobra.Command {
	var m matchRun
	command := &cobra.Command{
		Use:   "match ROSTER...",
		Short: "Say who on a sign-up sheet should meet whom, and why",
		Long: "Match reads sign-up sheets (CSV, TSV or XLSX; - is standard input), finds who completes what\n" +
			"each person seeks, lets their agents negotiate, and reports the introductions.",
		Example: "  parley match guests.csv\n  parley match mentors.xlsx mentees.xlsx --out report.html\n" +
			"  parley match guests.csv --column \"Anything else?=looking_for\" --top 2",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name at least one roster, such as: parley match guests.csv")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			m.rosters, m.stdin, m.stdout, m.stderr = args, command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()
			return m.run(command.Context())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&m.out, "out", "", "also write the result to `FILE`: .csv, .json, .xlsx or .html")
	flags.IntVar(&m.top, "top", network.DefaultCap, "give each person at most `N` introductions")
	flags.StringVar(&m.scores, "scores", "", "write each seeker's best 500 scores, before any threshold or cap, to the CSV `FILE`")
	flags.StringVar(&m.data, "data", "", "keep the store in `DIR`, so that a later run updates the network and keeps its introductions")
	flags.StringVar(&m.network, "network", "", "the network's `TITLE` (default: the first roster's file name)")
	flags.StringArrayVar(&m.reading.Columns, "column", nil, "read a column as a field, given as `HEADER=FIELD`; may be repeated")
	flags.StringVar(&m.reading.Sheet, "sheet", "", "read the sheets of a workbook with these `NAMES`, separated by commas")
	flags.StringVar(&m.encoder, "encoder", app.DefaultEncoder, "the sentence encoder's `NAME`, or "+app.NoEncoder+" for keywords only")
	flags.StringVar(&m.modelDir, "model-dir", "", "keep the encoder in `DIR` (default: parley/models in your cache folder)")
	flags.IntVar(&m.reading.MaxRows, "max-rows", roster.DefaultMaxRows, "refuse a roster of more than `N` rows")
	flags.IntVar(&m.reading.MaxCellBytes, "max-cell-bytes", roster.DefaultMaxCellBytes, "refuse a cell of more than `N` bytes")
	flags.Int64Var(&m.reading.MaxFileBytes, "max-file-bytes", roster.DefaultMaxFileBytes, "refuse a file of more than `N` bytes")
	flags.Int64Var(&m.reading.MaxUnpackedBytes, "max-unpacked-bytes", roster.DefaultMaxUnpackedBytes, "refuse a workbook that unpacks to more than `N` bytes")
	return command
}

// check refuses bad flags before any work is done.
func (m *matchRun) check() (format report.Format, err error) {
	for flag, value := range map[string]int64{
		"top": int64(m.top), "max-rows": int64(m.reading.MaxRows), "max-cell-bytes": int64(m.reading.MaxCellBytes),
		"max-file-bytes": m.reading.MaxFileBytes, "max-unpacked-bytes": m.reading.MaxUnpackedBytes,
	} {
		if value < 1 {
			return "", fault.New(fault.Invalid, "--%s must be at least 1, not %d", flag, value)
		}
	}
	if at := slices.Index(m.rosters, "-"); at >= 0 && slices.Contains(m.rosters[at+1:], "-") {
		return "", fault.New(fault.Invalid, "standard input can be read only once: name - once")
	}
	if m.out != "" {
		if format, err = report.FormatOf(m.out); err != nil {
			return "", fault.New(fault.Invalid, "--out: %v", err)
		}
	}
	if m.out != "" && sameFile(m.out, m.scores) {
		return "", fault.New(fault.Invalid, "--out and --scores both name %s: give each its own file", m.out)
	}
	return format, errors.Join(checkWritable("--out", m.out, m.rosters), checkWritable("--scores", m.scores, m.rosters))
}

func (m *matchRun) run(ctx context.Context) (err error) {
	format, err := m.check()
	if err != nil {
		return err
	}
	// A roster is read first, so that a broken one does not wait for a download.
	encoder := sync.OnceValues(func() (local.Encoder, error) { return app.LoadEncoder(ctx, m.encoder, m.modelDir, m.stderr) })
	people, err := m.read(ctx, encoder)
	if err != nil {
		return err
	}
	config := app.Config{Store: store.Config{Dir: m.data}}
	if config.Encoder, err = encoder(); err != nil {
		return err
	}
	if m.data == "" {
		config.Store.Throwaway = true
		if config.Store.Dir, err = os.MkdirTemp("", "parley-"); err != nil {
			return fmt.Errorf("cannot make a temporary store in %s: %w; set TMPDIR or --data", os.TempDir(), cause(err))
		}
		defer func() { err = errors.Join(err, os.RemoveAll(config.Store.Dir)) }()
	}
	parley, err := app.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, parley.Close()) }()

	community, err := m.match(ctx, parley, people)
	if err != nil {
		return err
	}
	result, err := parley.Summaries.Of(ctx, access.System, community)
	if err != nil {
		return err
	}
	if over := result.OverCap(); over > 0 {
		say(m.stderr, "Earlier introductions are kept, so some people (%d) have more than --top %d.", over, m.top)
	}
	err = m.save(
		output{m.out, func(w io.Writer) error { return format.Write(w, result) }},
		output{m.scores, func(w io.Writer) error { return writeScores(ctx, w, parley, community, report.Addresses(result)) }},
	)
	if err != nil {
		return err
	}
	return m.show(result)
}

func (m *matchRun) read(ctx context.Context, encoder func() (local.Encoder, error)) ([]roster.Person, error) {
	files := make([]roster.File, len(m.rosters))
	for i, path := range m.rosters {
		var err error
		if files[i], err = readUntilInterrupted(ctx, path, m.stdin, m.reading.MaxFileBytes); err != nil {
			return nil, err
		}
	}
	m.reading.Embed = func(texts []string) ([][]float32, error) {
		loaded, err := encoder()
		if loaded == nil {
			return nil, cmp.Or(err, errors.New("there is no encoder"))
		}
		return loaded.Embed(ctx, texts)
	}
	read, err := roster.Read(files, m.reading)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%v", err)
	}
	read.Describe(m.stderr)
	return read.People, nil
}

func (m *matchRun) match(ctx context.Context, parley *app.App, people []roster.Person) (network.Network, error) {
	say(m.stderr, "\nMatching by %s.", parley.Summaries.Judge)
	if m.data != "" {
		say(m.stderr, "The store keeps this as the network %q. To update it from a file of another name, give that title to --network.", m.title())
	}
	if stale, err := parley.Matching.Reindex(ctx); err != nil {
		return network.Network{}, err
	} else if stale > 0 {
		say(m.stderr, "The store was indexed another way, so its %d people are indexed again.", stale)
	}
	enrolled, err := parley.Enrolment.Enrol(ctx, access.System, m.title(), m.top, people)
	if err != nil {
		return network.Network{}, err
	}
	m.tellOfUnenrolled(enrolled.Outcome)
	defer showProgress(ctx, m.stderr, parley.Jobs)()
	return enrolled.Network, parley.Jobs.Drain(ctx)
}

func (m *matchRun) tellOfUnenrolled(outcome enrolment.Outcome) {
	list := func(what string, notes []enrolment.Note) {
		for _, note := range notes {
			say(m.stderr, "%s: %s (user %s). %s", what, report.Plain(note.Name+" "+note.Email), note.UserID, note.Reason)
		}
	}
	list("Only invited", outcome.Invited)
	list("Held back", outcome.HeldBack)
	if len(outcome.HeldBack) > 0 {
		say(m.stderr, "If such an account is that person's, run 'parley admin vouch'; if not, 'parley admin release-address'. Then match again.")
	}
}

func (m *matchRun) title() string {
	first := filepath.Base(m.rosters[0])
	if first == "-" {
		first = "roster"
	}
	title := cmp.Or(strings.TrimSpace(m.network), strings.TrimSuffix(first, filepath.Ext(first)), first)
	return strings.ToValidUTF8(title, "?")
}

func writeScores(ctx context.Context, w io.Writer, parley *app.App, community network.Network, addresses map[string]string) error {
	scores := report.NewScoreWriter(w)
	err := parley.Matching.Rank(ctx, access.System, community.ID, scoresPerSeeker, func(seeker, candidate account.Person, score float64) error {
		return scores.Write(addresses[seeker.ID], addresses[candidate.ID], score)
	})
	return errors.Join(err, scores.Flush())
}

func (m *matchRun) save(outputs ...output) error {
	outputs = slices.DeleteFunc(outputs, func(o output) bool { return o.path == "" })
	if err := writeAll(outputs); err != nil {
		return err
	}
	for _, o := range outputs {
		say(m.stderr, "Wrote %s.", report.Plain(o.path))
	}
	return nil
}

func (m *matchRun) show(result *summary.Summary) error {
	width := 0
	if file, ok := m.stdout.(*os.File); ok {
		width, _, _ = term.GetSize(int(file.Fd())) // zero unless it is a terminal
	}
	say(m.stderr, "")
	err := report.Table(m.stdout, result, width)
	if errors.Is(err, syscall.EPIPE) {
		return nil // the reader, such as head, has seen all that it wanted
	}
	return err
}
