package profile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/people/network"
)

// Skills returns the premise and user-context tools.
func (s *Service) Skills() []*skill.Skill { return append(s.premiseSkills(), s.contextSkills()...) }

// whoSees goes with every reply that saves or drafts a premise.
const whoSees = "Active premises show on the profile to fellow members, and an introduction may quote them."

func reads(action access.Actions, name, description string) skill.Definition {
	return skill.Definition{Name: name, Description: description, Needs: access.Holding(action)}
}

func writes(action access.Actions, name, description string) skill.Definition {
	definition := reads(action, name, description)
	definition.Autonomy = access.AutoWithinPolicy
	return definition
}

func (s *Service) premiseSkills() []*skill.Skill {
	type (
		premiseQuery struct {
			UserID string `json:"userId,omitempty" maxLength:"100" doc:"Someone who shares a network with you. Leave it out for your own."`
			All    bool   `json:"includeRetracted,omitempty" doc:"Also those of your own that are retracted or expired"`
		}
		premiseList struct {
			Premises []Premise `json:"premises"`
			Count    int       `json:"count"`
		}
		premiseID struct {
			ID string `json:"premiseId" maxLength:"100"`
		}
		stated struct {
			Premise
			Message string `json:"message"`
		}
	)
	return []*skill.Skill{
		skill.Define(reads(access.Premises, "read_premises", "List your premises, the facts that matching draws on, or the active ones of a fellow member."),
			func(ctx context.Context, who access.Actor, in premiseQuery) (premiseList, error) {
				if cmp.Or(in.UserID, who.Person) != who.Person {
					theirs, err := s.shown(ctx, who, in.UserID)
					return premiseList{theirs.premises, len(theirs.premises)}, err
				}
				premises, err := s.Premises(ctx, who, in.All)
				return premiseList{premises, len(premises)}, err
			}),
		skill.Define(writes(access.Premises, "create_premise", "State one fact about yourself, which fellow members can read. For something that you want, use create_intent."),
			func(ctx context.Context, who access.Actor, in NewPremise) (stated, error) {
				p, added, err := s.CreatePremise(ctx, who, in)
				if !added {
					return stated{p, "This premise says that already, so nothing was added. update_premise changes it."}, err
				}
				return stated{p, "The premise is saved. " + whoSees}, err
			}),
		skill.Define(writes(access.Premises, "update_premise", "Change a premise's text or dates.").Saying("Change the premise {premiseId}"),
			func(ctx context.Context, who access.Actor, in PremiseEdit) (stated, error) {
				p, err := s.UpdatePremise(ctx, who, in)
				return stated{p, "The premise is saved. " + whoSees}, err
			}),
		skill.Define(writes(access.Premises, "retract_premise", "Take back a premise that is no longer true.").
			Saying("Take back the premise {premiseId}"),
			func(ctx context.Context, who access.Actor, in premiseID) (stated, error) {
				p, err := s.RetractPremise(ctx, who, in.ID)
				return stated{p, "The premise is retracted."}, err
			}),
	}
}

type (
	contextQuery struct {
		UserID    string `json:"userId,omitempty" maxLength:"100"`
		NetworkID string `json:"networkId,omitempty" maxLength:"100"`
		Query     string `json:"query,omitempty" maxLength:"200" doc:"Part of a name"`
	}
	confirmation struct {
		Draft *Draft `json:"draft,omitempty" doc:"From preview_user_context, with any corrections"`
		RunID string `json:"profileRunId,omitempty" maxLength:"100" doc:"In place of draft, to save a preview as it is"`
		Words
	}
	creation struct {
		Material
		Confirm bool `json:"confirm,omitempty" doc:"Save it. Otherwise it is only previewed."`
	}
	runID struct {
		ID string `json:"profileRunId" maxLength:"100"`
	}
	previewed struct {
		*Preview
		IsPreview bool   `json:"preview"`
		RunID     string `json:"profileRunId"`
		Status    string `json:"status"`
		Message   string `json:"message"`
	}
	confirmed struct {
		Saved
		Created bool   `json:"created"`
		Message string `json:"message"`
	}
)

func (s *Service) contextSkills() []*skill.Skill {
	edit := writes(access.Identity, "update_profile", "Change the fields of your profile.")
	edit.Unlisted = true
	return []*skill.Skill{
		skill.Define(edit, s.Edit),
		skill.Define(reads(access.Identity, "read_user_contexts",
			"Read your profile, or with userId that of someone who shares a network with you. With networkId or query, list such people."), s.readContexts),
		skill.Define(writes(access.Identity, "preview_user_context", "Draft a profile from the person's own words, to show them before it is saved.").
			Saying("Draft your profile, without saving it"), s.preview),
		skill.Define(writes(access.Identity, "confirm_user_context", "Save a profile that the person has approved.").Saying("Save your profile"), s.confirm),
		skill.Define(writes(access.Identity, "create_user_context", "Draft a profile from the person's own words, and with confirm save it.").
			Saying("Draft your profile, and save it if confirmed here"), s.create),
		skill.Define(writes(access.Identity, "update_user_context",
			"Add facts, deny old ones, set the name, location or bio, or change links. It reads plain statements, with no model.").
			Saying("Change your profile"),
			func(ctx context.Context, who access.Actor, in Revision) (confirmed, error) {
				saved, err := s.Revise(ctx, who, in)
				return confirmed{saved, false, saved.message() + linkNote(len(in.Socials))}, err
			}),
		skill.Define(reads(access.Identity, "get_enrichment_run", "Read a preview again."),
			func(ctx context.Context, who access.Actor, in runID) (Run, error) { return s.Run(ctx, who, in.ID) }),
		skill.Define(writes(access.Identity, "cancel_enrichment_run", "Discard a preview."),
			func(ctx context.Context, who access.Actor, in runID) (Run, error) {
				return s.CancelRun(ctx, who, in.ID)
			}),
	}
}

