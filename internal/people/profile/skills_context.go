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
			Saying("Draft your profile, without saving it"), s.previewWords),
		skill.Define(writes(access.Identity, "confirm_user_context", "Save a profile that the person has approved.").Saying("Save your profile"), s.confirm),
		skill.Define(writes(access.Identity, "create_user_context", "Draft a profile from the person's own words, and with confirm save it.").
			Saying("Draft your profile, and save it if confirmed here"), s.create),
		skill.Define(writes(access.Identity, "update_user_context",
			"Add facts, deny old ones, set the name, location or bio, or change links.").
			Saying("Change your profile"),
			func(ctx context.Context, who access.Actor, in Revision) (confirmed, error) {
				saved, err := s.Revise(ctx, who, in)
				return confirmed{saved, false, saved.message() + linkNote(len(in.Socials))}, err
			}),
		skill.Define(reads(access.Identity, "get_enrichment_run", "Read a draft of the profile, or see whether it is ready."),
			func(ctx context.Context, who access.Actor, in runID) (Run, error) { return s.Run(ctx, who, in.ID) }),
		skill.Define(writes(access.Identity, "cancel_enrichment_run", "Discard a draft of the profile, or stop its making."),
			func(ctx context.Context, who access.Actor, in runID) (Run, error) {
				return s.CancelRun(ctx, who, in.ID)
			}),
	}
}

// NameRun says all that confirming a run would save, since its words may be a page's or a model's. It is a skill.Namer.
func (s *Service) NameRun(ctx context.Context, owner access.Actor, id string) (string, error) {
	run, err := s.Run(ctx, owner, id)
	if err != nil || run.Result == nil {
		return "[" + run.Status + "]", err
	}
	p := run.Result
	opening := skill.Quote(p.Profile.Name + ": " + p.Profile.Bio)
	parts := []string{opening}
	list := func(label string, texts ...string) {
		var quoted []string
		for _, text := range texts {
			if text != "" {
				quoted = append(quoted, skill.Quote(text))
			}
		}
		if len(quoted) > 0 {
			parts = append(parts, label+": "+strings.Join(quoted, ", "))
		}
	}
	var links, retracts []string
	for _, social := range p.Draft.Socials {
		links = append(links, social.Value)
	}
	for _, denied := range p.Retracts {
		retracts = append(retracts, denied.Text)
	}
	list("place", p.Profile.Location)
	list("facts", slices.DeleteFunc(p.Premises, func(text string) bool { return strings.Contains(opening, text) })...)
	list("links", links...)
	list("taken back", retracts...)
	return strings.Join(parts, "; "), nil
}

func linkNote(links int) string {
	if links == 0 {
		return ""
	}
	return " Links are kept as socials. They were not read: research_profile does that."
}

func (s Saved) message() string {
	if s.already {
		return "That draft was saved already, so nothing has changed. create_premise adds a fact."
	}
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

func previewOf(run Run, note string) previewed {
	message := "Nothing is saved yet. Show this, then call confirm_user_context, or approve_profile_draft for a part of it. " + whoSees
	if run.Unfinished() {
		message = "The draft is being made. Call get_enrichment_run in a few seconds, and show the person its result."
	}
	return previewed{run.Result, true, run.ID, run.Status, message + note}
}

// previewWords reads the links too, if the person has said that it may.
func (s *Service) previewWords(ctx context.Context, who access.Actor, in Material) (previewed, error) {
	if in.empty() {
		return previewed{}, errNoMaterial
	}
	consent, err := s.Consent(ctx, who)
	if err != nil {
		return previewed{}, err
	}
	if links := pagesAmong(in.socials()); len(links) > 0 && consent.AllowsLookup() {
		run, err := s.draftLater(ctx, who, strings.Join(links, ", "), request{Material: in, Links: links})
		return previewOf(run, ""), err
	}
	run, err := s.Preview(ctx, who, in)
	return previewOf(run, linkNote(len(in.socials()))), err
}

func (s *Service) confirm(ctx context.Context, who access.Actor, in confirmation) (confirmed, error) {
	switch {
	case in.Draft != nil:
		in.Draft.Identity.Name, in.Draft.Identity.Location = cmp.Or(in.Name, in.Draft.Identity.Name), cmp.Or(in.Location, in.Draft.Identity.Location)
		saved, err := s.Confirm(ctx, who, *in.Draft)
		return confirmed{saved, true, saved.message()}, err
	case in.RunID != "":
		saved, err := s.approveWhole(ctx, who, in.RunID, in.Words)
		return confirmed{saved, true, saved.message()}, err
	}
	return s.saveWords(ctx, who, Material{Words: in.Words})
}

// saveWords drafts and confirms in one step. It reads no link and takes no words from a model, since nobody has seen what those would give.
func (s *Service) saveWords(ctx context.Context, who access.Actor, material Material) (confirmed, error) {
	if material.empty() {
		return confirmed{}, errNoMaterial
	}
	p, err := s.preview(ctx, who, request{Material: material}, ownWords, briefly)
	if err != nil {
		return confirmed{}, err
	}
	saved, err := s.save(ctx, who, p.reading(), p.Draft.Socials)
	return confirmed{saved, true, saved.message() + linkNote(len(p.Draft.Socials))}, err
}

func (s *Service) create(ctx context.Context, who access.Actor, in creation) (any, error) {
	if in.empty() {
		own, err := s.read(ctx, s.DB.Read(), who)
		if summary := own.summary(); err != nil || summary.exists() {
			return map[string]any{"alreadyExists": true, "profile": summary}, err
		}
	}
	if in.Confirm {
		return s.saveWords(ctx, who, in.Material)
	}
	return s.previewWords(ctx, who, in.Material)
}

func (s *Service) readContexts(ctx context.Context, who access.Actor, in contextQuery) (map[string]any, error) {
	if in.UserID == "" && in.NetworkID+in.Query != "" {
		return s.listContexts(ctx, who, in)
	}
	if in.NetworkID != "" && in.UserID != who.Person && who.Network == "" {
		who.Network = in.NetworkID
	}
	r, err := s.shown(ctx, who, cmp.Or(in.UserID, who.Person))
	if err != nil {
		return nil, err
	}
	written, err := readWritten(ctx, s.DB.Read(), r.ID)
	summary := r.summary()
	found := map[string]any{
		"userId": r.ID, "hasProfile": summary.exists(), "name": r.Name, "bio": r.Bio, "location": r.Location, "avatar": r.Avatar,
		"context": written.context(r.ID, r.holding()).Text, "premises": r.holding(), "skills": summary.Skills, "interests": summary.Interests, "socials": r.Socials,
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
