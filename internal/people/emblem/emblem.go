// Package emblem keeps the pictures that people upload for networks.
package emblem

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/picture"
	"parley/internal/people/emblem/internal/query"
)

// Prefix starts the path at which each is served.
const Prefix = "/api/storage/index-images/"

// A picture that is in use is looked at again after each interval.
const interval = 24 * time.Hour

// Service stores and serves them.
type Service struct {
	DB    *store.DB
	Files picture.Files
}

func (s *Service) shelf() picture.Shelf {
	return picture.Shelf{Files: s.Files, Prefix: Prefix, Folder: "emblems"}
}

// Store keeps a picture under an unguessable path.
func (s *Service) Store(ctx context.Context, who access.Actor, upload []byte) (path string, err error) {
	const most = 100
	if own, err := s.Of(ctx, who); err != nil {
		return "", err
	} else if len(own) >= most {
		return "", fault.New(fault.Throttled, "You have uploaded %d pictures for networks. Those that no network uses go within a day.", most)
	}
	return s.shelf().Put(ctx, upload, func(path string) error {
		return s.DB.Write(ctx, func(tx *store.Tx) error {
			return query.New(tx).InsertEmblem(ctx, query.InsertEmblemParams{Path: path, UserID: store.Null(who.Person), DueAt: tx.Now + picture.Grace.Milliseconds()})
		})
	})
}

// Of returns the paths of those that who's person has uploaded.
func (s *Service) Of(ctx context.Context, who access.Actor) ([]string, error) {
	paths, err := query.New(s.DB.Read()).ListEmblemsOf(ctx, store.Null(who.Person))
	return append([]string{}, paths...), err
}

// Get returns a JPEG to anyone who knows its path, since other sites' pages show it.
func (s *Service) Get(ctx context.Context, path string) ([]byte, error) {
	return s.shelf().Get(ctx, path, query.New(s.DB.Read()).IsKept)
}

// OnAccountDeleting leaves a person's pictures to the next sweep.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).MakeDue(ctx, store.Null(event.Subject))
}

// Sweep erases those that no network uses. What fails is tried again the next time.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListDue(ctx, s.DB.Now())
	for _, path := range due {
		used, err := query.New(s.DB.Read()).InUse(ctx, path)
		if err == nil && !used {
			err = s.shelf().Erase(ctx, path)
		}
		if err != nil {
			return err
		}
		err = s.DB.Write(ctx, func(tx *store.Tx) error {
			if used {
				return query.New(tx).Postpone(ctx, query.PostponeParams{Path: path, DueAt: tx.Now + interval.Milliseconds()})
			}
			return query.New(tx).DeleteEmblem(ctx, path)
		})
		if err != nil {
			return err
		}
	}
	return err
}
