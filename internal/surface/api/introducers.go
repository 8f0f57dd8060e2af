package api

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/opportunity"
)

func (a *API) introducerRoutes() {
	a.expose("POST /api/introductions", "introduce_people")
	a.expose("GET /api/introductions", "list_introductions_made")
	a.expose("POST /api/introductions/{suggestionId}/decision", "decide_suggestion")

	a.expose("GET /api/snoozes", "list_snoozes")
	a.expose("PUT /api/snoozes", "snooze_introductions")
	a.expose("DELETE /api/snoozes", "end_snooze")

	a.expose("GET /api/never-pairs", "list_never_pairs")
	a.expose("POST /api/never-pairs", "add_never_pair")
	a.expose("DELETE /api/never-pairs/{entryId}", "remove_never_pair")

	a.expose("GET /api/match-reviews/{networkId}", "list_held_matches")
	a.expose("PUT /api/match-reviews/{networkId}", "set_match_review")
	a.expose("POST /api/match-reviews/{networkId}/release", "release_matches")
	a.expose("POST /api/match-reviews/{networkId}/drop", "drop_match")

	a.expose("GET /api/meetings", "list_meetings")
	a.expose("PUT /api/meetings/{opportunityId}", "record_meeting")
	a.expose("GET /api/dashboards/{networkId}", "read_network_figures")
}

// The functions below show an introducer's side through the routes that Index's clients know.

const introducerRole = "introducer"

func referralOnWire(who access.Actor, r opportunity.Referral) wireOpportunity {
	o := wireOpportunity{ID: r.ID, Status: r.Status, CounterpartName: r.Names(), CreatedAt: r.CreatedAt}
	for _, side := range r.Sides {
		o.Actors = append(o.Actors, opportunityActor{UserID: side.ID, Role: valencies[side.Role], NetworkID: r.Network})
	}
	o.Actors = append(o.Actors, opportunityActor{UserID: who.Person, Role: introducerRole, NetworkID: r.Network, Approved: &r.Approved})
	o.Interpretation.Category, o.Interpretation.Reasoning = r.Relation, r.Headline()+"."
	return o
}

func referralDetail(r opportunity.Referral) opportunityDetail {
	detail := opportunityDetail{ID: r.ID, Status: r.Status, MyRole: introducerRole, Category: r.Relation, CreatedAt: r.CreatedAt}
	for _, side := range r.Sides {
		detail.OtherParties = append(detail.OtherParties, opportunityParty{side.ID, side.Name, side.Avatar, valencies[side.Role]})
	}
	detail.Network.ID, detail.Presentation.Title, detail.Presentation.Description = r.Network, r.Headline(), r.Note
	if r.Status == opportunity.Latent {
		detail.Presentation.CallToAction = "Approve or reject"
	}
	return detail
}

func (a *API) decideReferral(ctx context.Context, who access.Actor, r opportunity.Referral, approve bool) (_ *reply[opportunityDecision], err error) {
	if repeated := r.Status != opportunity.Latent && r.Approved == approve; !repeated {
		var ruled opportunity.Referred
		ruled, err = skill.Invoke[opportunity.Referred](ctx, a.Gate, who, "decide_suggestion", opportunity.Ruling{ID: r.ID, Approve: approve})
		r = ruled.Referral
	}
	return ok(opportunityDecision{Opportunity: referralOnWire(who, r), Message: r.Headline() + "."}, err)
}
