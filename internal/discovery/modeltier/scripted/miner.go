package scripted

import (
	"strings"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/discovery/modeltier/miner"
)

// The stand-in knows one axis, and places whoever uses one of its words.
func init() {
	levels := []string{"beginners", "advanced"}
	place := func(p llmtest.Prompt) (in miner.Input, placements []miner.Placement) {
		p.Data(&in)
		placements = []miner.Placement{}
		for _, person := range in.People {
			for side, word := range levels {
				if strings.Contains(person.Text, word) {
					placements = append(placements, miner.Placement{Person: person.Number, Side: side + 1, Quote: word})
				}
			}
		}
		return in, placements
	}
	answers[miner.Mining] = func(p llmtest.Prompt) any {
		_, placements := place(p)
		return miner.Mined{Axes: []miner.Proposed{{
			Title: "Level", Question: "Which level do you need?", Sides: []string{"for beginners", "at an advanced level"}, About: "work", Placements: placements,
		}}}
	}
	answers[miner.Placing] = func(p llmtest.Prompt) any {
		in, placements := place(p)
		var placed miner.Placed
		for _, axis := range in.Axes {
			placed.Axes = append(placed.Axes, miner.OnAxis{Axis: axis.Number, Placements: placements})
		}
		return placed
	}
}
