package dashboard

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

// Skills returns the dashboard's totals as a tool, which no agent may use.
func (s *Service) Skills() []*skill.Skill {
	type (
		which struct {
			Network string `json:"networkId" minLength:"1" maxLength:"100"`
		}
		totals struct {
			Members       int       `json:"members"`
			Intents       int       `json:"intents"`
			Introductions int       `json:"introductions"`
			Accepted      int       `json:"accepted"`
			Met           int       `json:"met" doc:"Pairs of whom at least one says that they met"`
			CountedAt     time.Time `json:"countedAt"`
			Stale         bool      `json:"stale" doc:"Newer figures are being counted"`
		}
	)
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "read_network_figures", Needs: access.Human,
			Description: "Read the dashboard's totals for a network that you own. Incognito intents and their introductions are left out.",
		}, func(ctx context.Context, who access.Actor, in which) (totals, error) {
			d, err := s.Of(ctx, who, in.Network)
			if err != nil {
				return totals{}, err
			}
			return totals{d.Members, d.Intents, len(d.Introduced), len(d.Accepted), d.Met, d.CountedAt, d.Stale}, nil
		}),
	}
}
