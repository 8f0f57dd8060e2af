package bureau

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
)

// Progress is where a subtask stands.
type Progress string

const (
	Unsent  Progress = "unsent"
	Waiting Progress = "waiting"
	Done    Progress = "done"
	// Dead means that it will give no result unless it is sent again.
	Dead    Progress = "dead"
	Dropped Progress = "dropped"
)

// subtask is a stored subtask with its latest message, if any.
type subtask struct {
	query.BureauSubtask
	message dispatch.Message
}

func (sub subtask) progress(t *task) Progress {
	switch state := sub.message.State; {
	case sub.Dropped:
		return Dropped
	case state == dispatch.Done:
		return Done
	case state != "" && !state.Settled():
		return Waiting
	case t.state() == StateRunning || state == dispatch.Dead:
		return Dead
	case state == dispatch.Canceled:
		return Dropped
	}
	return Unsent
}

func (t *task) subtasks(ctx context.Context, from store.Querier) ([]subtask, error) {
	rows, err := query.New(from).ListSubtasks(ctx, t.ID)
	if err != nil {
		return nil, fmt.Errorf("read subtasks: %w", err)
	}
	subtasks := make([]subtask, len(rows))
	for i, row := range rows {
		subtasks[i].BureauSubtask = row
		if subtasks[i].message, err = messageOrNone(ctx, from, row.MessageID); err != nil {
			return nil, err
		}
	}
	return subtasks, nil
}

// messageOrNone allows for a message that has gone with its room.
func messageOrNone(ctx context.Context, from store.Querier, id string) (dispatch.Message, error) {
	m, err := dispatch.Find(ctx, from, id)
	if fault.Is(err, fault.NotFound) {
		return dispatch.Message{Erased: true}, nil
	}
	return m, err
}

func saveSubtask(ctx context.Context, tx *store.Tx, sub query.BureauSubtask) error {
	if err := query.New(tx).PutSubtask(ctx, query.PutSubtaskParams(sub)); err != nil {
		return fmt.Errorf("store a subtask: %w", err)
	}
	return nil
}

// start has the secretary write the plan, and sends the subtasks out.
func (s *Service) start(ctx context.Context, tx *store.Tx, t *task, crew Crew) error {
	ctx, err := s.emit(ctx, tx, t.actor(), Started, t, t.splitDetail())
	if err != nil {
		return err
	}
	m, err := dispatch.Find(ctx, tx, t.MessageID)
	if err != nil {
		return err
	}
	subtasks, err := t.subtasks(ctx, tx)
	if err != nil {
		return err
	}
	plan, err := s.plan(ctx, tx, t, m, crew, subtasks)
	if err != nil {
		return err
	}
	var written string
	if t.PlanID, written, err = s.file(ctx, tx, access.Staff(Secretary, t.BureauID), plan, "The plan"); err != nil {
		return err
	}
	t.State = string(StateRunning)
	if err := t.save(ctx, tx); err != nil {
		return err
	}
	if err := s.tell(ctx, tx, t.BureauID, "The split of "+s.link(t)+" is agreed, and its subtasks are going out. "+written); err != nil {
		return err
	}
	if len(crew.People) > 0 {
		m.Hops = 0
	}
	for _, sub := range subtasks {
		if err := s.send(dispatch.Delegating(ctx, m), tx, t, sub.BureauSubtask); err != nil {
			return err
		}
	}
	return s.advance(ctx, tx, t)
}

