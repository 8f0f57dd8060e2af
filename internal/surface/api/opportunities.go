package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
)

type (
	wireOpportunity struct {
		ID                string             `json:"id"`
		Status            opportunity.Status `json:"status"`
		CounterpartName   string             `json:"counterpartName"`
		CounterpartAvatar string             `json:"counterpartAvatar"`
		Actors            []opportunityActor `json:"actors"`
		Detection         struct {
			Intent string `json:"triggeredBy,omitempty" doc:"Your own intent"`
			Tier   string `json:"tier,omitempty" enum:"local,model" doc:"Which judge found it. One made by hand has none"`
		} `json:"detection"`
		Interpretation struct {
			Category   opportunity.Relation `json:"category"`
			Reasoning  string               `json:"reasoning"`
			Confidence float64              `json:"confidence"`
		} `json:"interpretation"`
		ConversationID string    `json:"conversationId,omitempty"`
		CreatedAt      time.Time `json:"createdAt"`
	}
	opportunityActor struct {
		UserID    string     `json:"userId"`
		Role      string     `json:"role" enum:"patient,agent,peer,introducer"`
		NetworkID string     `json:"networkId"`
		Intent    string     `json:"intent,omitempty" doc:"Given only for yourself"`
		ActedAt   *time.Time `json:"actedAt,omitempty"`
		Approved  *bool      `json:"approved,omitempty" doc:"Given only for an introducer"`
	}
	opportunityParty struct {
		ID     string `json:"id"`
		Name   string `json:"name"`
		Avatar string `json:"avatar"`
		Role   string `json:"role"`
	}
	opportunityDetail struct {
		ID           string             `json:"id"`
		Status       opportunity.Status `json:"status"`
		Presentation struct {
			Title        string `json:"title"`
			Description  string `json:"description"`
			CallToAction string `json:"callToAction"`
		} `json:"presentation"`
		MyRole       string               `json:"myRole"`
		OtherParties []opportunityParty   `json:"otherParties"`
		Category     opportunity.Relation `json:"category"`
		Confidence   float64              `json:"confidence"`
		Network      struct {
			ID    string `json:"id"`
			Title string `json:"title"`
		} `json:"index"`
		ConversationID string    `json:"conversationId,omitempty"`
		CreatedAt      time.Time `json:"createdAt"`
	}
	radarItem struct {
		ID       string             `json:"opportunityId"`
		UserID   string             `json:"userId"`
		Name     string             `json:"name"`
		Avatar   string             `json:"avatar"`
		Status   opportunity.Status `json:"status"`
		MainText string             `json:"mainText"`
		Headline string             `json:"headline"`
	}
	opportunityDecision struct {
		Opportunity    wireOpportunity `json:"opportunity"`
		Counterpart    string          `json:"counterpartUserId"`
		ConversationID string          `json:"conversationId,omitempty" doc:"Given once both have accepted"`
		Message        string          `json:"message"`
	}
)

// valencies are Index's names for the roles.
var valencies = map[opportunity.Role]string{opportunity.RoleSeeker: "patient", opportunity.RoleProvider: "agent", opportunity.RolePeer: "peer"}

func opportunityOnWire(v opportunity.View) wireOpportunity {
	o := wireOpportunity{
		ID: v.ID, Status: v.Status, CounterpartName: v.Other.Name, CounterpartAvatar: v.Other.Avatar, ConversationID: v.ConversationID, CreatedAt: v.CreatedAt,
		Actors: []opportunityActor{
			{v.Me.ID, valencies[v.Me.Role], v.Network, v.Intent, v.Me.ConsentedAt, nil},
			{v.Other.ID, valencies[v.Other.Role], v.Network, "", v.Other.ConsentedAt, nil},
		},
	}
	if v.Introducer != nil && v.Introducer.ID != "" {
		o.Actors = append(o.Actors, opportunityActor{UserID: v.Introducer.ID, Role: introducerRole, NetworkID: v.Network, Approved: new(true)})
	}
	o.Detection.Intent, o.Detection.Tier = v.Intent, v.Tier
	o.Interpretation.Category, o.Interpretation.Reasoning, o.Interpretation.Confidence = v.Relation, v.Reason, v.Score/100
	return o
}

// statusesIn reads a list such as "pending,accepted", which is also the default.
func statusesIn(list string) (statuses []opportunity.Status) {
	for name := range strings.SplitSeq(cmp.Or(list, "pending,accepted"), ",") {
		statuses = append(statuses, opportunity.Status(strings.TrimSpace(name)))
	}
	return statuses
}

