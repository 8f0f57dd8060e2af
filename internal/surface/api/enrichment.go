package api

import (
	"cmp"
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/enrichment"
	"parley/internal/people/account"
	"parley/internal/people/profile"
)

func (a *API) enrichmentRoutes() {
	route(a, "POST /api/enrichment/enrich", "Draft your profile from the links on it. Nothing is saved", a.as("enrich_profile"), a.enrich)
	route(a, "POST /api/enrichment/files", "Draft your profile from a CV", a.as("draft_profile_from_file"),
		withFile[profile.Run](a, "draft_profile_from_file"), takesFile("file"))
	a.expose("POST /api/enrichment/links", "research_profile")
	a.expose("GET /api/enrichment/runs/{profileRunId}", "get_enrichment_run")
	a.expose("DELETE /api/enrichment/runs/{profileRunId}", "cancel_enrichment_run")
	a.expose("POST /api/enrichment/runs/{profileRunId}/approve", "approve_profile_draft")
	a.expose("PUT /api/enrichment/consent", "record_onboarding_privacy_consent")
	a.expose("POST /api/enrichment/question", "ask_profile_question")
	a.expose("GET /api/premises/sharing", "read_premise_sharing")
	a.expose("PUT /api/premises/{premiseId}/networks/{networkId}", "set_premise_sharing")
	route(a, "POST /api/intents/from-file", "Propose the intents that a file states", a.as("propose_intents_from_file"),
		withFile[enrichment.Proposed](a, "propose_intents_from_file"), takesFile("file"))
	a.expose("POST /api/intents/from-link", "propose_intents_from_link")
}

// withFile runs a skill on the file of a form.
func withFile[Out any](a *API, name string) func(context.Context, access.Actor, *struct{}) (*reply[Out], error) {
	return func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[Out], error) {
		form, err := a.uploaded(ctx, "file")
		if err != nil {
			return nil, err
		}
		return ok(skill.Invoke[Out](ctx, a.Gate, who, name, profile.File{Name: cmp.Or(form.name, "file"), Content: form.content}))
	}
}

type (
	enrichedProfile struct {
		Name     string           `json:"name"`
		Bio      string           `json:"intro"`
		Location string           `json:"location"`
		Avatar   string           `json:"avatar"`
		Socials  []account.Social `json:"socials"`
	}
	enriched struct {
		Enriched bool            `json:"enriched"`
		Profile  enrichedProfile `json:"profile" doc:"The profile as it is, with what is empty filled from the draft"`
		RunID    string          `json:"profileRunId,omitempty"`
		Message  string          `json:"message"`
	}
)

func (a *API) enrich(ctx context.Context, who access.Actor, _ *struct{}) (*reply[enriched], error) {
	run, err := skill.Invoke[profile.Run](ctx, a.Gate, who, "enrich_profile", struct{}{})
	if err != nil {
		return nil, err
	}
	own, err := a.Profiles.Card(ctx, who, who.Person)
	out := enriched{
		Profile: enrichedProfile{own.Name, own.Bio, own.Location, own.Avatar, own.Socials},
		Message: cmp.Or(run.Error, "The profile has no link that may be read."),
	}
	if strings.HasPrefix(own.Avatar, "/") {
		out.Profile.Avatar = a.Origin + own.Avatar
	}
	if run.Result != nil {
		out.Enriched, out.RunID, out.Message = true, run.ID, "This is a draft. Nothing is saved yet."
		out.Profile.Bio, out.Profile.Location = cmp.Or(own.Bio, run.Result.Profile.Bio), cmp.Or(own.Location, run.Result.Profile.Location)
	}
	return ok(out, err)
}
