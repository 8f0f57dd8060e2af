package audit

import (
	"parley/internal/core/access"
	"parley/internal/core/skill"
)

// Skills returns those that read the trail and explain access.
func (s *Service) Skills() []*skill.Skill {
	reading := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Ruled}
	}
	return []*skill.Skill{
		skill.Define(reading("read_chain", "Read the audit trail of a chainId: its events, oldest first."), s.Chain),
		skill.Define(reading("trace_section", "Trace a document's section back through each edit, approval and agent to the request and the introduction."), s.Trace),
		skill.Define(reading("explain_access", "Say why a person or an agent can, or cannot, reach a project, room, bureau or document."), s.Explain),
		skill.Define(reading("who_can_access", "List who can read a project, room, bureau or document, with the reasons and the access rules."), s.WhoCan),
	}
}
