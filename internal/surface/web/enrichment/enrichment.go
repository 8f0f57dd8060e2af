// Package enrichment holds the pages that fill a profile from a CV, a link or an answer,
// that say what is shared where, and that find intents in a document.
package enrichment

import (
	"errors"
	"slices"
	"strconv"

	"parley/internal/core/skill"
	"parley/internal/discovery/question"
	"parley/internal/people/profile"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const addPath, sharingPath, importPath = "/settings/add", "/settings/sharing", "/intents/import"

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET "+addPath, s.As("get_enrichment_run"), showAdd)
	s.Handle("POST "+addPath+"/file", s.As("draft_profile_from_file"), draftFromFile)
	s.Handle("POST "+addPath+"/link", s.As("research_profile"), func(v *site.Visit) error {
		return draft(v, "research_profile", map[string]any{"websites": []string{v.Text("url")}})
	})
	s.Handle("POST "+addPath+"/words", s.As("preview_user_context"), func(v *site.Visit) error {
		return draft(v, "preview_user_context", map[string]any{"bioOrDescription": v.Text("text")})
	})
	s.Handle("POST "+addPath+"/question", s.As("ask_profile_question"), func(v *site.Visit) error {
		asked, err := s.Enrichment.Ask(v, v.Who)
		if asked.Question != nil {
			return v.Back("", err)
		}
		return v.Back("Your agent has nothing more to ask.", err)
	})
	s.Handle("POST "+addPath+"/consent", s.As("record_onboarding_privacy_consent"), func(v *site.Visit) error {
		_, err := s.Profiles.RecordConsent(v, v.Who, profile.Consent{Lookup: new(v.On("allow")), Source: "settings"})
		return v.Back("Saved.", err)
	})
	s.Handle("GET "+addPath+"/{id}", s.As("get_enrichment_run"), showDraft)
	s.Handle("POST "+addPath+"/{id}/approve", s.As("approve_profile_draft"), approve)
	s.Handle("POST "+addPath+"/{id}/discard", s.As("cancel_enrichment_run"), func(v *site.Visit) error {
		if _, err := s.Profiles.CancelRun(v, v.Who, v.Path("id")); err != nil {
			return err
		}
		return v.Go(addPath, "Discarded. Nothing was saved.")
	})
	mountSharing(s)
	mountImport(s)
}

func showAdd(v *site.Visit) error {
	runs, runsErr := v.Site.Profiles.Runs(v, v.Who)
	questions, questionsErr := v.Site.Questions.List(v, v.Who, question.Pending)
	consent, consentErr := v.Site.Profiles.Consent(v, v.Who)
	if err := errors.Join(runsErr, questionsErr, consentErr); err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r profile.Run) bool { return r.Approved || r.Status == profile.Cancelled })
	slices.Reverse(runs)
	questions = slices.DeleteFunc(questions, func(q question.Question) bool { return q.Kind != question.Profile })
	return v.Show("Add to your profile", addPage(runs, questions, consent.Consent, v.Site.Profiles.Profiler != nil))
}

func draftPath(run profile.Run) string { return addPath + "/" + run.ID }

func draft(v *site.Visit, tool string, arguments map[string]any) error {
	var run profile.Run
	if err := v.Call(tool, arguments, &run); err != nil {
		return err
	}
	return v.Go(draftPath(run), "")
}

// withFile runs a skill on a form's file.
func withFile[Out any](v *site.Visit, tool string) (out Out, err error) {
	name, content, err := v.File("file")
	if err != nil {
		return out, err
	}
	return skill.Invoke[Out](v, v.Site.Gate, v.Who, tool, profile.File{Name: name, Content: content})
}

func draftFromFile(v *site.Visit) error {
	run, err := withFile[profile.Run](v, "draft_profile_from_file")
	if err != nil {
		return err
	}
	return v.Go(draftPath(run), "")
}

// showDraft waits at an address of its own, so that the form is never redrawn under someone who edits it.
func showDraft(v *site.Visit) error {
	run, err := v.Site.Profiles.Run(v, v.Who, v.Path("id"))
	switch waiting := v.Query("waiting") != ""; {
	case err != nil:
		return err
	case run.Unfinished() && !waiting:
		return v.Go(draftPath(run)+"?waiting=1", "")
	case !run.Unfinished() && waiting:
		return v.Go(draftPath(run), "")
	}
	return v.Show("Your draft", draftPage(run, v.Me))
}

// What a person does with an item.
const share, private, drop = "share", "private", "drop"

func approve(v *site.Visit) error {
	run, err := v.Site.Profiles.Run(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	approval := profile.Approval{RunID: run.ID, Retract: v.All("retract")}
	for field, into := range map[string]*string{"name": &approval.Name, "bio": &approval.Bio, "location": &approval.Location} {
		if v.On("use-" + field) {
			*into = v.Text(field)
		}
	}
	for i := 0; run.Result != nil && i < len(run.Result.Items); i++ {
		item, n := run.Result.Items[i].Item, strconv.Itoa(i)
		item.Text, item.Private = v.Text("text-"+n), v.Text("keep-"+n) == private
		if item.Text != "" && (item.Private || v.Text("keep-"+n) == share) {
			approval.Items = append(approval.Items, item)
		}
	}
	if err := site.Valid(approval); err != nil {
		return err
	}
	saved, err := v.Site.Profiles.Approve(v, v.Who, approval)
	if err != nil {
		return err
	}
	return v.Go(sharingPath, "Saved. "+ui.Count(len(saved.Added), "fact is", "facts are")+" new.")
}
