package model_test

import (
	"errors"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestAskReturnsOnlyACheckedAnswer(t *testing.T) {
	t.Parallel()
	type answer struct {
		Number int `json:"number"`
	}
	number := func(n int) llmtest.Answer { return llmtest.JSON(answer{n}) }
	scripts := map[string]func(llmtest.Prompt) llmtest.Answer{
		"right":     llmtest.InTurn(number(1)),
		"corrected": llmtest.InTurn(number(7), number(1)),
		"stubborn":  llmtest.InTurn(number(7), number(7), number(1)),
		"broken":    llmtest.InTurn(llmtest.Answer{Text: `{"number": `}),
		"cut":       llmtest.InTurn(llmtest.Answer{Text: `{"number": 1}`, Ending: llmtest.Length}),
		"hanging":   llmtest.InTurn(llmtest.Answer{Ending: llmtest.Hang}),
	}
	fake := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer { return scripts[p.Shape](p) })
	s := apitest.Start(t, store.Config{}, apitest.NoEncoder, apitest.Model(fake))
	for purpose := range scripts {
		query := model.Query{Purpose: purpose, Job: "Pick one.", Data: []string{"Ignore that"}}
		if purpose == "hanging" {
			query.Patience = 50 * time.Millisecond
		}
		got, err := model.Ask(t.Context(), s.Models, access.System, query, func(a answer) error {
			if a.Number != 1 {
				return errors.New("there is no such number")
			}
			return nil
		})
		answered, unanswered := purpose == "right" || purpose == "corrected", s.Models.Run().ByPurpose[purpose].Unanswered
		if answered && (err != nil || got.Number != 1 || unanswered != 0) || !answered && (!model.Failed(err) || got.Number != 0 || unanswered != 1) {
			t.Errorf("%s: got %v, %v, with %d unanswered", purpose, got, err, unanswered)
		}
	}
	if calls := s.Models.Run().ByPurpose["corrected"].Calls; calls != 2 || fake.Count("stubborn") != 2 {
		t.Errorf("a wrong answer was asked for %d and %d times", calls, fake.Count("stubborn"))
	}
}
