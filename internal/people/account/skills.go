package account

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// Skills returns the steps of onboarding.
func (s *Service) Skills() []*skill.Skill {
	type (
		firstIntent struct {
			IntentID string `json:"intentId,omitempty" maxLength:"100" doc:"Returned as it is"`
		}
		completion struct {
			CompletedAt *time.Time `json:"completedAt"`
			firstIntent
		}
	)
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "complete_onboarding", Description: "Record that you are set up.", Needs: access.Human, Autonomy: access.ManualOnly,
		}, func(ctx context.Context, who access.Actor, in firstIntent) (completion, error) {
			user, err := s.step(ctx, who, s.CompleteOnboarding)
			return completion{user.Onboarding.CompletedAt, in}, err
		}),
		skill.Define(skill.Definition{
			Name: "confirm_profile", Description: "Record that the profile has been looked over.",
			Needs: access.Holding(access.Identity), Autonomy: access.AutoWithinPolicy, Unlisted: true,
		}, func(ctx context.Context, who access.Actor, _ struct{}) (User, error) {
			return s.step(ctx, who, s.ConfirmProfile)
		}),
	}
}

func (s *Service) step(ctx context.Context, who access.Actor, take func(context.Context, *store.Tx, access.Actor) error) (User, error) {
	if err := s.DB.Write(ctx, func(tx *store.Tx) error { return take(ctx, tx, who) }); err != nil {
		return User{}, err
	}
	return s.Me(ctx, who)
}

// Me returns the account of who's person.
func (s *Service) Me(ctx context.Context, who access.Actor) (User, error) {
	return Details(ctx, s.DB.Read(), who.Person)
}