func (a *API) opportunityRoutes() {
	type (
		opportunityList struct {
			Opportunities []wireOpportunity `json:"opportunities"`
		}
		radarList struct {
			Items []radarItem `json:"items"`
			Meta  struct {
				Total int `json:"totalOpportunities"`
			} `json:"meta"`
		}
	)
	route(a, "GET /api/opportunities", "List your introductions, newest first", a.as("list_opportunities"),
		func(ctx context.Context, who access.Actor, in *struct {
			Status    string `query:"status" enum:"latent,draft,negotiating,pending,stalled,accepted,rejected,expired" doc:"By default, pending and accepted. latent gives the suggestions that wait for you as their introducer"`
			NetworkID string `query:"networkId" maxLength:"100"`
			ScopeID   string `query:"scopeId" maxLength:"100" doc:"One of your intents"`
			Limit     int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
			Offset    int    `query:"offset" minimum:"0" maximum:"1000000"`
		},
		) (*reply[opportunityList], error) {
			filter := opportunity.Filter{Statuses: statusesIn(in.Status), Network: in.NetworkID, Intent: in.ScopeID, Limit: in.Limit, Offset: in.Offset}
			if in.Status == string(opportunity.Latent) && in.ScopeID == "" {
				suggested, _, err := a.Opportunities.Referrals(ctx, who, filter)
				list := make([]wireOpportunity, len(suggested))
				for i, r := range suggested {
					list[i] = referralOnWire(who, r)
				}
				return ok(opportunityList{list}, err)
			}
			views, _, err := a.Opportunities.List(ctx, who, filter)
			list := make([]wireOpportunity, len(views))
			for i, v := range views {
				list[i] = opportunityOnWire(v)
			}
			return ok(opportunityList{list}, err)
		})
	route(a, "GET /api/opportunities/radar", "List your introductions, best first", a.as("list_opportunities"),
		func(ctx context.Context, who access.Actor, in *struct {
			Statuses string `query:"statuses" maxLength:"200" doc:"With commas between. By default, pending,accepted"`
			ScopeID  string `query:"scopeId" maxLength:"100" doc:"One of your intents"`
			Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
		},
		) (*reply[radarList], error) {
			views, total, err := a.Opportunities.List(ctx, who, opportunity.Filter{Statuses: statusesIn(in.Statuses), Intent: in.ScopeID, BestFirst: true, Limit: in.Limit})
			radar := radarList{Items: make([]radarItem, len(views))}
			radar.Meta.Total = total
			for i, v := range views {
				radar.Items[i] = radarItem{v.ID, v.Other.ID, v.Other.Name, v.Other.Avatar, v.Status, v.Reason, v.Headline()}
			}
			return ok(radar, err)
		})
	route(a, "GET /api/opportunities/{id}", "Read an introduction", a.as("list_opportunities"), a.readOpportunity)

	route(a, "PATCH /api/opportunities/{id}/status", "Accept or reject an introduction", a.as("update_opportunity"),
		func(ctx context.Context, who access.Actor, in *struct {
			ID   string `path:"id"`
			Body struct {
				Status       opportunity.Status `json:"status" enum:"accepted,rejected,pending" doc:"pending is only for an introducer, and approves a suggestion"`
				Acknowledged []string           `json:"acknowledgedUptakeQuestionIds,omitempty" maxItems:"10" doc:"If given, even empty, an accept gets 409 and an advisory while an uptake question that is not listed here is open"`
			}
		},
		) (*reply[opportunityDecision], error) {
			if r, err := a.Opportunities.Referral(ctx, who, in.ID); err == nil {
				return a.decideReferral(ctx, who, r, in.Body.Status != opportunity.Rejected)
			} else if in.Body.Status == opportunity.Pending {
				return nil, fault.New(fault.Invalid, "Answer with accepted or rejected.")
			}
			return a.decideOpportunity(ctx, who, in.ID, in.Body.Status, in.Body.Acknowledged)
		})
	route(a, "POST /api/opportunities/{id}/start-chat", "Accept an introduction, and get its conversation if both have", a.as("update_opportunity"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[opportunityDecision], error) {
			return a.decideOpportunity(ctx, who, in.ID, opportunity.Accepted, nil)
		})
}

func (a *API) readOpportunity(ctx context.Context, who access.Actor, in *byID) (*reply[opportunityDetail], error) {
	if r, err := a.Opportunities.Referral(ctx, who, in.ID); err == nil {
		return ok(referralDetail(r), nil)
	}
	v, err := a.Opportunities.Get(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	community, err := network.Get(ctx, a.Gate.DB.Read(), who, v.Network)
	if err != nil && !fault.Is(err, fault.NotFound) { // they may have left it
		return nil, err
	}
	detail := opportunityDetail{
		ID: v.ID, Status: v.Status, MyRole: valencies[v.Me.Role], Category: v.Relation, Confidence: v.Score / 100,
		OtherParties:   []opportunityParty{{v.Other.ID, v.Other.Name, v.Other.Avatar, valencies[v.Other.Role]}},
		ConversationID: v.ConversationID, CreatedAt: v.CreatedAt,
	}
	detail.Network.ID = v.Network
	if err == nil {
		detail.Network.Title = community.Title
	}
	detail.Presentation.Title, detail.Presentation.Description = v.Headline(), v.Reason
	if v.Awaited {
		detail.Presentation.CallToAction = "Accept or reject"
	} else if v.Status == opportunity.Accepted {
		detail.Presentation.CallToAction = "Open your conversation"
	}
	return ok(detail, nil)
}

// decideOpportunity is the one place where an agent that relays speaks for its owner.
func (a *API) decideOpportunity(ctx context.Context, who access.Actor, prefix string, answer opportunity.Status, acknowledged []string) (*reply[opportunityDecision], error) {
	// An approval is bound to the whole id: a prefix could come to mean another.
	v, err := a.Opportunities.Get(ctx, who, prefix)
	if err == nil && v.Status != answer {
		var decided opportunity.Decided
		decided, err = skill.Invoke[opportunity.Decided](ctx, a.Gate, who.Relaying(), "update_opportunity", opportunity.Decision{ID: v.ID, Status: answer, Acknowledged: acknowledged})
		v = decided.View
	}
	return ok(opportunityDecision{opportunityOnWire(v), v.Other.ID, v.ConversationID, v.Headline() + "."}, err)
}
