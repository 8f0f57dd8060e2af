package chat

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
)

// run is one attempt at answering a turn. All that the next attempt needs is in the store.
type run struct {
	*Service
	thread query.ChatThread
	row    query.ChatTurn
	who    access.Actor
	// turns are those since the summary. The last is the one being answered.
	turns  []turn
	early  *early
	outbox *outbox

	// room is the context in tokens that the prompt is fitted to. It shrinks if the model's is smaller.
	room int
	// spent counts the model calls that left no reply in the thread.
	spent                 int
	memory                string
	recalled              bool
	picked                []string
	rushed, offeredRemote bool
}

// errOver means that the turn was stopped, or its thread deleted.
var errOver = errors.New("the turn is over")

// actingAs returns the agent that answers who. For an outside agent that is the
// agent itself, so that its permissions, network and access rules all hold.
func actingAs(who access.Actor) access.Actor {
	if keyOf(who) == "" {
		return access.AgentOf(who.Person)
	}
	who.Autonomy, who.Relays, who.Approved = min(who.Autonomy, access.AutoWithinPolicy), false, false
	return who
}

// answer is the job of a turn.
func (s *Service) answer(job context.Context, turnID string) error {
	ctx, cancel := context.WithCancel(job)
	r := &run{Service: s, room: s.Limits.Context, early: s.running.addJob(turnID, cancel)}
	defer s.running.cancel(turnID)
	err := r.loop(ctx, turnID)
	refusal, refused := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || errors.Is(err, errOver) || ctx.Err() != nil && job.Err() == nil:
		return nil
	case r.thread.ID == "" || errors.Is(job.Err(), context.Canceled) || !refused && !jobs.LastAttempt(job):
		r.tell(Piece{Kind: Reset})
		return err
	}
	text := "Something went wrong on the server, and I could not finish. Try again."
	if refused {
		text = refusal.Message
	} else {
		s.Log.ErrorContext(ctx, "a chat run failed", "error", err)
	}
	if err := r.abandon(context.WithoutCancel(job), Failed, text); !errors.Is(err, errOver) {
		return err
	}
	return nil
}

