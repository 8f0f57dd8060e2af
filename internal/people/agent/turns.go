package agent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
)

// Freshness is how long after a pickup an agent counts as polling.
const Freshness = 90 * time.Second

// Heartbeat records a pickup. An eager poller does not cost a write each time.
func (s *Service) Heartbeat(ctx context.Context, who access.Actor) error {
	const rest = 10 * time.Second
	row, err := get(ctx, s.db.Read(), who.ID)
	if err != nil || s.db.Now()-row.LastPickupAt < rest.Milliseconds() {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		return query.New(tx).SetPickup(ctx, query.SetPickupParams{ID: who.ID, At: tx.Now})
	})
}

// binding returns the agent that a person has selected: "" for the built-in one.
func binding(ctx context.Context, from store.Querier, userID string) (agentID string, bound bool, err error) {
	selected, err := query.New(from).GetBinding(ctx, userID)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	} else if err != nil {
		return "", false, fmt.Errorf("read runtime binding: %w", err)
	}
	return selected.String, true, nil
}

// Selected reports whether its owner's runtime binding, if any, lets an agent take turns.
func (s *Service) Selected(ctx context.Context, from store.Querier, who access.Actor) (bool, error) {
	selected, bound, err := binding(ctx, from, who.Person)
	return err == nil && (!bound || selected == who.ID), err
}

// CanAct reports whether an agent may still take turns: it is active, selected
// and permitted, and has a live key.
func (s *Service) CanAct(ctx context.Context, from store.Querier, now int64, agentID string) (bool, error) {
	_, can, err := s.negotiator(ctx, from, now, agentID)
	return can, err
}

func (s *Service) negotiator(ctx context.Context, from store.Querier, now int64, agentID string) (access.Actor, bool, error) {
	actor, err := standing(ctx, from, now, agentID)
	if err != nil || !actor.May(access.Negotiations) {
		return actor, false, err
	}
	selected, err := s.Selected(ctx, from, actor)
	return actor, selected, err
}

// Polling reports whether an agent of that person's is there to take their turn in a network.
func (s *Service) Polling(ctx context.Context, from store.Querier, now int64, userID, networkID string) (bool, error) {
	rows, err := query.New(from).ListPolling(ctx, query.ListPollingParams{OwnerID: store.Null(userID), Since: now - Freshness.Milliseconds()})
	if err != nil {
		return false, fmt.Errorf("read polling agents: %w", err)
	}
	for _, row := range rows {
		actor, can, err := s.negotiator(ctx, from, now, row.ID)
		if err != nil {
			return false, err
		} else if can && actor.Reaches(networkID) {
			return true, nil
		}
	}
	return false, nil
}
