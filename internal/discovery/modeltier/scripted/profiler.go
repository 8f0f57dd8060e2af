package scripted

import (
	"strings"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/outline"
	"parley/internal/discovery/modeltier/profiler"
	"parley/internal/people/profile"
)

func init() {
	for purpose, answer := range map[string]func(profiler.Input) any{
		profiler.Drafting:      draftProfile,
		profiler.Contradicting: func(profiler.Input) any { return profiler.Contradictions{Premises: []int{}} },
		profiler.Fitting:       fitPremises,
		profiler.Describing:    describePremises,
		profiler.Wishing:       findWishes,
		profiler.Asking:        func(profiler.Input) any { return profiler.Gap{Options: []string{}} },
	} {
		answers[purpose] = func(p llmtest.Prompt) any {
			var in profiler.Input
			p.Data(&in)
			return answer(in)
		}
	}
}

// draftProfile takes every sentence for a fact.
func draftProfile(in profiler.Input) any {
	draft := profiler.Draft{Facts: []profiler.Fact{}, Skills: []string{}, Interests: []string{}, Wishes: []string{}}
	for _, sentence := range profile.Sentences(in.Text) {
		draft.Facts = append(draft.Facts, profiler.Fact{Quote: sentence, Text: outline.Clip(sentence, 200), Act: "assertive", Authority: 80, Sincerity: 90, Clarity: 70})
	}
	return draft
}

func fitPremises(in profiler.Input) any {
	var all profiler.Scores
	for _, premise := range in.Premises {
		all.Scores = append(all.Scores, profiler.Score{N: premise.N, Score: 90})
	}
	return all
}

func describePremises(in profiler.Input) any {
	text := "They say:"
	for _, premise := range in.Premises {
		text += " " + premise.Text + "."
	}
	return profiler.Paragraph{Text: outline.Clip(text, 1000)}
}

// findWishes takes the sentences that say "looking for".
func findWishes(in profiler.Input) any {
	found := profiler.Wishes{Intents: []profiler.Wish{}}
	for _, sentence := range profile.Sentences(in.Text) {
		if strings.Contains(strings.ToLower(sentence), "looking for ") {
			found.Intents = append(found.Intents, profiler.Wish{Quote: sentence, Text: outline.Clip(sentence, 200)})
		}
	}
	return found
}
