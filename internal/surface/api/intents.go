package api

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/intent"
)

type (
	wireIntent struct {
		intent.View
		Payload    string `json:"payload" doc:"The same as description"`
		SourceType string `json:"sourceType" enum:"member,roster,file,link,integration,enrichment"`
		Questions  int    `json:"pendingQuestionCount" doc:"Questions for you about it or its introductions"`
		Waiting    int    `json:"waitingOpportunityCount"`
	}
	intentList struct {
		Intents    []wireIntent `json:"intents"`
		Pagination struct {
			Current    int `json:"current"`
			Pages      int `json:"total"`
			Count      int `json:"count"`
			TotalCount int `json:"totalCount"`
		} `json:"pagination"`
	}
	oneIntent struct {
		Intent wireIntent `json:"intent"`
	}
	intentFilter struct {
		intent.Paging
		Archived   bool   `json:"archived,omitempty" doc:"List the archived ones instead"`
		SourceType string `json:"sourceType,omitempty" maxLength:"100"`
	}
	intentConfirmed struct {
		Success    bool   `json:"success"`
		ProposalID string `json:"proposalId"`
		IntentID   string `json:"intentId"`
	}
	intentStatusRequest struct {
		ID   string `path:"id"`
		Body struct {
			Status intent.Status `json:"status" enum:"ACTIVE,PAUSED"`
		}
	}
	intentStatusReply struct {
		Success bool `json:"success"`
		Intent  struct {
			ID      string        `json:"id"`
			Status  intent.Status `json:"status"`
			Version int64         `json:"lifecycleVersionMs"`
		} `json:"intent"`
		Changed bool `json:"changed"`
	}
	overviewRequest struct {
		ID   string `path:"id"`
		Page int    `query:"page" minimum:"1" maximum:"1000000" default:"1"`
	}
)

// intentCounts are what waits for a person, by intent.
type intentCounts struct{ questions, introductions map[string]int }

func (a *API) intentCounts(ctx context.Context, who access.Actor) (intentCounts, error) {
	questions, questionsErr := a.Intents.Asking(ctx, who)
	introductions, err := a.Intents.Waiting(ctx, who)
	return intentCounts{questions, introductions}, errors.Join(questionsErr, err)
}

func intentOnWire(v intent.View, waiting intentCounts) wireIntent {
	return wireIntent{View: v, Payload: v.Text, SourceType: v.SourceType(), Questions: waiting.questions[v.ID], Waiting: waiting.introductions[v.ID]}
}

func intentsOnWire(listing intent.Listing, waiting intentCounts) intentList {
	list := intentList{Intents: make([]wireIntent, len(listing.Intents))}
	for i, v := range listing.Intents {
		list.Intents[i] = intentOnWire(v, waiting)
	}
	p := &list.Pagination
	p.Current, p.Pages, p.Count, p.TotalCount = listing.Page, listing.TotalPages, listing.Count, listing.TotalCount
	return list
}

func (a *API) intentRoutes() {
	route(a, "POST /api/intents/list", "List your intents", a.as("read_intents"),
		func(ctx context.Context, who access.Actor, in *struct{ Body intentFilter }) (*reply[intentList], error) {
			listing, listErr := a.Intents.Own(ctx, who, in.Body.Paging, func(v intent.View) bool {
				return (v.ArchivedAt != nil) == in.Body.Archived && (in.Body.SourceType == "" || in.Body.SourceType == v.SourceType())
			})
			explainErr := a.Intents.Explain(ctx, who, listing.Intents)
			waiting, err := a.intentCounts(ctx, who)
			return ok(intentsOnWire(listing, waiting), errors.Join(listErr, err, explainErr))
		})
	route(a, "GET /api/intents/{id}", "Read one of your intents", a.as("read_intents"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[oneIntent], error) {
			v, err := a.Intents.Get(ctx, who, in.ID)
			if err != nil {
				return nil, err
			}
			waiting, err := a.intentCounts(ctx, who)
			return ok(oneIntent{intentOnWire(v, waiting)}, err)
		})
	route(a, "POST /api/intents/confirm", "Make a proposal an intent", a.as("confirm_intent"),
		func(ctx context.Context, who access.Actor, in *struct{ Body intent.Confirmation }) (*reply[intentConfirmed], error) {
			id, err := skill.Invoke[string](ctx, a.Gate, who, "confirm_intent", in.Body)
			return ok(intentConfirmed{true, in.Body.ProposalID, id}, err)
		})
	route(a, "PATCH /api/intents/{id}/status", "Pause or resume an intent", a.as("set_intent_status"),
		func(ctx context.Context, who access.Actor, in *intentStatusRequest) (*reply[intentStatusReply], error) {
			change := intent.StatusChange{Target: intent.Target{IntentID: in.ID}, Status: in.Body.Status}
			result, err := skill.Invoke[intent.Result](ctx, a.Gate, who, "set_intent_status", change)
			out := intentStatusReply{Success: true, Changed: result.Changed}
			out.Intent.ID, out.Intent.Status, out.Intent.Version = result.IntentID, result.Intent.Status, result.Intent.UpdatedAt.UnixMilli()
			return ok(out, err)
		})
	route(a, "PATCH /api/intents/{id}/archive", "Archive an intent", a.as("delete_intent"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			_, err := skill.Invoke[intent.Result](ctx, a.Gate, who, "delete_intent", intent.Target{IntentID: in.ID})
			return ok(success{true}, err)
		})
	route(a, "GET /api/networks/{id}/overview", "List what a network's members seek and offer", a.as("read_intents"),
		func(ctx context.Context, who access.Actor, in *overviewRequest) (*reply[intentList], error) {
			listing, err := a.Intents.Read(ctx, who, intent.Filter{NetworkID: in.ID, Paging: intent.Paging{Page: in.Page}})
			return ok(intentsOnWire(listing, intentCounts{}), err)
		})
}
