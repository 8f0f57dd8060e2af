package chat

import (
	"context"
	"sync"
	"time"

	"parley/internal/core/store"
)

// together commits the changes that wait at one moment in one transaction, since
// each commit costs SQLite's one writer a sync to disk.
type together struct {
	mutex   sync.Mutex
	waiting []change
	busy    bool
}

type change struct {
	apply func(*store.Tx) error
	done  chan error
}

// write is db.Write for a change that is harmless to try twice. It may wait for linger first, for company.
func (t *together) write(db *store.DB, linger time.Duration, apply func(*store.Tx) error) error {
	if db.Postgres() { // it groups commits itself, and shared locks would risk deadlocks
		return db.Write(context.Background(), apply)
	}
	mine := change{apply, make(chan error, 1)}
	t.mutex.Lock()
	if t.waiting = append(t.waiting, mine); !t.busy {
		t.busy = true
		time.AfterFunc(linger, func() { t.drain(db) })
	}
	t.mutex.Unlock()
	return <-mine.done
}

func (t *together) drain(db *store.DB) {
	for {
		t.mutex.Lock()
		changes := t.waiting
		t.waiting, t.busy = nil, len(changes) > 0
		t.mutex.Unlock()
		if len(changes) == 0 {
			return
		}
		commit(db, changes)
	}
}

// commit splits changes that fail together, until each failure is one change's own.
func commit(db *store.DB, changes []change) {
	err := db.Write(context.Background(), func(tx *store.Tx) (err error) {
		defer recoverInto(&err)
		for i := 0; i < len(changes) && err == nil; i++ {
			err = changes[i].apply(tx)
		}
		return err
	})
	if half := len(changes) / 2; err != nil && half > 0 {
		commit(db, changes[:half])
		commit(db, changes[half:])
		return
	}
	for _, c := range changes {
		c.done <- err
	}
}
