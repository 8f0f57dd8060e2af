package direct

import (
	"cmp"
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/account"
)

// List returns who's conversations, the last used first.
func (s *Service) List(ctx context.Context, who access.Actor) ([]View, error) {
	pairs, err := reached(ctx, s.DB.Read(), who)
	if err != nil {
		return nil, err
	}
	unread, err := s.unread(ctx, who)
	if err != nil {
		return nil, err
	}
	views := make([]View, len(pairs))
	for i, pair := range pairs {
		if views[i], err = s.view(ctx, who, pair, unread); err != nil {
			return nil, err
		}
	}
	used := func(v View) time.Time { return *cmp.Or(v.LastMessageAt, &v.CreatedAt) }
	slices.SortFunc(views, func(a, b View) int { return cmp.Or(used(b).Compare(used(a)), cmp.Compare(a.ID, b.ID)) })
	return views, nil
}

// ViewWith returns who's conversation with another person.
func (s *Service) ViewWith(ctx context.Context, who access.Actor, otherID string) (View, error) {
	pair, err := With(ctx, s.DB.Read(), who, otherID)
	if err != nil {
		return View{}, err
	}
	return s.Get(ctx, who, pair.ID)
}

// Get returns who's conversation whose id starts with prefix.
func (s *Service) Get(ctx context.Context, who access.Actor, prefix string) (View, error) {
	pair, err := Find(ctx, s.DB.Read(), who, prefix)
	if err != nil {
		return View{}, err
	}
	unread, err := s.unread(ctx, who)
	if err != nil {
		return View{}, err
	}
	return s.view(ctx, who, pair, unread)
}

func (s *Service) view(ctx context.Context, who access.Actor, pair Pair, unread map[string]int) (View, error) {
	view := View{ID: pair.ID, Unread: unread[pair.ID], CreatedAt: store.Time(pair.CreatedAt)}
	for _, id := range pair.People {
		person := Participant{Type: "user", Name: "Former member", Former: true}
		if id != "" {
			user, err := account.Details(ctx, s.DB.Read(), id)
			if err != nil {
				return view, err
			}
			person = Participant{ID: id, Type: "user", Name: user.Name, Avatar: user.Avatar}
		}
		view.Participants = append(view.Participants, person)
		if id != who.Person {
			view.Other, view.Metadata.Title = person, person.Name
		}
	}
	last, err := s.page(ctx, pair, "", 1)
	if len(last) > 0 {
		view.LastMessage, view.LastMessageAt = &last[0], &last[0].CreatedAt
	}
	return view, err
}
