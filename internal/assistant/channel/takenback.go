package channel

import (
	"context"

	"parley/internal/assistant/channel/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
)

// OnTakenBack ends the links that an account's earlier holder made, each of which speaks as its person, and their code for another.
func (s *Service) OnTakenBack(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := query.New(tx).DeleteCode(ctx, event.Subject); err != nil {
		return err
	}
	links, err := query.New(tx).ListLinks(ctx, event.Subject)
	for _, link := range links {
		if err == nil {
			err = s.unlink(ctx, tx, access.Person(event.Subject), link.ID)
		}
	}
	return err
}
