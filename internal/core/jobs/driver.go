package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"parley/internal/core/cluster"
	"parley/internal/core/store"
)

// driver is River's own, except that a node fetches and ends only the jobs that are its to run.
type driver struct {
	riverdriver.Driver[*sql.Tx]
	queue *Queue
}

func (d driver) GetExecutor() riverdriver.Executor { return executor{d.Driver.GetExecutor(), d.queue} }

type executor struct {
	riverdriver.Executor
	queue *Queue
}

// JobGetAvailable leaves each lane of one worker to the node that leads, so that its jobs run one at a time, in order, in the whole cluster.
func (e executor) JobGetAvailable(ctx context.Context, params *riverdriver.JobGetAvailableParams) (*riverdriver.JobGetAvailableResult, error) {
	if present, leads := e.queue.Node.Present(); !present || !leads && e.queue.lanes[params.Queue].MaxWorkers == 1 {
		return &riverdriver.JobGetAvailableResult{}, nil
	}
	return e.Executor.JobGetAvailable(ctx, params)
}

// JobSetStateIfRunningMany leaves alone the jobs that another node has taken over. A node that was cut off
// would otherwise hand them back as it returns, and a third would run them beside the second.
func (e executor) JobSetStateIfRunningMany(ctx context.Context, params *riverdriver.JobSetStateIfRunningManyParams) ([]*rivertype.JobRow, error) {
	own := *params
	if db := e.queue.db; db.Postgres() {
		taken, err := column[int64](ctx, db, `SELECT id FROM river_job WHERE id = ANY($1) AND `+runner+` <> $2`, params.ID, db.Name())
		if err != nil {
			return nil, err
		}
		own.ID = slices.Clone(params.ID)
		for _, id := range taken {
			own.ID[slices.Index(own.ID, id)] = 0 // which no job has
		}
	}
	defer func() {
		for _, id := range params.ID {
			e.queue.unrecorded.Delete(id)
		}
	}()
	return e.Executor.JobSetStateIfRunningMany(ctx, &own)
}

func (d driver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return eagerListener{d.Driver.GetListener(params)}
}

// eagerListener keeps trying to connect until River's time for that is up. River's own pause doubles with each failure, and is never reset.
type eagerListener struct{ riverdriver.Listener }

func (l eagerListener) Connect(ctx context.Context) error {
	for {
		if err := l.Listener.Connect(ctx); store.Outage(err) == nil || !cluster.Sleep(ctx, cluster.Beat) {
			return err
		}
	}
}

// announce wakes some lanes, on every node, as tx commits. River announces only the first of the jobs that
// come close together, so those whose transactions commit after that one's would wait for a poll.
func (q *Queue) announce(ctx context.Context, tx *store.Tx, lanes ...string) error {
	if !q.db.Postgres() { // whose listener waits for the others
		return nil
	}
	news := &riverdriver.NotifyManyParams{Topic: "river_insert"}
	for _, lane := range lanes {
		news.Payload = append(news.Payload, fmt.Sprintf(`{"queue": %q}`, lane))
	}
	return q.driver.UnwrapExecutor(tx.SQL()).NotifyMany(ctx, news)
}
