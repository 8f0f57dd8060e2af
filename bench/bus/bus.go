package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

// pair is an agent that publishes in a room, and one that serves there.
type pair struct {
	producer, worker access.Actor
	roomID           string
}

// busRate has agents publish to a role in several people's rooms. Every worker offers it everywhere, and may read one room.
func busRate(ctx context.Context, config store.Config) (rate float64, err error) {
	const perRoom = 8
	parley, err := app.Open(ctx, app.Config{Store: config})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, parley.Close()) }()
	var pairs []pair
	for len(pairs) < *agents {
		more, err := furnish(ctx, parley, min(perRoom, *agents-len(pairs)))
		if err != nil {
			return 0, err
		}
		pairs = append(pairs, more...)
	}

	var finished atomic.Int64
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for _, p := range pairs {
		workers.Go(func() { stop(work(ctx, parley.Dispatch, p.worker, &finished)) })
	}
	return drive(ctx, &finished, 1, func(i int) error {
		_, err := parley.Dispatch.Send(ctx, pairs[i].producer, dispatch.Draft{RoomID: pairs[i].roomID, Type: "task.empty", Role: "worker", Text: "Do nothing."})
		return err
	})
}

// work is the loop of package client, without HTTP.
func work(ctx context.Context, bus *dispatch.Service, who access.Actor, finished *atomic.Int64) (err error) {
	var next *dispatch.Delivery
	for err == nil {
		if next == nil {
			next, err = bus.Poll(ctx, who, time.Minute, time.Minute)
		} else if _, next, err = bus.Answer(ctx, who, next.Claim, dispatch.Result{Text: "Done."}, time.Minute); err == nil {
			finished.Add(1)
		}
	}
	return err
}

// furnish makes a person with a room in a project, and pairs of agents in it.
func furnish(ctx context.Context, parley *app.App, size int) ([]pair, error) {
	key, err := parley.CreateUser(ctx, app.NewUser{Email: store.NewID() + "@example.org", Name: "Owner", Key: access.CLI})
	if err != nil {
		return nil, err
	}
	owner := access.Person(key.UserID)
	return store.Returning(ctx, parley.Gate.DB, func(tx *store.Tx) (pairs []pair, err error) {
		var r room.Room
		for _, kind := range []room.Kind{room.Project, room.Plain} {
			if r, err = parley.Rooms.Create(ctx, tx, owner, room.Draft{Title: "Work", Kind: kind, ParentID: r.ID}); err != nil {
				return nil, err
			}
		}
		actors := make([]access.Actor, 2*size)
		for i := range actors {
			made, err := parley.Agents.Register(ctx, tx, owner, agent.Registration{Name: fmt.Sprint("Agent ", i)})
			if err != nil {
				return nil, err
			}
			if err := parley.Rooms.Bring(ctx, tx, owner, r.ID, made.ID); err != nil {
				return nil, err
			}
			if actors[i], err = agent.Active(ctx, tx, made.ID); err != nil {
				return nil, err
			}
		}
		for i, worker := range actors[size:] {
			if err := parley.Dispatch.Offer(ctx, tx, worker, dispatch.Offer{Roles: []string{"worker"}}); err != nil {
				return nil, err
			}
			pairs = append(pairs, pair{actors[i], worker, r.ID})
		}
		return pairs, nil
	})
}
