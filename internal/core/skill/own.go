package skill

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
)

// Done is the output of a skill that has only this to say.
type Done struct {
	Message string `json:"message"`
}

// OwnSkills returns the skills that work the gate itself.
func (g *Gate) OwnSkills(rules *acl.Service) []*Skill {
	type (
		approvalID struct {
			ApprovalID string `json:"approvalId"`
		}
		approvals struct {
			Approvals []Approval `json:"approvals"`
		}
		outcome struct {
			Result any `json:"result"`
		}
		object struct {
			Object acl.Object `json:"object" maxLength:"200" doc:"workspace, or TYPE:ID such as room:ID or skill:create_intent"`
		}
		ruleList struct {
			Rules []acl.Rule `json:"rules"`
		}
		ruleChange struct {
			SubjectID string        `json:"subjectId" minLength:"1" maxLength:"100" doc:"A user's or an agent's id, a room's id for its members, within:PROJECT_ID for all who work there, or * for everyone"`
			Object    acl.Object    `json:"object" maxLength:"200" doc:"workspace, or TYPE:ID such as room:ID or skill:create_intent"`
			Operation acl.Operation `json:"operation" enum:"read,write,delete,use,create,deploy,manage_acl,admin"`
			Effect    string        `json:"effect" enum:"allow,deny,inherit"`
		}
		profileChange struct {
			SubjectID string      `json:"subjectId" minLength:"1" maxLength:"100"`
			Profile   acl.Profile `json:"profile" enum:"superadmin,project_owner,bureau_chief,employee"`
			Object    acl.Object  `json:"object" maxLength:"200"`
		}
	)
	return []*Skill{
		Define(Definition{Name: "list_approvals", Description: "List the calls of your agents that wait for your yes.", Needs: access.Human},
			func(ctx context.Context, who access.Actor, _ struct{}) (approvals, error) {
				waiting, err := g.Approvals(ctx, who, false)
				return approvals{waiting}, err
			}),
		Define(Definition{Name: "approve", Description: "Say yes to an agent's call, which then runs once.", Needs: access.Human, Autonomy: access.ManualOnly},
			func(ctx context.Context, who access.Actor, in approvalID) (outcome, error) {
				result, err := g.Approve(ctx, who, in.ApprovalID)
				return outcome{result}, err
			}),
		Define(Definition{Name: "deny", Description: "Say no to an agent's call.", Needs: access.Human, Autonomy: access.ManualOnly},
			func(ctx context.Context, who access.Actor, in approvalID) (Done, error) {
				return Done{"Denied."}, g.Deny(ctx, who, in.ApprovalID)
			}),
		Define(Definition{Name: "list_access_rules", Description: "List the access rules on an object that you could change.", Needs: access.SignedIn},
			func(ctx context.Context, who access.Actor, in object) (ruleList, error) {
				found, err := rules.Rules(ctx, g.DB.Read(), who, in.Object)
				return ruleList{found}, err
			}),
		Define(Definition{
			Name: "set_access_rule", Needs: access.SignedIn, Autonomy: access.ManualOnly, Audit: AuditFull,
			Description: "Allow or deny an operation on an object, for one of your agents or where you hold manage_acl.",
		}, func(ctx context.Context, who access.Actor, in ruleChange) (Done, error) {
			change := rules.Set
			if in.Effect == "inherit" {
				change = rules.Remove
			}
			rule := acl.Rule{Subject: in.SubjectID, Object: in.Object, Operation: in.Operation, Allow: in.Effect == "allow"}
			return Done{"The rule is set."}, g.DB.Write(ctx, func(tx *store.Tx) error { return change(ctx, tx, who, rule) })
		}),
		Define(Definition{
			Name: "assign_access_profile", Needs: access.SignedIn, Autonomy: access.ManualOnly, Audit: AuditFull,
			Description: "Give someone a profile on an object. superadmin on workspace makes an admin, and employee undoes it.",
		}, func(ctx context.Context, who access.Actor, in profileChange) (Done, error) {
			return Done{"The profile is assigned."}, g.DB.Write(ctx, func(tx *store.Tx) error {
				return rules.Assign(ctx, tx, who, in.SubjectID, in.Profile, in.Object)
			})
		}),
	}
}
