package local_test

import (
	"fmt"
	"strings"
	"testing"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
)

const (
	onBridges = "We measured fatigue cracks in the welded steel joints of motorway bridges under heavy lorry traffic. " +
		"Strain gauges recorded the load on each girder through two winters, and a finite element model predicted where cracks would grow. " +
		"Corrosion from road salt shortened the life of the deck by a third. " +
		"We propose an inspection schedule for highway engineers that puts the most stressed welds first, and we estimate what it would save. "
	onCorals = "Coral reefs bleach when marine heatwaves drive the symbiotic algae out of their tissue. " +
		"We reared coral larvae with heat-tolerant algae and planted them on damaged reefs. " +
		"After two summers the treated corals had bleached less and grown faster than the controls. " +
		"Reef restoration can therefore buy time for corals in a warming ocean, provided that nurseries keep enough genetic diversity among the colonies that they plant out on the reef."
)

func TestALongCellIsMatchedOnItsLastParagraph(t *testing.T) {
	t.Parallel()
	for name, gap := range map[string]string{"paragraphs": "\n\n", "lines": "\n", "unbroken": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := withEncoder(t)
			long := strings.Repeat(onBridges+gap, 30_000/len(onBridges)) + onCorals
			const fitting, other = "Coral bleaching and reef restoration", "Medieval French poetry"
			for topic, want := range map[string]bool{fitting: true, other: false} {
				for side, got := range map[string]match.Verdict{
					"wish":  j.verdict(person{seeks: long}, person{offers: topic}),
					"offer": j.verdict(person{seeks: topic}, person{offers: long}),
					"bio":   j.verdict(person{seeks: topic}, person{bio: long}),
				} {
					if (got.Score >= match.Threshold) != want {
						t.Errorf("a long %s and %q: got %+v", side, topic, got)
					}
				}
			}
		})
	}
}

func TestRulesOfRolesDoNotJudgeProse(t *testing.T) {
	long := onBridges + "\n\n" + onCorals + " Every researcher on the team dived."
	if got := withEncoder(t).verdict(person{seeks: "Marine researcher who knows coral bleaching"}, person{offers: long}); got.Score < match.Threshold {
		t.Errorf("got %+v", got)
	}
}

func TestALongWishMeetsAnOfferThatNamesNoTrade(t *testing.T) {
	if got := byKeywords(t).verdict(person{seeks: onCorals}, person{seeks: "Looking for clients"}); got.Score >= match.Threshold {
		t.Errorf("got %+v", got)
	}
}

// Every intent starts a search, so their number bounds what one cell can cost.
func TestAnOddCellGivesFewIntentsAndKeepsItsEnd(t *testing.T) {
	for _, unit := range []string{",", "no,", "word\n", "word\n\n", "and on ", "слово ", "日本語。", "🙂", "x;"} {
		t.Run(fmt.Sprintf("%q", unit), func(t *testing.T) {
			t.Parallel()
			j := byKeywords(t)
			cell := strings.Repeat(unit, 64_000/len(unit)) + " zebra"
			statements := j.read(intent.Seeks, cell)
			if len(statements) > 300 || !strings.HasSuffix(statements[len(statements)-1].Text, "zebra") {
				t.Errorf("got %d statements", len(statements))
			}
		})
	}
}
