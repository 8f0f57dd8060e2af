package api_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/roster"
	"parley/internal/people/network"
	"parley/internal/surface/api/apitest"
)

func TestALargeRosterComesInByBatchesAndIsMatchedWhole(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		owner := s.User("Noor")
		id := owner.Browser.MustTool("create_network", apitest.M{"title": "Fair"}).Str("networkId")
		people := make([]roster.Person, 260)
		for i := range people {
			if people[i].Name = fmt.Sprint("Guest ", i); i%2 == 0 {
				people[i].Email = fmt.Sprintf("guest%d@example.org", i)
			}
		}
		upload := func(people []roster.Person) (enrolment.Outcome, error) {
			return s.Enrolment.Upload(t.Context(), access.Person(owner.ID), id, people, enrolment.RemoveAbsent)
		}
		s.Drain()
		joined, queued, queue := 0, map[string]bool{}, s.Enrolment.OnMemberChanged
		s.Enrolment.OnMemberChanged = func(ctx context.Context, tx *store.Tx, event bus.Event) error {
			if joined < 250 {
				t.Errorf("matching began with %d rows in", joined)
			}
			tx.AfterCommit(func() { queued[event.Subject] = true })
			return queue(ctx, tx, event)
		}
		full := errors.New("the disk is full")
		s.Bus.Subscribe(func(context.Context, *store.Tx, bus.Event) error {
			if joined++; joined == 255 {
				return full
			}
			return nil
		}, network.Joined)

		if got, err := upload(people); !errors.Is(err, full) || got.Added != 250 || len(queued) != 250 {
			t.Fatalf("got %+v, %v, with %d to be matched", got, err, len(queued))
		}
		clear(queued)
		if got, err := upload(people); err != nil || got.Added != 10 || got.Unchanged != 250 || len(queued) != 260 {
			t.Fatalf("again: got %+v, %v, with %d to be matched", got, err, len(queued))
		}
		if got, err := upload(people[:2]); err != nil || got.Unchanged != 2 || got.Removed != 258 {
			t.Fatalf("cut down: got %+v, %v", got, err)
		}
		// A run that was killed may have stored any row, and had nobody matched.
		clear(queued)
		if got, err := upload(people[:2]); err != nil || got.Unchanged != 2 || len(queued) != 2 {
			t.Fatalf("in one batch: got %+v, %v, with %d to be matched", got, err, len(queued))
		}
	}, apitest.NoEncoder)
}
