package chat

import (
	"context"
	"sync"
	"time"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/model"
)

// early is a turn's first model call, which runs while its message is stored and its job is fetched.
type early struct {
	// version is what the thread's will be if nothing but that message changes it.
	version int64
	// from is the run that made its prompt.
	from   *run
	cancel context.CancelFunc

	done  chan struct{}
	reply model.Reply
	err   error
}

// running knows how to cancel what this node does for a turn.
type running struct {
	mutex  sync.Mutex
	jobs   map[string]context.CancelFunc
	early  map[string]*early
	closed bool
}

func (r *running) addEarly(turnID string, call *early) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.early == nil {
		r.early = map[string]*early{}
	}
	if !r.closed {
		r.early[turnID] = call
	}
	return !r.closed
}

// addJob hands the turn's early call, if any, over to its job.
func (r *running) addJob(turnID string, cancel context.CancelFunc) *early {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.jobs == nil {
		r.jobs = map[string]context.CancelFunc{}
	}
	r.jobs[turnID] = cancel
	return r.early[turnID]
}

func (r *running) cancel(turnID string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if cancel := r.jobs[turnID]; cancel != nil {
		cancel()
	}
	if call := r.early[turnID]; call != nil {
		call.cancel()
	}
	delete(r.jobs, turnID)
	delete(r.early, turnID)
}

func (r *running) close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.closed = true
	for id, call := range r.early {
		if r.jobs[id] == nil {
			call.cancel()
			delete(r.early, id)
		}
	}
}

// startEarly begins the first model call for a message that is not yet stored. It
// only reads, and leaves whatever is out of the ordinary to the job. It returns
// how long the storing may wait, so that in a rush the others' calls go out first.
func (s *Service) startEarly(ctx context.Context, who access.Actor, thread query.ChatThread, said Entry) (linger time.Duration) {
	if !s.hasModel() || s.DB.Postgres() { // there another node may get the job
		return 0
	}
	ctx = context.WithoutCancel(ctx) // or each query would start goroutines to watch it
	r := &run{Service: s, thread: thread, row: query.ChatTurn{ID: said.Turn}, who: actingAs(who), room: s.Limits.Context}
	if thread.Version > 0 {
		ahead, err := query.New(s.DB.Read()).ListUnfinished(ctx, thread.ID)
		if err != nil || len(ahead) > 0 {
			return 0
		}
		if r.turns, err = load(ctx, s.DB.Read(), thread.ID, thread.SinceID); err != nil {
			return 0
		}
	}
	if r.turns = append(r.turns, turn{said}); r.long() {
		return 0
	}
	request, err := r.request(ctx)
	if err != nil {
		return 0
	}
	call := &early{version: thread.Version + 1, from: r, done: make(chan struct{})}
	ctx, call.cancel = context.WithCancel(ctx)
	if !s.running.addEarly(said.Turn, call) {
		call.cancel()
		return 0
	}
	go func() {
		defer close(call.done)
		call.reply, call.err = r.complete(ctx, request)
	}()
	if r.rushed {
		return 150 * time.Millisecond
	}
	return 0
}

// takeEarly returns the early call's reply, unless there is none or the thread has moved on since.
func (r *run) takeEarly(ctx context.Context) (reply model.Reply, taken bool, err error) {
	call := r.early
	if r.early = nil; call == nil {
		return reply, false, nil
	}
	if r.row.Position != call.version {
		call.cancel()
		<-call.done
		r.tell(Piece{Kind: Reset})
		return reply, false, nil
	}
	defer context.AfterFunc(ctx, call.cancel)()
	<-call.done
	r.memory, r.recalled, r.picked, r.offeredRemote = call.from.memory, true, call.from.picked, call.from.offeredRemote
	return call.reply, true, call.err
}
