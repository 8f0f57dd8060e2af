package question

import (
	"cmp"
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
)

// The inputs and outputs of the skills that routes run too.
type (
	// Answer is what a person says to a question.
	Answer struct {
		Selected []string `json:"selectedOptions,omitempty" maxItems:"10" doc:"Labels of the question's options"`
		FreeText string   `json:"freeText,omitempty" maxLength:"2000"`
	}
	// Target names a question.
	Target struct {
		QuestionID string `json:"questionId" minLength:"1" maxLength:"100"`
	}
	AnswerInput struct {
		Target
		Answer
	}
	Receipt struct {
		Answered bool     `json:"answered"`
		Question Question `json:"question"`
		Recorded Answer   `json:"recordedAnswer"`
	}
)

// Skills returns the question tools, and the unlisted skill of a route.
func (s *Service) Skills() []*skill.Skill {
	type (
		limit struct {
			Limit int `json:"limit,omitempty" minimum:"1" maximum:"10"`
		}
		list struct {
			Questions []Question `json:"questions"`
		}
	)
	needs := access.Holding(access.AllActions &^ access.Networks)
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "read_pending_questions", Needs: needs,
			Description: "List the questions that wait for your person's answer, oldest first.",
		}, func(ctx context.Context, who access.Actor, in limit) (list, error) {
			questions, err := s.List(ctx, who, Pending)
			return list{questions[:min(len(questions), cmp.Or(in.Limit, 10))]}, err
		}),
		skill.Define(skill.Definition{
			Name: "answer_pending_question", Needs: needs, Autonomy: access.AutoWithinPolicy,
			Description: "Record your person's answer to a question: the options that they chose, their own words, or both.",
		}.Saying("Answer the question {questionId}"), func(ctx context.Context, who access.Actor, in AnswerInput) (Receipt, error) {
			if in.FreeText = strings.TrimSpace(in.FreeText); in.FreeText == "" && len(in.Selected) == 0 {
				return Receipt{}, fault.New(fault.Invalid, "Choose an option or give freeText.")
			}
			q, err := s.reply(ctx, who, in.QuestionID, Answered, in.Answer)
			return Receipt{true, q, in.Answer}, err
		}),
		skill.Define(skill.Definition{
			Name: "dismiss_question", Needs: needs, Autonomy: access.AutoWithinPolicy, Unlisted: true,
			Description: "Leave a question unanswered.",
		}.Saying("Dismiss the question {questionId}"), func(ctx context.Context, who access.Actor, in Target) (Question, error) {
			return s.reply(ctx, who, in.QuestionID, Dismissed, Answer{})
		}),
	}
}
