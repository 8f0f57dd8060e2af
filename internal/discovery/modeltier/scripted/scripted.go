// Package scripted is a stand-in model that answers every query of the model tier, and agrees at once.
// It shows that the plumbing works, and nothing about how well a real model judges.
package scripted

import (
	"net/http"

	"parley/internal/adapter/llm/llmtest"
)

// answers holds, by purpose, what the model says. Each file adds its own.
var answers = map[string]func(llmtest.Prompt) any{}

// Agreeable is the script.
func Agreeable(p llmtest.Prompt) llmtest.Answer {
	if answer, known := answers[p.Shape]; known {
		return llmtest.JSON(answer(p))
	}
	return llmtest.Answer{Status: http.StatusBadRequest, Text: "no script for " + p.Shape}
}

// Except is Agreeable, with another script for one purpose.
func Except(purpose string, script func(llmtest.Prompt) llmtest.Answer) func(llmtest.Prompt) llmtest.Answer {
	return func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape == purpose {
			return script(p)
		}
		return Agreeable(p)
	}
}
