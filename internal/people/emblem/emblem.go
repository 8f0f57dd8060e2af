// Package emblem keeps the pictures that people upload for networks.
package emblem

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/account/picture"
	"parley/internal/people/emblem/internal/query"
)

// Prefix starts the path at which each is served.
const Prefix = "/api/storage/index-images/"

// A new picture has grace to become a network's, and one in use is looked at again after each interval.
const grace, interval = time.Hour, 24 * time.Hour

// Service stores and serves them.
type Service struct {
	DB    *store.DB
	Files account.Files
}

func fileOf(path string) string { return "emblems/" + strings.TrimPrefix(path, Prefix) }

// Store keeps a picture under an unguessable path.
func (s *Service) Store(ctx context.Context, who access.Actor, upload []byte) (path string, err error) {
	const most = 100
	if own, err := s.Of(ctx, who); err != nil {
		return "", err
	} else if len(own) >= most {
		return "", fault.New(fault.Throttled, "You have uploaded %d pictures for networks. Those that no network uses go within a day.", most)
	}
	square, err := picture.Square(ctx, upload)
	if err != nil {
		return "", err
	}
	// The row comes first, so that a crash leaves no file that nothing would erase.
	path = Prefix + strings.ToLower(rand.Text()) + ".jpg"
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		return query.New(tx).InsertEmblem(ctx, query.InsertEmblemParams{Path: path, UserID: store.Null(who.Person), DueAt: tx.Now + grace.Milliseconds()})
	})
	if err == nil {
		err = s.Files.Put(ctx, fileOf(path), square)
	}
	if err != nil {
		return "", fmt.Errorf("store picture: %w", err)
	}
	return path, nil
}

// Of returns the paths of those that who's person has uploaded.
func (s *Service) Of(ctx context.Context, who access.Actor) ([]string, error) {
	paths, err := query.New(s.DB.Read()).ListEmblemsOf(ctx, store.Null(who.Person))
	return append([]string{}, paths...), err
}

var errNone = fault.New(fault.NotFound, "There is no such picture.")

// Get returns a JPEG to anyone who knows its path, since other sites' pages show it.
func (s *Service) Get(ctx context.Context, path string) ([]byte, error) {
	if kept, err := query.New(s.DB.Read()).IsKept(ctx, path); err != nil {
		return nil, fmt.Errorf("read picture: %w", err)
	} else if !kept {
		return nil, errNone
	}
	content, err := s.Files.Get(ctx, fileOf(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNone
	}
	return content, err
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
			err = s.Files.Delete(ctx, fileOf(path))
		}
		if err != nil {
			return fmt.Errorf("erase picture: %w", err)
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
