package cli

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"parley/internal/app"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/summary"
	"parley/internal/people/network"
	"parley/internal/surface/report"
)

// evalRun is one run of parley eval.
type evalRun struct {
	pipeline
	tier                         string
	json                         bool
	promptPrice, completionPrice float64
	priced                       bool
}

func evalCommand() *cobra.Command {
	var e evalRun
	command := &cobra.Command{
		Use:   "eval DIR",
		Short: "Measure a tier's quality, calls, tokens and cost on your own labelled roster",
		Long: "Eval matches DIR/people.csv (or .tsv, or .xlsx) and compares the introductions with DIR/pairs.csv, whose\n" +
			"columns are a_email, b_email and verdict. The verdict \"meet\" marks two people who should be introduced.\n" +
			"Any other says why they should not.",
		Example: "  parley eval spring-mixer\n  parley eval spring-mixer --llm-url http://localhost:11434/v1 --llm-model qwen3",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one folder that holds people.csv and pairs.csv")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			e.stdout, e.stderr = command.OutOrStdout(), command.ErrOrStderr()
			e.priced = command.Flags().Changed("prompt-price") || command.Flags().Changed("completion-price")
			return e.run(command.Context(), args[0])
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&e.tier, "tier", "", "run the `TIER` local, model or both (default: both, if a model is set)")
	flags.BoolVar(&e.json, "json", false, "print the figures as JSON")
	flags.Float64Var(&e.promptPrice, "prompt-price", 0, "the `PRICE` of a million prompt tokens (default: the cost that the server reports)")
	flags.Float64Var(&e.completionPrice, "completion-price", 0, "the `PRICE` of a million completion tokens")
	e.flags(flags)
	return command
}

func (e *evalRun) tiers() ([]string, error) {
	hasModel := e.config.Model.URL != "" && !e.config.Model.LocalJudge
	switch {
	case !slices.Contains([]string{"", "local", "model", "both"}, e.tier):
		return nil, fault.New(fault.Invalid, "--tier must be local, model or both, not %q", e.tier)
	case e.tier == "local" || e.tier == "" && !hasModel:
		return []string{"local"}, nil
	case !hasModel:
		return nil, fault.New(fault.Invalid, "--tier %s needs a model: set --llm-url and --llm-model, or OPENROUTER_API_KEY, and leave out --local-judge", e.tier)
	case e.tier == "model":
		return []string{"model"}, nil
	}
	return []string{"local", "model"}, nil
}

func (e *evalRun) run(ctx context.Context, dir string) error {
	if err := e.check(); err != nil {
		return err
	}
	if !(e.promptPrice >= 0 && e.completionPrice >= 0) || math.IsInf(e.promptPrice+e.completionPrice, 0) {
		return fault.New(fault.Invalid, "--prompt-price and --completion-price must be numbers from 0 up")
	}
	tiers, err := e.tiers()
	if err != nil {
		return err
	}
	people, labels, err := e.readFolder(ctx, dir)
	if err != nil {
		return err
	}
	var trials []report.Trial
	for _, tier := range tiers {
		run, began := e.pipeline, time.Now()
		run.config.Model.LocalJudge = tier == "local"
		err := run.match(ctx, people, func(parley *app.App, _ network.Network, result *summary.Summary) error {
			trial := e.spent(parley.Models.Run())
			trial.Tier, trial.Judge, trial.Grade, trial.Seconds = tier, result.Judge, result.Grade(labels), time.Since(began).Seconds()
			trials = append(trials, trial)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if e.estimate {
		return nil
	}
	if e.json {
		return json.NewEncoder(e.stdout).Encode(map[string]any{"tiers": trials})
	}
	say(e.stderr, "")
	return report.Trials(e.stdout, trials)
}

func (e *evalRun) readFolder(ctx context.Context, dir string) ([]roster.Person, []roster.Pair, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fault.New(fault.Invalid, "cannot read the folder %s: %v", dir, cause(err))
	}
	named := func(names ...string) (paths []string) {
		for _, entry := range entries {
			if slices.Contains(names, strings.ToLower(entry.Name())) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
		return paths
	}
	pairs := named("pairs.csv", "pairs.tsv")
	if e.rosters = named("people.csv", "people.tsv", "people.xlsx"); len(e.rosters) != 1 || len(pairs) != 1 {
		return nil, nil, fault.New(fault.Invalid, "%s must hold one people.csv (or .tsv, or .xlsx) and one pairs.csv (or .tsv)", dir)
	}
	people, err := e.read(ctx)
	if err != nil {
		return nil, nil, err
	}
	file, err := readUntilInterrupted(ctx, pairs[0], nil, e.reading.MaxFileBytes)
	if err != nil {
		return nil, nil, err
	}
	if int64(len(file.Data)) > e.reading.MaxFileBytes {
		return nil, nil, fault.New(fault.Invalid, "%s is larger than --max-file-bytes, %d", file.Name, e.reading.MaxFileBytes)
	}
	labels, err := roster.ReadPairs(file.Data, people)
	if err != nil {
		return nil, nil, fault.New(fault.Invalid, "%s: %v", file.Name, err)
	}
	return people, labels, e.warmUp()
}

// warmUp keeps the encoder's loading out of the first tier's time.
func (e *evalRun) warmUp() error {
	_, err := e.loadEncoder()
	return err
}

func (e *evalRun) spent(run model.Run) report.Trial {
	total := run.Total
	trial := report.Trial{
		Calls: total.Calls, CallsByPurpose: map[string]int64{}, Unanswered: total.Unanswered,
		PromptTokens: total.PromptTokens, CompletionTokens: total.CompletionTokens, TokensEstimated: total.Estimated,
	}
	for purpose, tally := range run.ByPurpose {
		trial.CallsByPurpose[purpose] = tally.Calls
	}
	if e.priced {
		trial.Cost = new((float64(total.PromptTokens)*e.promptPrice + float64(total.CompletionTokens)*e.completionPrice) / 1e6)
	} else if total.Cost > 0 || total.Tokens() == 0 {
		trial.Cost = &total.Cost
	}
	return trial
}
