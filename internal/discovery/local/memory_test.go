package local_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
)

// blank is an encoder to which no two texts are alike.
type blank struct{}

func (blank) Name() string { return "blank" }

func (blank) Embed(_ context.Context, texts []string) ([][]float32, error) {
	return slices.Repeat([][]float32{{0}}, len(texts)), nil
}

func TestOnlyARosterKeepsMoreThanTheUsualInMemory(t *testing.T) {
	t.Parallel()
	const usual, batch = 1 << 14, 256
	j, read := newJudge(t, blank{}), 0
	j.Kept = func(_ context.Context, texts map[string][]string) (map[string][]float32, error) {
		read += len(texts)
		return map[string][]float32{}, nil
	}
	seeker, people := j.party("seeker", person{seeks: "I need a plumber"}), make([]*intent.Party, usual+batch+1)
	for n := range people {
		people[n] = &intent.Party{}
		people[n].ID = fmt.Sprint(n)
	}
	// evaluate returns how many of the candidates were not in memory.
	evaluate := func(cases int, candidates []*intent.Party) int {
		all := slices.Repeat([]match.Case{{Seeker: seeker, Intent: seeker.Intents[0].ID}}, cases)
		all[0].Candidates, read = candidates, 0
		if _, err := j.Evaluate(t.Context(), all); err != nil {
			t.Fatal(err)
		}
		return read
	}
	roster, newcomer := people[1:], people[:1]
	evaluate(batch, roster)
	if again := evaluate(batch, roster); again != 0 {
		t.Errorf("%d of a roster were read twice", again)
	}
	evaluate(1, newcomer)
	if forgotten := evaluate(batch, roster); forgotten != 2 {
		t.Errorf("one newcomer put %d people out of memory, want 2", forgotten)
	}
}

// counting is blank, and counts how often it has embedded each text.
type counting struct {
	blank
	times map[string]int
}

func (c *counting) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	for _, text := range texts {
		c.times[text]++
	}
	return c.blank.Embed(ctx, texts)
}

func TestOnlyTheWordsInUseStayInMemory(t *testing.T) {
	t.Parallel()
	const generation, perPrompt = 1 << 16, 32
	encoder := &counting{times: map[string]int{}}
	j, madeUp := newJudge(t, encoder), 0
	meet := func(prompts ...string) {
		if _, err := j.Relevance(t.Context(), nil, prompts); err != nil {
			t.Fatal(err)
		}
	}
	meet("cooper, farrier")
	for range 2 {
		prompts := make([]string, generation/perPrompt)
		for i := range prompts {
			for range perPrompt {
				madeUp++
				prompts[i] += fmt.Sprint("w", madeUp, " ")
			}
		}
		meet(append(prompts, "a farrier")...)
	}
	meet("cooper, farrier, client")
	// The grammar knows a client by example.
	if got := [...]int{encoder.times["cooper"], encoder.times["farrier"], encoder.times["client"]}; got != [...]int{2, 1, 1} {
		t.Errorf("a word left unused, one in use and an example were embedded %v times, want 2, 1 and 1", got)
	}
}