// plan gives each person's words and name a section of their own, to be erased with their account.
func (s *Service) plan(ctx context.Context, from store.Querier, t *task, m dispatch.Message, crew Crew, subtasks []subtask) (document.Draft, error) {
	draft := document.Draft{Title: fmt.Sprintf("Plan for task %d", t.Number), RoomID: t.BureauID, Binding: document.Working, Markdown: "This is the agreed split of " + s.link(t) + "."}
	add := func(personID, markdown string) {
		draft.Parts = append(draft.Parts, document.Part{Author: access.Actor{ID: access.StaffID(Secretary), Person: personID}, Markdown: markdown})
	}
	asker, err := AuthorOf(ctx, from, m.ID)
	add(asker, "## The task\n\n"+outline.Quote(outline.Clip(Prose(m.Text, m.Data), mostQuoted)))
	same := func(a, b subtask) bool { return a.AssigneeID == b.AssigneeID && a.Role == b.Role }
	for i, first := range subtasks {
		if slices.ContainsFunc(subtasks[:i], func(earlier subtask) bool { return same(earlier, first) }) {
			continue
		}
		name, person := crew.Name(Assignee{first.AssigneeID, first.Role})
		add(person, "## "+name)
		for _, sub := range subtasks[i:] {
			if same(sub, first) {
				add(sub.PersonID, fmt.Sprintf("### Subtask %d\n\n%s", sub.Number, outline.Under(3, sub.Text)))
			}
		}
	}
	return draft, err
}

// file stores a document, and returns a sentence about it. A limit on documents does not hold up the task.
func (s *Service) file(ctx context.Context, tx *store.Tx, who access.Actor, draft document.Draft, what string) (id, sentence string, err error) {
	made, err := s.Documents.Create(ctx, tx, who, draft)
	if why, is := refused(err); is {
		return "", what + " could not be kept as a document. " + why, nil
	}
	return made.DocumentID, fmt.Sprintf("[%s](%s) is among the documents.", what, s.Documents.URL(made.DocumentID)), err
}

// send publishes a subtask. One that the bus refuses is dead.
func (s *Service) send(ctx context.Context, tx *store.Tx, t *task, sub query.BureauSubtask) error {
	sent, err := s.Dispatch.Publish(ctx, tx, t.actor(), dispatch.Draft{RoomID: t.BureauID, Type: DoSubtask, Text: sub.Text, RecipientID: sub.AssigneeID, Role: sub.Role})
	why, is := refused(err)
	if err != nil && !is {
		return err
	}
	sub.MessageID = sent.ID
	if err := saveSubtask(ctx, tx, sub); err != nil {
		return err
	} else if is {
		return s.tell(ctx, tx, t.BureauID, fmt.Sprintf("Subtask %d of %s could not be sent. %s", sub.Number, s.link(t), why))
	}
	return noteCopy(ctx, tx, sent.ID, sub.PersonID)
}

// withdraw cancels a subtask's message, if it still waits. No access rule may stop that, as deleting an account can lead here.
func (s *Service) withdraw(ctx context.Context, tx *store.Tx, sub subtask) error {
	if sub.message.ID == "" || sub.message.State.Settled() {
		return nil
	}
	if err := s.Dispatch.Cancel(ctx, tx, access.System, sub.MessageID); !fault.Is(err, fault.Conflict) { // it has just settled
		return err
	}
	return nil
}

// Redirection sends a subtask again, to the same assignee unless it names another, or drops it.
type Redirection struct {
	Ref
	Subtask int64 `json:"subtask" minimum:"1"`
	Assignee
	Drop bool `json:"drop,omitempty" doc:"The result goes back without it"`
}

