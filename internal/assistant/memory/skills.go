package memory

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

// Skills returns the tools that read and change memory.
func (s *Service) Skills() []*skill.Skill {
	type (
		content struct {
			Text string `json:"text" doc:"One fact or preference, in a sentence that stands alone"`
		}
		target struct {
			MemoryID string `json:"memoryId" maxLength:"100" doc:"From list_memories"`
		}
		edit struct {
			MemoryID string `json:"memoryId" maxLength:"100" doc:"From list_memories"`
			Text     string `json:"text" doc:"What it should say instead"`
		}
		search struct {
			Query string `json:"query,omitempty" maxLength:"4000" doc:"Keep only what these words may mean, the best first"`
		}
		saved struct {
			Entry
			Added bool `json:"added"`
		}
	)
	changing := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: keepers, Autonomy: access.AutoWithinPolicy}
	}
	return []*skill.Skill{
		skill.Define(changing("save_memory", "Remember a lasting fact or preference about the person. It is private: matching never uses it.").Saying("Remember {text}"),
			func(ctx context.Context, who access.Actor, in content) (saved, error) {
				entry, added, err := s.Save(ctx, who, in.Text)
				return saved{entry, added}, err
			}),
		skill.Define(changing("update_memory", "Correct something remembered.").Saying("Change the memory {memoryId} to {text}"),
			func(ctx context.Context, who access.Actor, in edit) (Entry, error) {
				return s.Edit(ctx, who, in.MemoryID, in.Text)
			}),
		skill.Define(changing("remove_memory", "Forget something remembered.").Saying("Forget {memoryId}"),
			func(ctx context.Context, who access.Actor, in target) (Entry, error) {
				return s.Remove(ctx, who, in.MemoryID)
			}),
		skill.Define(skill.Definition{Name: "list_memories", Description: "List or search what is remembered about the person.", Needs: keepers},
			func(ctx context.Context, who access.Actor, in search) (Found, error) {
				if oneLine(in.Query) != "" {
					return s.Find(ctx, who, in.Query)
				}
				entries, err := s.List(ctx, who)
				return Found{Entries: entries}, err
			}),
	}
}

// Name returns an entry's text, for a request for approval.
func (s *Service) Name(ctx context.Context, owner access.Actor, prefix string) (string, error) {
	rows, err := read(ctx, s.DB.Read(), owner)
	if err != nil {
		return "", err
	}
	found, err := byPrefix(rows, prefix)
	return skill.Quote(found.Text), err
}
