package negotiation_test

import (
	"errors"
	"testing"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/negotiation"
)

func TestAJobOutlivesItsPerson(t *testing.T) {
	for _, when := range []string{"before the claim", "while thinking"} {
		t.Run(when, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, config store.Config) {
				var n *node
				erase := func(tx *store.Tx, id string) error {
					err := n.negotiations.OnDeleting(t.Context(), tx, bus.Event{Subject: id})
					_, deleting := tx.ExecContext(t.Context(), `DELETE FROM users WHERE id = $1`, id)
					return errors.Join(err, deleting)
				}
				n = newNode(t, storetest.Open(t, config), func(at negotiation.Position) negotiation.Action {
					storetest.Write(t, n.db, func(tx *store.Tx) error { return erase(tx, at.Provider.ID) })
					return negotiation.Outreach
				})
				ana, ben := n.join("Ana"), n.join("Ben")
				id := n.propose(ana, ben, 80)
				if when == "before the claim" {
					storetest.Write(t, n.db, func(tx *store.Tx) error {
						begun := bus.Event{Subject: id, Detail: bus.Detail{"seeker": ana, "provider": ben}}
						return errors.Join(n.negotiations.OnBegun(t.Context(), tx, begun), erase(tx, ben))
					})
				}
				n.run() // fails the test if a job does
			})
		})
	}
}
