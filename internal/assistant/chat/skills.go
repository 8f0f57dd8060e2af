package chat

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

// Skills returns the tools with which a person reads their own threads.
func (s *Service) Skills() []*skill.Skill {
	type (
		limit struct {
			Limit int `json:"limit,omitempty" minimum:"1" maximum:"100"`
		}
		list struct {
			Threads []Thread `json:"conversations"`
		}
		target struct {
			ID    string `json:"sessionId" minLength:"1" maxLength:"100"`
			Limit int    `json:"messageLimit,omitempty" minimum:"1" maximum:"500" doc:"Only the last so many entries"`
		}
	)
	return []*skill.Skill{
		skill.Define(skill.Definition{Name: "list_conversations", Description: "List your chats with your agent, the latest first.", Needs: access.Human},
			func(ctx context.Context, who access.Actor, in limit) (list, error) {
				threads, err := s.List(ctx, who)
				if in.Limit > 0 {
					threads = threads[:min(in.Limit, len(threads))]
				}
				return list{threads}, err
			}),
		skill.Define(skill.Definition{Name: "get_conversation", Description: "Read one of your chats with your agent.", Needs: access.Human},
			func(ctx context.Context, who access.Actor, in target) (Transcript, error) {
				read, err := s.Read(ctx, who, in.ID)
				if in.Limit > 0 {
					read.Entries = read.Entries[max(0, len(read.Entries)-in.Limit):]
				}
				return read, err
			}),
	}
}