func linkNote(links int) string {
	if links == 0 {
		return ""
	}
	return " Links are kept as socials. They are not fetched, so nothing in the profile comes from them."
}

func (s Saved) message() string {
	message := fmt.Sprintf("The profile is saved. Premises added: %d. Retracted: %d.", len(s.Added), len(s.Retracted))
	if len(s.Added) > 0 {
		message += " " + whoSees
	}
	if len(s.Wishes) > 0 {
		message += " Wishes are no part of a profile: post them with create_intent."
	}
	return message
}

func (m Material) empty() bool {
	return strings.TrimSpace(m.Name+m.Location+m.Text) == "" && len(m.socials()) == 0
}

var errNoMaterial = fault.New(fault.Invalid, "Give bioOrDescription: who the person is and what they do, in their own words.")

func (s *Service) preview(ctx context.Context, who access.Actor, in Material) (previewed, error) {
	if in.empty() {
		return previewed{}, errNoMaterial
	}
	run, err := s.Preview(ctx, who, in)
	return previewed{run.Result, true, run.ID, run.Status, "Nothing is saved yet. Show this, then call confirm_user_context. " + whoSees + linkNote(len(in.socials()))}, err
}

func (s *Service) confirm(ctx context.Context, who access.Actor, in confirmation) (confirmed, error) {
	if in.Draft == nil && in.RunID == "" {
		return s.save(ctx, who, Material{Words: in.Words})
	}
	if in.Draft == nil {
		run, err := s.Run(ctx, who, in.RunID)
		if err != nil {
			return confirmed{}, err
		}
		if run.Result == nil {
			return confirmed{}, fault.New(fault.Conflict, "That run is cancelled. Preview again.")
		}
		in.Draft = &run.Result.Draft
	}
	in.Draft.Identity.Name, in.Draft.Identity.Location = cmp.Or(in.Name, in.Draft.Identity.Name), cmp.Or(in.Location, in.Draft.Identity.Location)
	saved, err := s.Confirm(ctx, who, *in.Draft)
	return confirmed{saved, true, saved.message() + linkNote(len(in.Draft.Socials))}, err
}

// save drafts and confirms in one step.
func (s *Service) save(ctx context.Context, who access.Actor, material Material) (confirmed, error) {
	if material.empty() {
		return confirmed{}, errNoMaterial
	}
	d, r, err := s.draft(ctx, material)
	if err != nil {
		return confirmed{}, err
	}
	saved, err := s.Confirm(ctx, who, d)
	saved.Wishes = append(saved.Wishes, r.wishes...)
	return confirmed{saved, true, saved.message() + linkNote(len(d.Socials))}, err
}

func (s *Service) create(ctx context.Context, who access.Actor, in creation) (any, error) {
	if in.empty() {
		own, err := s.read(ctx, s.DB.Read(), who.Person)
		if summary := own.summary(); err != nil || summary.exists() {
			return map[string]any{"alreadyExists": true, "profile": summary}, err
		}
	}
	if in.Confirm {
		return s.save(ctx, who, in.Material)
	}
	return s.preview(ctx, who, in.Material)
}

func (s *Service) readContexts(ctx context.Context, who access.Actor, in contextQuery) (map[string]any, error) {
	if in.UserID == "" && in.NetworkID+in.Query != "" {
		return s.listContexts(ctx, who, in)
	}
	r, err := s.shown(ctx, who, cmp.Or(in.UserID, who.Person))
	summary := r.summary()
	found := map[string]any{
		"userId": r.ID, "hasProfile": summary.exists(), "name": r.Name, "bio": r.Bio, "location": r.Location, "avatar": r.Avatar,
		"context": summary.Context, "skills": summary.Skills, "interests": summary.Interests, "socials": r.Socials,
	}
	if r.ID == who.Person {
		found["onboardingComplete"] = r.Onboarding.CompletedAt != nil
	}
	return found, err
}

func (s *Service) listContexts(ctx context.Context, who access.Actor, in contextQuery) (map[string]any, error) {
	const most = 500
	type entry struct {
		UserID string `json:"userId"`
		Name   string `json:"name"`
		Avatar string `json:"avatar"`
	}
	if in.NetworkID != "" {
		if _, err := network.Get(ctx, s.DB.Read(), who, in.NetworkID); err != nil {
			return nil, err
		}
		if own, err := network.Of(ctx, s.DB.Read(), who.Person); err != nil {
			return nil, err
		} else if in.NetworkID != who.Person && !slices.Contains(own, in.NetworkID) {
			return nil, fault.New(fault.Forbidden, "That is for the network's members. Join it first.")
		}
		who.Network = in.NetworkID
	}
	people, err := network.Named(ctx, s.DB.Read(), who, in.Query)
	profiles := make([]entry, min(most, len(people)))
	for i := range profiles {
		profiles[i] = entry{people[i].ID, people[i].Name, people[i].Avatar}
	}
	return map[string]any{"profiles": profiles, "count": len(profiles), "totalCount": len(people)}, err
}
