package api

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/question"
)

type (
	wireQuestion struct {
		ID      string `json:"id"`
		Status  string `json:"status"`
		Payload struct {
			Title       string            `json:"title"`
			Prompt      string            `json:"prompt"`
			Options     []question.Option `json:"options"`
			MultiSelect bool              `json:"multiSelect"`
		} `json:"payload"`
		Detection struct {
			Mode       string `json:"mode"`
			SourceType string `json:"sourceType"`
			SourceID   string `json:"sourceId"`
		} `json:"detection"`
		Answer    *wireAnswer `json:"answer,omitempty"`
		CreatedAt time.Time   `json:"createdAt"`
		ExpiresAt time.Time   `json:"expiresAt"`
	}
	wireAnswer struct {
		Selected   []string   `json:"selectedOptions"`
		FreeText   string     `json:"freeText"`
		AnsweredAt *time.Time `json:"answeredAt"`
	}
)

func questionOnWire(q question.Question) wireQuestion {
	w := wireQuestion{ID: q.ID, Status: q.State, CreatedAt: q.CreatedAt, ExpiresAt: q.ExpiresAt}
	w.Payload.Title, w.Payload.Prompt, w.Payload.Options = q.Title, q.Prompt, q.Options
	w.Detection.Mode, w.Detection.SourceType, w.Detection.SourceID = q.Mode, q.SourceType, q.SourceID
	if q.State == question.Answered {
		w.Answer = &wireAnswer{q.Selected, q.FreeText, q.SettledAt}
	}
	return w
}

func (a *API) questionRoutes() {
	type (
		questionFilter struct {
			Status    string `query:"status" enum:"pending,answered,dismissed,lapsed" default:"pending"`
			ScopeType string `query:"scopeType" enum:"intent"`
			ScopeID   string `query:"scopeId" maxLength:"100"`
		}
		questionList struct {
			Questions []wireQuestion `json:"questions"`
		}
		answerRequest struct {
			ID   string `path:"id"`
			Body question.Answer
		}
		answerReceipt struct {
			Success bool `json:"success"`
			Resumed bool `json:"resumed" doc:"A negotiation was waiting for it"`
		}
	)
	route(a, "GET /api/questions", "List the questions put to you", a.as("read_pending_questions"),
		func(ctx context.Context, who access.Actor, in *questionFilter) (*reply[questionList], error) {
			questions, err := a.Questions.List(ctx, who, in.Status)
			list := []wireQuestion{}
			for _, q := range questions {
				if in.ScopeID == "" || q.SourceID == in.ScopeID || q.Intent == in.ScopeID {
					list = append(list, questionOnWire(q))
				}
			}
			return ok(questionList{list}, err)
		})
	route(a, "POST /api/questions/{id}/answer", "Answer a question", a.as("answer_pending_question"),
		func(ctx context.Context, who access.Actor, in *answerRequest) (*reply[answerReceipt], error) {
			answer := question.AnswerInput{Target: question.Target{QuestionID: in.ID}, Answer: in.Body}
			receipt, err := skill.Invoke[question.Receipt](ctx, a.Gate, who, "answer_pending_question", answer)
			return ok(answerReceipt{true, receipt.Question.Kind == question.Consult}, err)
		})
	route(a, "POST /api/questions/{id}/dismiss", "Leave a question unanswered", a.as("dismiss_question"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			_, err := skill.Invoke[question.Question](ctx, a.Gate, who, "dismiss_question", question.Target{QuestionID: in.ID})
			return ok(success{true}, err)
		})
}
