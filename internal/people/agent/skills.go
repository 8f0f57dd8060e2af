package agent

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// What the skills and the routes return.
type (
	One struct {
		Agent Agent `json:"agent"`
	}
	Many struct {
		Agents []Agent `json:"agents"`
		Count  int     `json:"count"`
	}
	Granted struct {
		Permission Permission `json:"permission"`
	}
)

// Skills returns the registry's tools.
func (s *Service) Skills() []*skill.Skill {
	type (
		target struct {
			AgentID string `json:"agent_id" maxLength:"100"`
		}
		edit struct {
			AgentID string `json:"agent_id" maxLength:"100"`
			Edit
		}
		grant struct {
			AgentID string   `json:"agent_id" maxLength:"100"`
			Actions []string `json:"actions" minItems:"1" maxItems:"12" enum:"manage:identity,manage:premises,manage:intents,manage:networks,manage:opportunities,manage:negotiations"`
			Scope   string   `json:"scope,omitempty" enum:"global,node,network" doc:"network binds the whole agent to the network scope_id"`
			ScopeID string   `json:"scope_id,omitempty" maxLength:"100"`
		}
		revocation struct {
			AgentID      string `json:"agent_id" maxLength:"100"`
			PermissionID string `json:"permission_id" maxLength:"100"`
		}
	)
	return []*skill.Skill{
		skill.Define(skill.Definition{Name: "read_own_agent", Description: "Read your own entry as an agent, with your permissions.", Needs: access.Need{Agent: true, Sandboxed: true}},
			func(ctx context.Context, who access.Actor, _ struct{}) (One, error) {
				found, err := s.Get(ctx, who, who.ID)
				return One{found}, err
			}),
		skill.Define(skill.Definition{Name: "list_agents", Description: "List your agents and the system's.", Needs: access.Human},
			func(ctx context.Context, who access.Actor, _ struct{}) (Many, error) {
				agents, err := s.List(ctx, who)
				return Many{agents, len(agents)}, err
			}),
		ownersSkill(s, "register_agent", "Register an agent of your own.",
			func(ctx context.Context, tx *store.Tx, who access.Actor, in Registration) (One, error) {
				made, err := s.Register(ctx, tx, who, in)
				return One{made}, err
			}),
		ownersSkill(s, "update_agent", "Rename or pause an agent, or set how far it may go alone.",
			func(ctx context.Context, tx *store.Tx, who access.Actor, in edit) (One, error) {
				edited, err := s.Update(ctx, tx, who, in.AgentID, in.Edit)
				return One{edited}, err
			}),
		ownersSkill(s, "delete_agent", "Delete an agent, and end its keys.",
			func(ctx context.Context, tx *store.Tx, who access.Actor, in target) (skill.Done, error) {
				return skill.Done{Message: "The agent is deleted."}, s.Delete(ctx, tx, who, in.AgentID)
			}),
		ownersSkill(s, "grant_agent_permission", "Let an agent manage things for you, everywhere or in one network.",
			func(ctx context.Context, tx *store.Tx, who access.Actor, in grant) (Granted, error) {
				permission, err := s.Grant(ctx, tx, who, in.AgentID, Grant{in.Actions, in.Scope, in.ScopeID})
				return Granted{permission}, err
			}),
		ownersSkill(s, "revoke_agent_permission", "Take a permission from an agent.",
			func(ctx context.Context, tx *store.Tx, who access.Actor, in revocation) (skill.Done, error) {
				return skill.Done{Message: "The permission is revoked."}, s.Revoke(ctx, tx, who, in.AgentID, in.PermissionID)
			}),
	}
}

// ownersSkill is one transaction that only a signed-in person may ask for.
func ownersSkill[In, Out any](s *Service, name, description string, change func(context.Context, *store.Tx, access.Actor, In) (Out, error)) *skill.Skill {
	return skill.Define(skill.Definition{Name: name, Description: description, Needs: access.SignedIn, Autonomy: access.ManualOnly},
		func(ctx context.Context, who access.Actor, in In) (out Out, err error) {
			err = s.db.Write(ctx, func(tx *store.Tx) error {
				out, err = change(ctx, tx, who, in)
				return err
			})
			return out, err
		})
}