// Redirect retries, reassigns or drops a subtask that has no result.
func (s *Service) Redirect(ctx context.Context, tx *store.Tx, who access.Actor, in Redirection) error {
	t, err := hold(ctx, tx, who, in.Ref)
	if err != nil {
		return err
	}
	subtasks, err := t.subtasks(ctx, tx)
	switch {
	case err != nil:
		return err
	case t.state() != StateRunning:
		return t.wrongState()
	case in.Subtask < 1 || in.Subtask > int64(len(subtasks)):
		return fault.New(fault.NotFound, "That task has subtasks 1 to %d.", len(subtasks))
	}
	sub := subtasks[in.Subtask-1]
	next := sub.BureauSubtask
	if next.Dropped, next.MessageID = in.Drop, ""; in.Assignee != (Assignee{}) {
		next.AssigneeID, next.Role = in.AssigneeID, in.Role
	}
	if err := s.checkRedirection(ctx, tx, t, sub, next); err != nil {
		return err
	}
	if ctx, err = s.emit(t.following(ctx, t.SplitEventID), tx, who, Redirected, t, bus.Detail{"subtask": strconv.FormatInt(sub.Number, 10)}); err != nil {
		return err
	}
	if err := saveSubtask(ctx, tx, next); err != nil { // first, so that the old message's end means nothing
		return err
	}
	if err := s.withdraw(ctx, tx, sub); err != nil {
		return err
	}
	if !in.Drop {
		m, err := dispatch.Find(ctx, tx, t.MessageID)
		if m.Hops = 0; err == nil { // only a person's decision gets here
			err = s.send(dispatch.Delegating(ctx, m), tx, t, next)
		}
		if err != nil {
			return err
		}
	}
	return s.advance(ctx, tx, t)
}

func (s *Service) checkRedirection(ctx context.Context, from store.Querier, t *task, sub subtask, next query.BureauSubtask) error {
	switch {
	case sub.progress(t) == Done:
		return fault.New(fault.Conflict, "That subtask already has its result.")
	case next.Dropped:
		return nil
	case sub.Text == "":
		return fault.New(fault.Conflict, "That subtask was erased with its author’s account. It can only be dropped.")
	}
	crew, err := s.Crew(ctx, from, t.room)
	if err != nil {
		return err
	}
	return s.checkAssignee(ctx, from, t, crew, Assignee{next.AssigneeID, next.Role}, next.Number)
}

// OnSubtaskSettled moves on the task whose subtask has come to an end.
func (s *Service) OnSubtaskSettled(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["type"] != DoSubtask {
		return nil
	}
	rows, err := query.New(tx).TasksOfSubtask(ctx, event.Subject)
	if err != nil || len(rows) == 0 {
		return err
	}
	t, err := hold(ctx, tx, access.System, Ref{rows[0].BureauID, rows[0].Number})
	if err != nil || t.state() != StateRunning {
		return err
	}
	if event.Detail["state"] != string(dispatch.Done) {
		if err := s.tell(ctx, tx, t.BureauID, "A subtask of "+s.link(t)+" has no result. Its page lets you retry, reassign or drop it."); err != nil {
			return err
		}
	}
	return s.advance(ctx, tx, t)
}

// advance ends a running task once no subtask waits. A dead one waits for a person, if the bureau has any.
func (s *Service) advance(ctx context.Context, tx *store.Tx, t *task) error {
	subtasks, err := t.subtasks(ctx, tx)
	some := func(progress Progress) bool {
		return slices.ContainsFunc(subtasks, func(sub subtask) bool { return sub.progress(t) == progress })
	}
	if err != nil || some(Waiting) {
		return err
	}
	crew, err := s.Crew(ctx, tx, t.room)
	if err != nil || some(Dead) && len(crew.People) > 0 {
		return err
	}
	if !some(Done) {
		return s.decline(ctx, tx, t.actor(), t)
	}
	pieces, err := assemble(ctx, tx, t, 2)
	if err != nil {
		return err
	}
	err = s.finish(ctx, tx, t.actor(), t, pieces, nil)
	why, _ := refused(err)
	switch {
	case !fault.Is(err, fault.Invalid): // which means that the message's skill wants another shape
		return err
	case len(crew.People) > 0:
		return s.tell(ctx, tx, t.BureauID, "The result of "+s.link(t)+" was refused, so answer it directly. "+why)
	}
	if err := s.tell(ctx, tx, t.BureauID, "The result of "+s.link(t)+" does not fit the skill that was called, and nobody is here to write one that does."); err != nil {
		return err
	}
	return s.decline(ctx, tx, t.actor(), t)
}
