package intent

import (
	"context"
	"errors"
	"slices"

	"parley/internal/core/access"
	"parley/internal/people/network"
)

// ShownBy returns the intents on a person's profile: those that they show in a
// network of who's. It reads that person's alone, however large the networks are.
func (s *Service) ShownBy(ctx context.Context, who access.Actor, userID string) (shown []View, err error) {
	networks, networksErr := network.Of(ctx, s.DB.Read(), who.Person)
	views, viewsErr := own(ctx, s.DB.Read(), access.Person(userID))
	shared := func(id string) bool { return who.Reaches(id) && slices.Contains(networks, id) }
	for _, v := range views {
		if v.Status == StatusActive && !v.Incognito && v.Side != Limit && slices.ContainsFunc(v.Networks, shared) {
			v.Networks, v.Room = nil, 0
			shown = append(shown, v)
		}
	}
	return shown, errors.Join(networksErr, viewsErr)
}
