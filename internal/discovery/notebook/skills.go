package notebook

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

// The names of the skills.
const (
	ListSkill   = "list_negotiator_notes"
	AddSkill    = "add_negotiator_note"
	EditSkill   = "update_negotiator_note"
	RemoveSkill = "remove_negotiator_note"
)

// Skills returns the tools that read and change a notebook.
func (s *Service) Skills() []*skill.Skill {
	type (
		listing struct {
			Notes []Entry `json:"notes"`
		}
		addition struct {
			Kind   Kind   `json:"kind" enum:"disclosure_rule,threshold,playbook,counterparty_dossier" doc:"What must stay private, a limit, a tactic, or a note on one person"`
			Text   string `json:"text" doc:"In the person's own words"`
			UserID string `json:"userId,omitempty" maxLength:"100" doc:"Whom a dossier is about"`
		}
		target struct {
			NoteID string `json:"noteId" minLength:"1" maxLength:"100"`
		}
		edit struct {
			NoteID string `json:"noteId" minLength:"1" maxLength:"100"`
			Text   string `json:"text"`
		}
	)
	// What a chat has read on the web must not lift a rule, so a change to one waits for its person.
	loosening := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: owners, Autonomy: access.ApproveBeforeExecution}
	}
	return []*skill.Skill{
		skill.Define(skill.Definition{Name: ListSkill, Description: "List the rules, limits and lessons that the person's negotiator remembers.", Needs: owners},
			func(ctx context.Context, who access.Actor, _ struct{}) (listing, error) {
				entries, err := s.List(ctx, who)
				return listing{entries}, err
			}),
		skill.Define(skill.Definition{
			Name: AddSkill, Description: "Give the person's negotiator a rule, a limit or a tactic to keep to. Nobody else reads it.", Needs: owners, Autonomy: access.AutoWithinPolicy,
		}.Saying("Have your negotiator remember {text}"), func(ctx context.Context, who access.Actor, in addition) (Entry, error) {
			return s.Dictate(ctx, who, in.Kind, in.Text, in.UserID)
		}),
		skill.Define(loosening(EditSkill, "Correct a note of the negotiator's.").Saying("Change your negotiator’s note {noteId} to {text}"),
			func(ctx context.Context, who access.Actor, in edit) (Entry, error) {
				return s.Edit(ctx, who, in.NoteID, in.Text)
			}),
		skill.Define(loosening(RemoveSkill, "Delete a note of the negotiator's.").Saying("Have your negotiator forget {noteId}"),
			func(ctx context.Context, who access.Actor, in target) (Entry, error) {
				return s.Remove(ctx, who, in.NoteID)
			}),
	}
}

// Name returns an entry's text, for a request for approval.
func (s *Service) Name(ctx context.Context, owner access.Actor, prefix string) (string, error) {
	found, err := s.Get(ctx, owner, prefix)
	return skill.Quote(found.Text), err
}
