package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/local"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/summary"
	"parley/internal/people/network"
	"parley/internal/surface/report"
)

// pipeline runs the server's matching on rosters, for parley match and parley eval.
type pipeline struct {
	rosters       []string
	data, network string
	top           int
	estimate      bool
	encoder       encoderFlags
	reading       roster.Options
	config        app.Config
	loadEncoder   func() (local.Encoder, error)

	stdin          io.Reader
	stdout, stderr io.Writer
}

func (p *pipeline) flags(flags *pflag.FlagSet) {
	atLeast(flags, &p.top, "top", 1, network.DefaultCap, "give each person at most `N` introductions")
	flags.StringArrayVar(&p.reading.Columns, "column", nil, "read a column as a field, given as `HEADER=FIELD`; may be repeated")
	flags.StringVar(&p.reading.Sheet, "sheet", "", "read the sheets of a workbook with these `NAMES`, separated by commas")
	p.encoder.add(flags)
	atLeast(flags, &p.reading.MaxRows, "max-rows", 1, roster.DefaultMaxRows, "refuse a roster of more than `N` rows")
	atLeast(flags, &p.reading.MaxCellBytes, "max-cell-bytes", 1, roster.DefaultMaxCellBytes, "refuse a cell of more than `N` bytes")
	atLeast(flags, &p.reading.MaxFileBytes, "max-file-bytes", 1, roster.DefaultMaxFileBytes, "refuse a file of more than `N` bytes")
	atLeast(flags, &p.reading.MaxUnpackedBytes, "max-unpacked-bytes", 1, roster.DefaultMaxUnpackedBytes, "refuse a workbook that unpacks to more than `N` bytes")
	modelFlags(flags, &p.config.Model)
	flags.BoolVar(&p.estimate, "estimate", false, "say how many model calls to expect, and stop")
	embeddingsFlags(flags, &p.config)
}

func (p *pipeline) check() error {
	if err := cmp.Or(tidyModel(&p.config.Model), tidyEmbeddings(&p.config)); err != nil || p.config.Model.LocalJudge {
		return err
	}
	return needModelName(p.config.Model)
}

// read loads the encoder only if it must, so that a broken roster does not wait for a download.
func (p *pipeline) read(ctx context.Context) ([]roster.Person, error) {
	p.loadEncoder = sync.OnceValues(func() (local.Encoder, error) { return p.encoder.load(ctx, p.stderr) })
	files := make([]roster.File, len(p.rosters))
	for i, path := range p.rosters {
		var err error
		if files[i], err = readUntilInterrupted(ctx, path, p.stdin, p.reading.MaxFileBytes); err != nil {
			return nil, err
		}
	}
	p.reading.Embed = func(texts []string) ([][]float32, error) {
		loaded, err := p.loadEncoder()
		if loaded == nil {
			return nil, cmp.Or(err, errors.New("there is no encoder"))
		}
		return loaded.Embed(ctx, texts)
	}
	read, err := roster.Read(files, p.reading)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%v", err)
	}
	read.Describe(p.stderr)
	return read.People, nil
}

// match gives its result to use while the store is open. With --estimate there is none.
func (p *pipeline) match(ctx context.Context, people []roster.Person, use func(*app.App, network.Network, *summary.Summary) error) (err error) {
	config := p.config
	if config.Encoder, err = p.loadEncoder(); err != nil {
		return err
	}
	if config.Store.Dir = p.data; p.data == "" || p.estimate {
		config.Store.Throwaway = true
		if config.Store.Dir, err = os.MkdirTemp("", "parley-"); err != nil {
			return fmt.Errorf("cannot make a temporary store in %s: %w; set TMPDIR or --data", os.TempDir(), cause(err))
		}
		defer func() { err = errors.Join(err, os.RemoveAll(config.Store.Dir)) }()
	}
	config.Store.Serving = true
	parley, err := app.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, parley.Close()) }()
	if err := p.announce(ctx, parley, people); err != nil || p.estimate {
		return err
	}
	community, err := p.enrol(ctx, parley, people)
	if err != nil {
		return err
	}
	result, err := parley.Summaries.Of(ctx, access.System, community)
	if err != nil {
		return err
	}
	if run := parley.Models.Run(); run.Total.Calls+run.Total.Unanswered > 0 {
		p.tellOfSpending(run)
	}
	if owed, err := parley.Matching.Owed(ctx, community.ID); err != nil {
		return err
	} else if owed > 0 {
		say(p.stderr, "Warning: a server failed, so some people (%d) were matched without it.", owed)
	}
	return use(parley, community, result)
}

func (p *pipeline) announce(ctx context.Context, parley *app.App, people []roster.Person) error {
	say(p.stderr, "\nMatching by %s.", parley.Summaries.Judge)
	calls, err := parley.ExpectedCalls(ctx, people, p.top)
	switch {
	case err != nil:
		return err
	case calls > 0:
		say(p.stderr, "Expect up to about %d model calls if the agents agree at once, and more if many refuse or haggle.\n"+
			"They send the roster's answers to %s. --local-judge makes none.", calls, p.config.Model.URL)
	case p.estimate:
		say(p.stderr, "Expect no model calls.")
	}
	return nil
}

func (p *pipeline) enrol(ctx context.Context, parley *app.App, people []roster.Person) (network.Network, error) {
	if p.data != "" {
		say(p.stderr, "The store keeps this as the network %q. To update it from a file of another name, give that title to --network.", p.title())
	}
	if stale, err := parley.Matching.Reindex(ctx); err != nil {
		return network.Network{}, err
	} else if stale > 0 {
		say(p.stderr, "The store was indexed another way, so its %d people are indexed again.", stale)
	}
	enrolled, err := parley.Enrolment.Enrol(ctx, access.System, p.title(), p.top, people)
	if err != nil {
		return network.Network{}, err
	}
	p.tellOfUnenrolled(enrolled.Outcome)
	if requests, err := parley.Matching.Rejudge(ctx, enrolled.ID); err != nil {
		return network.Network{}, err
	} else if requests > 0 {
		say(p.stderr, "The store was judged another way, so its requests (%d) are judged again. Introductions that still pass are kept as they are.", requests)
	}
	defer showProgress(ctx, p.stderr, parley.Jobs)()
	return enrolled.Network, parley.Jobs.Drain(ctx)
}

func (p *pipeline) tellOfSpending(run model.Run) {
	say(p.stderr, "The model was called %d times, for %d tokens.", run.Total.Calls, run.Total.Tokens())
	if run.Failure != nil {
		say(p.stderr, "Warning: %d of its steps got no usable answer, and were left to the local tier. The last: %s", run.Total.Unanswered, report.Plain(run.Failure.Error()))
	}
}

func (p *pipeline) tellOfUnenrolled(outcome enrolment.Outcome) {
	list := func(what string, notes []enrolment.Note) {
		for _, note := range notes {
			say(p.stderr, "%s: %s (user %s). %s", what, report.Plain(note.Name+" "+note.Email), note.UserID, note.Reason)
		}
	}
	list("Only invited", outcome.Invited)
	list("Held back", outcome.HeldBack)
	if len(outcome.HeldBack) > 0 {
		say(p.stderr, "If such an account is that person's, run 'parley admin vouch'; if not, 'parley admin release-address'. Then match again.")
	}
}

func (p *pipeline) title() string {
	first := filepath.Base(p.rosters[0])
	if first == "-" {
		first = "roster"
	}
	title := cmp.Or(strings.TrimSpace(p.network), strings.TrimSuffix(first, filepath.Ext(first)), first)
	return strings.ToValidUTF8(title, "?")
}
