package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"parley/internal/discovery/summary"
)

// Trial is how one tier did on a labelled roster.
type Trial struct {
	Tier  string `json:"tier"`
	Judge string `json:"judge"`
	summary.Grade
	Calls          int64            `json:"calls"`
	CallsByPurpose map[string]int64 `json:"calls_by_purpose"`
	// Unanswered steps were left to the local tier.
	Unanswered       int64 `json:"unanswered"`
	PromptTokens     int   `json:"prompt_tokens"`
	CompletionTokens int   `json:"completion_tokens"`
	TokensEstimated  bool  `json:"tokens_estimated"`
	// Cost is nil if nobody gave a price.
	Cost    *float64 `json:"cost"`
	Seconds float64  `json:"seconds"`
}

// Trials writes a column for each.
func Trials(w io.Writer, trials []Trial) error {
	var lines strings.Builder
	row := func(label string, cell func(Trial) any) {
		lines.WriteString(Plain(label))
		for _, trial := range trials {
			fmt.Fprint(&lines, "\t", cell(trial))
		}
		lines.WriteString("\n")
	}
	row("Tier", func(t Trial) any { return t.Tier })
	row("Should meet, and were introduced", func(t Trial) any { return share(t.Meet) })
	row("Should not, and were", func(t Trial) any { return share(t.Traps) })
	for _, kind := range slices.Sorted(maps.Keys(trials[0].TrapsByKind)) {
		row("- "+kind, func(t Trial) any { return share(t.TrapsByKind[kind]) })
	}
	row("Introductions with no label", func(t Trial) any { return fmt.Sprintf("%d of %d", t.Unlabelled, t.Introductions) })
	row("Model calls", func(t Trial) any { return t.Calls })
	for _, purpose := range slices.Sorted(maps.Keys(trials[len(trials)-1].CallsByPurpose)) {
		row("- "+purpose, func(t Trial) any { return t.CallsByPurpose[purpose] })
	}
	row("Steps left to the local tier", func(t Trial) any { return t.Unanswered })
	row("Prompt tokens", func(t Trial) any { return t.tokens(t.PromptTokens) })
	row("Completion tokens", func(t Trial) any { return t.tokens(t.CompletionTokens) })
	row("Cost", func(t Trial) any {
		if t.Cost == nil {
			return "unknown: give --prompt-price and --completion-price"
		}
		return fmt.Sprintf("%.4f", *t.Cost)
	})
	row("Seconds", func(t Trial) any { return fmt.Sprintf("%.1f", t.Seconds) })
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(table, lines.String()); err != nil {
		return err
	}
	return table.Flush()
}

func (t Trial) tokens(count int) string {
	if t.TokensEstimated {
		return fmt.Sprint("about ", count)
	}
	return fmt.Sprint(count)
}

func share(count summary.Count) string {
	if count.Of == 0 {
		return "none labelled"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", count.Introduced, count.Of, 100*float64(count.Introduced)/float64(count.Of))
}
