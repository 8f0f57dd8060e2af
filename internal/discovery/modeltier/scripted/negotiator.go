package scripted

import (
	"slices"

	"parley/internal/adapter/llm/llmtest"
)

func init() {
	answers["negotiate"] = func(p llmtest.Prompt) any {
		return Moves(p, func(allowed []string) string {
			for _, action := range []string{"outreach", "accept"} {
				if slices.Contains(allowed, action) {
					return action
				}
			}
			return "counter"
		})
	}
	answers["card"] = func(p llmtest.Prompt) any {
		var in struct{ Seeker, Provider struct{ Name string } }
		p.Data(&in)
		return map[string]string{"card": in.Provider.Name + " may have what " + in.Seeker.Name + " is looking for. A short call would tell."}
	}
	answers["reflect"] = func(llmtest.Prompt) any {
		return map[string]any{"lessons": []map[string]any{
			{"kind": "playbook", "text": "Stating the request plainly gets a quick answer.", "turns": []int{1}, "confidence": 0.5, "repeats": 0},
		}}
	}
}

// Moves answers each turn of a "negotiate" prompt with the action that choose picks.
func Moves(p llmtest.Prompt, choose func(allowed []string) string) any {
	var in struct {
		Negotiations []struct {
			Number  int
			Seat    string
			Allowed []string
		}
	}
	p.Data(&in)
	var moves []map[string]any
	for _, at := range in.Negotiations {
		roles := map[string]string{"initiator": "counterparty_leads", "counterparty": "owner_leads"}[at.Seat]
		moves = append(moves, map[string]any{"number": at.Number, "ground": "price", "action": choose(at.Allowed), "roles": roles, "doubt": "preference"})
	}
	return map[string]any{"moves": moves}
}
