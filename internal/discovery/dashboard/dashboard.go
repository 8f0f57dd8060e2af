// Package dashboard is what an organiser may know of a live network. It leaves out
// limits, incognito intents and their introductions, all that people and agents
// said to each other, and every answer short of two yeses.
package dashboard

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/dashboard/internal/query"
	"parley/internal/people/network"
)

const (
	// freshFor is how long figures are given out before they are counted again.
	freshFor     = 15 * time.Second
	countTimeout = time.Minute
	mostNetworks = 256
)

// Service keeps each network's figures in memory, so that a page costs the same at any size.
type Service struct {
	db    *store.DB
	slots *lru.Cache[string, *slot]
}

type slot struct {
	sync.Mutex
	figures  *Figures
	counting bool
}

func New(db *store.DB) *Service {
	slots, _ := lru.New[string, *slot](mostNetworks) // fails only on a size below 1
	return &Service{db, slots}
}

// Dashboard is a network's figures, for one of its owners.
type Dashboard struct {
	*Figures
	Network network.View
	// Stale means that newer figures are being counted.
	Stale bool

	db *store.DB
}

// Of returns the last figures at once, and counts again in the background if they
// are old. It waits for a count only if there is none, or a roster has come in since.
func (s *Service) Of(ctx context.Context, who access.Actor, networkID string) (Dashboard, error) {
	view, err := network.Organised(ctx, s.db.Read(), who, networkID)
	if err != nil {
		return Dashboard{}, err
	}
	stamp, err := query.New(s.db.Read()).UploadStamp(ctx, store.Null(view.ID))
	if err != nil {
		return Dashboard{}, err
	}
	kept, known := s.slots.Get(view.ID)
	if !known {
		kept = &slot{}
		s.slots.Add(view.ID, kept)
	}
	kept.Lock()
	defer kept.Unlock()
	switch {
	case kept.figures == nil || kept.figures.stamp != stamp:
		if kept.figures, err = s.count(ctx, view.ID, stamp); err != nil {
			return Dashboard{}, err
		}
	case !kept.counting && store.Time(s.db.Now()).Sub(kept.figures.CountedAt) > freshFor:
		kept.counting = true
		go s.recount(context.WithoutCancel(ctx), kept, view.ID, kept.figures)
	}
	return Dashboard{kept.figures, view, kept.counting, s.db}, nil
}

func (s *Service) recount(ctx context.Context, kept *slot, networkID string, old *Figures) {
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	figures, _ := s.count(ctx, networkID, old.stamp) // with none, the next caller counts and hears why
	kept.Lock()
	defer kept.Unlock()
	if kept.counting = false; kept.figures == old {
		kept.figures = figures
	}
}
