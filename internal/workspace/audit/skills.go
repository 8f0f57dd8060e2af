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
	}
}