func (r *run) loop(ctx context.Context, turnID string) (err error) {
	if r.row, err = query.New(r.DB.Read()).GetTurn(ctx, turnID); errors.Is(err, sql.ErrNoRows) || r.row.Finished {
		return errOver
	} else if err != nil {
		return err
	}
	ctx = bus.Because(ctx, bus.Cause{ChainID: r.row.ChainID, EventID: r.row.EventID})
	if r.DB.Postgres() {
		if r.outbox, err = r.openOutbox(ctx, r.row); err != nil {
			return err
		}
		go r.watch(ctx, r.row)
	}
	for resumed, over := true, false; !over; resumed = false {
		if err := r.refresh(ctx); err != nil {
			return err
		}
		if r.now()[0].Kind == Outcome && len(r.now()) == 1 {
			if err := r.awaitResult(ctx); err != nil {
				return err
			}
		}
		if open := r.now().open(); len(open) > 0 {
			err = r.callAll(ctx, open, resumed)
		} else {
			over, err = r.step(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// watch cancels a run that was stopped on another node.
func (s *Service) watch(ctx context.Context, row query.ChatTurn) {
	changes := s.DB.Listen(turnTopic(row.ID))
	defer changes.Close()
	for ctx.Err() == nil {
		var again <-chan time.Time
		if now, err := query.New(s.DB.Read()).GetTurn(context.WithoutCancel(ctx), row.ID); errors.Is(err, sql.ErrNoRows) || now.Finished {
			s.running.cancel(row.ID)
			s.feeds.tell(row.ThreadID, Piece{Turn: row.ID, Kind: Ended})
		} else if err != nil {
			again = time.After(time.Second)
		}
		select {
		case <-ctx.Done():
		case <-changes.C:
		case <-again:
		}
	}
}

// refresh reads the thread, and the rights that its agent has now.
func (r *run) refresh(ctx context.Context) (err error) {
	if r.thread, err = find(ctx, r.DB.Read(), access.System, r.row.ThreadID); errors.Is(err, errNoThread) {
		return errOver
	} else if err != nil {
		return err
	}
	if r.turns, err = load(ctx, r.DB.Read(), r.thread.ID, r.thread.SinceID); err != nil {
		return err
	}
	if r.turns = r.turns[:indexOf(r.turns, r.row.ID)+1]; len(r.turns) == 0 {
		return errOver
	}
	r.who = access.AgentOf(r.thread.PersonID)
	if r.thread.AgentID != "" {
		r.who, err = r.Gate.Agent(ctx, r.thread.AgentID)
		r.who = actingAs(r.who)
	}
	return err
}

func (r *run) now() turn { return r.turns[len(r.turns)-1] }

func (r *run) tell(piece Piece) {
	piece.Turn = r.row.ID
	r.feeds.tellWhile(context.Background(), r.row.ThreadID, piece, r.outbox)
}

func (r *run) notice(ctx context.Context, state, text string) error {
	return r.add(ctx, Entry{Turn: r.row.ID, Kind: Notice, State: state, Text: text}, false)
}

// add stores an entry, after telling followers whatever of its text they have not had.
func (r *run) add(ctx context.Context, entry Entry, last bool) error {
	rest, streamed := strings.CutPrefix(entry.Text, r.feeds.draft(r.thread.ID, r.row.ID))
	if !streamed {
		r.tell(Piece{Kind: Reset})
	}
	if rest != "" {
		r.feeds.tellWhile(ctx, r.thread.ID, Piece{Turn: r.row.ID, Kind: Text, Text: rest}, r.outbox)
	}
	return r.write(ctx, func(ctx context.Context, tx *store.Tx) error {
		tx.AfterCommit(func() { r.feeds.tell(r.row.ThreadID, Piece{Turn: r.row.ID, Kind: Stored}) })
		if err := r.outbox.stored(ctx, tx); err != nil {
			return err
		}
		if err := r.post(ctx, tx, r.thread, entry.parts()); err != nil || !last {
			return err
		}
		return cmp.Or(r.finish(ctx, tx, r.thread, r.row), r.passOn(ctx, tx))
	})
}

// abandon ends the turn with Parley's own word.
func (r *run) abandon(ctx context.Context, state, text string) error {
	return r.write(ctx, func(ctx context.Context, tx *store.Tx) error {
		tx.AfterCommit(func() { r.tell(Piece{Kind: Text, Text: text}) })
		return cmp.Or(r.abort(ctx, tx, r.thread, r.row, state, text), r.passOn(ctx, tx))
	})
}

// passOn gives the thread's next turn its job.
func (r *run) passOn(ctx context.Context, tx *store.Tx) error {
	waiting, err := query.New(tx).ListUnfinished(ctx, r.thread.ID)
	if len(waiting) > 0 {
		r.Service.turns.Add(tx, waiting[0].ID)
	}
	return err
}

// write makes a change unless the turn is over. What has been done is stored even as the server stops.
func (r *run) write(ctx context.Context, change func(context.Context, *store.Tx) error) error {
	if err := r.outbox.flush(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return r.writes.write(r.DB, 0, func(tx *store.Tx) error {
		if err := r.fence(ctx, tx); err != nil {
			return err
		}
		return change(ctx, tx)
	})
}

// fence locks the thread, and fails tx if the turn is over.
func (r *run) fence(ctx context.Context, tx *store.Tx) error {
	if _, err := r.lock(ctx, tx, access.System, r.row.ThreadID); errors.Is(err, errNoThread) {
		return errOver
	} else if err != nil {
		return err
	}
	row, err := query.New(tx).GetTurn(ctx, r.row.ID)
	if err == nil && row.Finished {
		return errOver
	}
	return err
}

// post adds a message of the agent's to a locked thread.
func (s *Service) post(ctx context.Context, tx *store.Tx, thread query.ChatThread, parts []conversation.Part) error {
	_, err := s.Conversations.PostForPerson(ctx, tx, access.AgentOf(thread.PersonID), thread.ID, parts...)
	return err
}
