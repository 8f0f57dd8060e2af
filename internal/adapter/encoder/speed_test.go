package encoder

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func BenchmarkLoad(b *testing.B) {
	loadReal(b, Default)
	for b.Loop() {
		if _, err := Load(b.Context(), Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkEmbed(b *testing.B) {
	e := loadReal(b, Default)
	for _, c := range []struct{ texts, tokens int }{{1, 4}, {1, 16}, {1, 200}, {500, 4}, {125, 16}, {10, 200}} {
		texts := slices.Repeat([]string{strings.Repeat("word ", c.tokens-markers)}, c.texts)
		b.Run(fmt.Sprintf("texts=%d/tokens=%d", c.texts, c.tokens), func(b *testing.B) {
			for b.Loop() {
				embed(b, e, texts...)
			}
			b.ReportMetric(float64(c.texts*c.tokens*b.N)/b.Elapsed().Seconds(), "tokens/s")
		})
	}
}
