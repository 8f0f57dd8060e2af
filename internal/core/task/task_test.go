package task_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/core/task"
)

const lease = time.Minute

// desk holds one open task of Ana's, and a clock that the test moves.
type desk struct {
	t      *testing.T
	db     *store.DB
	events *bus.Bus
	tasks  *task.Service
	now    atomic.Int64
	id     string
}

func eachDesk(t *testing.T, test func(*testing.T, *desk)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		d := &desk{t: t}
		config.Clock = func() time.Time { return time.UnixMilli(d.now.Load()) }
		d.db = storetest.Open(t, config)
		d.events = bus.New(d.db)
		d.tasks = task.New(d.events)
		storetest.Write(t, d.db, func(tx *store.Tx) (err error) {
			d.id, err = d.tasks.Open(t.Context(), tx, access.System, "review", "draft", "ana")
			return err
		})
		test(t, d)
	})
}

func anasAgent(n int) access.Actor {
	return access.Actor{ID: fmt.Sprint("agent-", n), Kind: access.KindAgent, Person: "ana"}
}

func (d *desk) claim(who access.Actor) (claim task.Claim, err error) {
	err = d.db.Write(d.t.Context(), func(tx *store.Tx) error {
		claim, err = d.tasks.Claim(d.t.Context(), tx, who, d.id, lease)
		return err
	})
	return claim, err
}

func (d *desk) mustClaim(who access.Actor) task.Claim {
	d.t.Helper()
	claim, err := d.claim(who)
	if err != nil {
		d.t.Fatal(err)
	}
	return claim
}

func (d *desk) answer(who access.Actor, claim task.Claim, artifact string) (receipt task.Receipt, err error) {
	err = d.db.Write(d.t.Context(), func(tx *store.Tx) error {
		receipt, err = d.tasks.Answer(d.t.Context(), tx, who, claim, artifact)
		return err
	})
	return receipt, err
}

func TestConcurrentClaimsHaveOneWinner(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		var (
			agents  sync.WaitGroup
			winners atomic.Int32
		)
		for n := range 16 {
			agents.Go(func() {
				if _, err := d.claim(anasAgent(n)); err == nil {
					winners.Add(1)
				} else if !fault.Is(err, fault.Conflict) {
					t.Error(err)
				}
			})
		}
		agents.Wait()
		if winners.Load() != 1 {
			t.Errorf("%d agents won", winners.Load())
		}
	})
}

func TestLeaseRunsOutAndFencesTheOldClaim(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		slow, quick := anasAgent(1), anasAgent(2)
		stale := d.mustClaim(slow)

		d.now.Store(lease.Milliseconds() - 1)
		if again := d.mustClaim(slow); again != stale {
			t.Errorf("the holder got %+v, want %+v again", again, stale)
		}
		if _, err := d.claim(quick); !fault.Is(err, fault.Conflict) {
			t.Errorf("a claim within the lease got %v", err)
		}

		d.now.Add(1)
		overtaking := d.mustClaim(quick)
		if _, err := d.answer(slow, overtaking, "late"); !fault.Is(err, fault.Conflict) {
			t.Errorf("an answer on another's claim got %v", err)
		}

		// The first agent holds it again, so only the generation tells its two claims apart.
		d.now.Add(lease.Milliseconds())
		fresh := d.mustClaim(slow)
		if _, err := d.answer(slow, stale, "late"); !fault.Is(err, fault.Conflict) {
			t.Errorf("an answer on an overtaken claim got %v", err)
		}
		if _, err := d.answer(slow, fresh, "in time"); err != nil {
			t.Error(err)
		}
	})
}

func TestAnswerIsTakenOnceWithARepeatableReceipt(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		agent := anasAgent(1)
		claim := d.mustClaim(agent)
		if _, err := d.answer(agent, claim, "y\x00s"); !fault.Is(err, fault.Invalid) {
			t.Errorf("an answer with a NUL got %v", err)
		}
		first, err := d.answer(agent, claim, "yes")
		if err != nil || first.ID == "" || first.Replayed {
			t.Fatalf("got %+v, %v", first, err)
		}
		if again, err := d.answer(agent, claim, "yes"); err != nil || again.ID != first.ID || !again.Replayed {
			t.Errorf("got %+v, %v, want receipt %s replayed", again, err, first.ID)
		}
		if _, err := d.answer(agent, claim, "no"); !fault.Is(err, fault.Conflict) {
			t.Errorf("another answer got %v", err)
		}
		d.now.Add(2 * lease.Milliseconds())
		if _, err := d.claim(agent); !fault.Is(err, fault.Conflict) {
			t.Errorf("a claim on a finished task got %v", err)
		}

		chain, err := d.events.Chain(t.Context(), access.System, first.Cause.ChainID)
		want := []bus.Type{task.Opened, task.Claimed, task.Completed}
		if err != nil || !slices.EqualFunc(chain, want, func(e bus.Event, kind bus.Type) bool { return e.Type == kind }) {
			t.Errorf("the chain is %+v, %v, want %v", chain, err, want)
		}
	})
}

func TestAnothersTaskReadsAsMissing(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		stranger := access.AgentOf("bo")
		if _, err := d.claim(stranger); !fault.Is(err, fault.NotFound) {
			t.Errorf("a stranger's claim got %v", err)
		}
		if _, err := d.answer(stranger, d.mustClaim(access.Person("ana")), "yes"); !fault.Is(err, fault.NotFound) {
			t.Errorf("a stranger's answer got %v", err)
		}
	})
}
