// Package bureau is what happens behind a bureau's one id: a bus message lands as a task,
// its members agree on a split, the subtasks go out over the bus, and one result goes back.
package bureau

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// The events of a task, in its message's chain. The bureau is their subject and their bus.Object, and they name the "task".
const (
	Landed bus.Type = "bureau.task_landed"
	// Proposed, Agreed and Started name the "split".
	Proposed bus.Type = "bureau.split_proposed"
	Agreed   bus.Type = "bureau.split_agreed"
	Started  bus.Type = "bureau.task_started"
	// Redirected names the "subtask".
	Redirected bus.Type = "bureau.subtask_redirected"
	// Closed names the "state".
	Closed bus.Type = "bureau.task_closed"
)

// The types of message that a bureau sends. The first names the "task" in its data.
const (
	AskSplit  = "bureau.split"
	DoSubtask = "bureau.subtask"
)

// The built-in agents that a bureau relies on.
const Planner, Secretary = "planner", "secretary"

// State is where a task stands.
type State string

const (
	StateNew      State = "new"
	StateProposed State = "proposed"
	StateRunning  State = "running"
	StateDone     State = "done"
	StateDeclined State = "declined"
	// StateCanceled means that its asker withdrew it, or that its time ran out.
	StateCanceled State = "canceled"
)

// Splittable reports whether no subtask has gone out yet.
func (s State) Splittable() bool { return s == StateNew || s == StateProposed }

// Open reports whether the asker still waits.
func (s State) Open() bool { return s.Splittable() || s == StateRunning }

// Limits bound bureaus.
type Limits struct {
	// Tasks counts those open in one bureau, and Subtasks those in one split.
	Tasks, Subtasks int
}

// DefaultLimits are those of a server that sets none.
var DefaultLimits = Limits{Tasks: 100, Subtasks: 20}

// Service runs bureaus. A task changes only while its room is held.
type Service struct {
	DB        *store.DB
	Bus       *bus.Bus
	Rooms     *room.Service
	Documents *document.Service
	Dispatch  *dispatch.Service
	Limits    Limits
	// Origin is where people reach the server.
	Origin string
}

// Ref names a task.
type Ref struct {
	RoomID string `json:"roomId" maxLength:"100" doc:"The bureau"`
	Number int64  `json:"task" minimum:"1" doc:"Its number in the bureau"`
}

// Path is the address of the task's page.
func (r Ref) Path() string { return fmt.Sprintf("/bureaus/%s/tasks/%d", r.RoomID, r.Number) }

// task is a stored task with its bureau.
type task struct {
	query.BureauTask
	room room.Room
}

func (t *task) ref() Ref            { return Ref{t.BureauID, t.Number} }
func (t *task) state() State        { return State(t.State) }
func (t *task) actor() access.Actor { return access.Bureau(t.BureauID) }

func (t *task) claim() dispatch.Claim {
	return dispatch.Claim{TaskID: t.DeliveryID, Generation: t.Generation}
}

// following returns a context in the task's chain: ctx if it is there, or else one that follows from an event of the task.
func (t *task) following(ctx context.Context, eventID string) context.Context {
	if cause := bus.CauseOf(ctx); cause.ChainID == t.ChainID && cause.EventID != "" {
		return ctx
	}
	return bus.Because(ctx, bus.Cause{ChainID: t.ChainID, EventID: eventID})
}

func (t *task) save(ctx context.Context, tx *store.Tx) error {
	err := query.New(tx).SaveTask(ctx, query.SaveTaskParams{
		ID: t.ID, State: t.State, Split: t.Split, SplitEventID: t.SplitEventID, ProposerID: t.ProposerID,
		AnswererID: t.AnswererID, PlanID: t.PlanID, ResultID: t.ResultID,
	})
	if err != nil {
		return fmt.Errorf("save a bureau's task: %w", err)
	}
	return nil
}

func find(ctx context.Context, from store.Querier, r room.Room, number int64) (*task, error) {
	row, err := query.New(from).GetTask(ctx, query.GetTaskParams{BureauID: r.ID, Number: number})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fault.New(fault.NotFound, "There is no such task in this %s.", r.Kind)
	} else if err != nil {
		return nil, fmt.Errorf("read a bureau's task: %w", err)
	}
	return &task{row, r}, nil
}

// hold returns a task that who may change, and that nobody else does until the transaction ends.
func hold(ctx context.Context, tx *store.Tx, who access.Actor, ref Ref) (*task, error) {
	r, err := room.Hold(ctx, tx, who, ref.RoomID, acl.Write)
	if err != nil {
		return nil, err
	}
	return find(ctx, tx, r, ref.Number)
}

func (t *task) wrongState() error {
	return fault.New(fault.Conflict, "That cannot be done now: task %d %s.", t.Number, map[State]string{
		StateNew: "has no split yet", StateProposed: "has not started", StateRunning: "has started, so reassign or drop its subtasks",
		StateDone: "is done", StateDeclined: "was declined", StateCanceled: "was canceled",
	}[t.state()])
}

// emit returns a context that follows from the event.
func (s *Service) emit(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, t *task, detail bus.Detail) (context.Context, error) {
	detail[bus.Object], detail["task"] = string(t.room.Object()), strconv.FormatInt(t.Number, 10)
	cause, err := s.Bus.Emit(ctx, tx, who, kind, t.BureauID, detail)
	return bus.Because(ctx, cause), err
}

// link is a task's name in the chat.
func (s *Service) link(t *task) string {
	return fmt.Sprintf("[task %d](%s%s)", t.Number, s.Origin, t.ref().Path())
}

// tell says something in a bureau's chat. The line is erased with the account of anyone whom it quotes or names.
func (s *Service) tell(ctx context.Context, tx *store.Tx, bureauID, line string, quoted ...string) error {
	said, _, err := s.Rooms.Announce(ctx, tx, access.System, bureauID, line)
	if err != nil {
		return err
	}
	return noteCopy(ctx, tx, said.ID, quoted...)
}

// refused returns the sentence of an error that is a refusal.
func refused(err error) (string, bool) {
	if refusal, is := errors.AsType[*fault.Error](err); is {
		return refusal.Message, true
	}
	return "", false
}
