package account

import (
	"context"
	"fmt"

	"parley/internal/core/access"
)

// AddExport adds a part to everyone's export, while wiring. A part holds no
// hash, no secret, and nothing that its person may not see.
func (s *Service) AddExport(name string, part func(ctx context.Context, who access.Actor) (any, error)) {
	if s.exports[name] != nil {
		panic("the export " + name + " is added twice")
	}
	s.exports[name] = part
}

// Export returns all that Parley holds about a person.
func (s *Service) Export(ctx context.Context, who access.Actor) (map[string]any, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	user, err := Details(ctx, s.DB.Read(), who.Person)
	if err != nil {
		return nil, err
	}
	all := map[string]any{"user": user}
	for name, part := range s.exports {
		if all[name], err = part(ctx, who); err != nil {
			return nil, fmt.Errorf("export %s: %w", name, err)
		}
	}
	return all, nil
}
