package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/discovery/summary"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/surface/report"
)

// scoresPerSeeker is how many candidates --scores lists for one seeker.
const scoresPerSeeker = 500

// matchRun is one run of parley match.
type matchRun struct {
	pipeline
	out, scores string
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
	flags.StringVar(&m.scores, "scores", "", "write each seeker's best 500 scores, before any threshold or cap, to the CSV `FILE`")
	flags.StringVar(&m.data, "data", "", "keep the store in `DIR`, so that a later run updates the network and keeps its introductions")
	flags.StringVar(&m.network, "network", "", "the network's `TITLE` (default: the first roster's file name)")
	m.flags(flags)
	return command
}

// check refuses bad flags before any work is done.
func (m *matchRun) check() (format report.Format, err error) {
	if err := m.pipeline.check(); err != nil {
		return "", err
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

func (m *matchRun) run(ctx context.Context) error {
	format, err := m.check()
	if err != nil {
		return err
	}
	people, err := m.read(ctx)
	if err != nil {
		return err
	}
	return m.match(ctx, people, func(parley *app.App, community network.Network, result *summary.Summary) error {
		if over := result.OverCap(); over > 0 {
			say(m.stderr, "Earlier introductions are kept, so some people (%d) have more than --top %d.", over, m.top)
		}
		err := m.save(
			output{m.out, func(w io.Writer) error { return format.Write(w, result) }},
			output{m.scores, func(w io.Writer) error { return writeScores(ctx, w, parley, community, report.Addresses(result)) }},
		)
		if err != nil {
			return err
		}
		return m.show(result)
	})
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
