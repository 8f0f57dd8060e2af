package declared

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// Skills returns those by which skills are declared, found and called.
func (s *Service) Skills() []*skill.Skill {
	type (
		place struct {
			RoomID string `json:"roomId,omitempty" maxLength:"100" doc:"With none, the whole workspace"`
		}
		source struct {
			RoomID string `json:"roomId,omitempty" maxLength:"100" doc:"With none, the whole workspace"`
			YAML   string `json:"yaml" doc:"Documents of the form skill: {name, description, agent_role, agent_specialization, input_schema, output_schema, autonomy, allowed_after, audit_level}"`
		}
		removal struct {
			RoomID string `json:"roomId,omitempty" maxLength:"100" doc:"Where it was declared"`
			Skill  string `json:"skill" maxLength:"64"`
		}
		skillList struct {
			Skills []Skill `json:"skills"`
		}
	)
	human := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Human, Autonomy: access.ManualOnly}
	}
	return []*skill.Skill{
		skill.Define(human("declare_skills", "Declare skills in YAML, or replace them, for a room that you are in charge of."),
			func(ctx context.Context, who access.Actor, in source) (skillList, error) {
				made, err := s.Declare(ctx, who, in.RoomID, in.YAML)
				return skillList{made}, err
			}),
		skill.Define(human("remove_declared_skill", "Remove a declared skill."),
			func(ctx context.Context, who access.Actor, in removal) (skill.Done, error) {
				return skill.Done{Message: "Removed."}, s.DB.Write(ctx, func(tx *store.Tx) error { return s.Remove(ctx, tx, who, in.RoomID, in.Skill) })
			}),
		skill.Define(skill.Definition{Name: "list_declared_skills", Description: "List the skills that people have declared for a room, with their schemas.", Needs: access.Ruled},
			func(ctx context.Context, who access.Actor, in place) (skillList, error) {
				found, err := InForce(ctx, s.DB.Read(), who, in.RoomID)
				return skillList{found}, err
			}),
		skill.DefineWithTerms(skill.Definition{
			Name: CallSkill, Description: "Call a declared skill, as a bus message whose result read_bus_message waits for.",
			Needs: access.Ruled, Autonomy: access.AutoWithinPolicy,
		}.Saying("Call the skill {skill}"), s.termsOf, s.call),
	}
}
