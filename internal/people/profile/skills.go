package profile

import (
	"cmp"
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

// Skills returns the premise and user-context tools.
func (s *Service) Skills() []*skill.Skill {
	return slices.Concat(s.premiseSkills(), s.sharingSkills(), s.contextSkills(), s.draftSkills())
}

// whoSees goes with every reply that saves or drafts a premise.
const whoSees = "In the networks where a premise is shared, fellow members can read it and an introduction may quote it."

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
		skill.Define(reads(access.Premises, "read_premises", "List your premises, the facts that matching draws on, or those that a fellow member shares with you."),
			func(ctx context.Context, who access.Actor, in premiseQuery) (premiseList, error) {
				if cmp.Or(in.UserID, who.Person) != who.Person {
					theirs, err := s.shown(ctx, who, in.UserID)
					return premiseList{theirs.premises, len(theirs.premises)}, err
				}
				premises, err := s.Premises(ctx, who, in.All)
				return premiseList{premises, len(premises)}, err
			}),
		skill.Define(writes(access.Premises, "create_premise", "State one fact about yourself, which fellow members can read unless it is private. For something that you want, use create_intent."),
			func(ctx context.Context, who access.Actor, in NewPremise) (stated, error) {
				p, added, err := s.CreatePremise(ctx, who, in)
				if !added {
					return stated{p, "This premise says that already, so nothing was added. update_premise changes it."}, err
				}
				return stated{p, "The premise is saved. " + whoSees}, err
			}),
		skill.Define(writes(access.Premises, "update_premise", "Change a premise's text or dates, or make it private.").Saying("Change the premise {premiseId}"),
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

func (s *Service) sharingSkills() []*skill.Skill {
	return []*skill.Skill{
		skill.Define(reads(access.Premises, "read_premise_sharing", "See which of your premises are shared in which network, and the context that others' agents get there."),
			func(ctx context.Context, who access.Actor, _ struct{}) (Sharing, error) { return s.Sharing(ctx, who) }),
		skill.Define(writes(access.Premises, "set_premise_sharing", "Share one of your premises in a network, or keep it back there.").
			Saying("Change whether {premiseId} is shared in the network {networkId}"), s.SetShared),
	}
}

func (s *Service) draftSkills() []*skill.Skill {
	enrich := writes(access.Identity, "enrich_profile", "Draft a profile from the links that are on it, and wait for the draft.")
	fromFile := writes(access.Identity, "draft_profile_from_file", "Draft a profile from a CV, to show the person before it is saved.")
	approve := writes(access.Identity, "approve_profile_draft", "Save the items of a profile's draft that the person keeps, with their corrections. The rest is erased.")
	enrich.Unlisted = true
	approve.Phrase = func(arguments map[string]any) string {
		delete(arguments, "profileRunId") // its name lists what is dropped too
		return "Save this to your profile"
	}
	return []*skill.Skill{
		skill.Define(enrich, func(ctx context.Context, who access.Actor, _ struct{}) (Run, error) { return s.Enrich(ctx, who) }),
		skill.Define(fromFile.Saying("Draft your profile from {fileName}, without saving it"), s.DraftFromFile),
		skill.Define(writes(access.Identity, "research_profile",
			"Draft a profile from the person's own web pages: the links given, or else those on their profile. get_enrichment_run has the draft.").
			Saying("Read your pages and draft your profile, without saving it"),
			func(ctx context.Context, who access.Actor, in Material) (previewed, error) {
				run, err := s.Research(ctx, who, in)
				return previewOf(run, ""), err
			}),
		skill.Define(approve, func(ctx context.Context, who access.Actor, in Approval) (confirmed, error) {
			saved, err := s.Approve(ctx, who, in)
			return confirmed{saved, true, saved.message()}, err
		}),
		skill.Define(writes(access.Identity, "record_onboarding_privacy_consent", "Record whether the person allows their public pages to be read for their profile.").
			Saying("Record your privacy choices"),
			func(ctx context.Context, who access.Actor, in Consent) (map[string]Consented, error) {
				consent, err := s.RecordConsent(ctx, who, in)
				return map[string]Consented{"privacy": consent}, err
			}),
	}
}
