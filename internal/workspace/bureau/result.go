package bureau

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// piece is a heading of a result or a text in it, in one person's words.
type piece struct {
	depth         int
	heading, text string
	personID      string
}

// assemble returns the results of a task's subtasks, each under its text unless there is only one. It names nobody.
func assemble(ctx context.Context, from store.Querier, t *task, depth int) (pieces []piece, err error) {
	const longest = 120
	subtasks, err := t.subtasks(ctx, from)
	if err != nil {
		return nil, err
	}
	for _, sub := range subtasks {
		under := depth
		if sub.progress(t) == Dropped {
			continue
		} else if len(subtasks) > 1 {
			heading := outline.Escape(outline.Clip(outline.PlainText(sub.Text), longest))
			pieces, under = append(pieces, piece{depth: depth, heading: cmp.Or(heading, fmt.Sprint("Part ", sub.Number)), personID: sub.PersonID}), depth+1
		}
		inside, err := piecesOf(ctx, from, sub.message, under)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, inside...)
	}
	return pieces, nil
}

// piecesOf looks into a result that another bureau assembled, to learn whose words are whose.
func piecesOf(ctx context.Context, from store.Querier, m dispatch.Message, depth int) ([]piece, error) {
	if m.Result == nil {
		return []piece{{depth: depth, text: "*This part got no result.*"}}, nil
	}
	author, err := query.New(from).AuthorOfResult(ctx, m.ResultID)
	if err != nil {
		return nil, fmt.Errorf("read a result's author: %w", err)
	}
	taken, err := query.New(from).TasksOfMessage(ctx, m.ID)
	if err != nil {
		return nil, fmt.Errorf("read a message's bureaus: %w", err)
	}
	text := Prose(m.Result.Text, m.Result.Data)
	if i := slices.IndexFunc(taken, func(t query.BureauTask) bool { return State(t.State) == StateDone }); i >= 0 && text != "" {
		if author = taken[i].AnswererID; author == "" {
			return assemble(ctx, from, &task{BureauTask: taken[i]}, depth)
		}
	}
	return []piece{{depth: depth, text: text, personID: author}}, nil
}

func headed(depth int, heading string) string {
	return strings.Repeat("#", min(depth, outline.MostDepth)) + " " + heading
}

// finish sends a task's one result back, and keeps it as a document. If the bus refuses it as Invalid, nothing has changed.
func (s *Service) finish(ctx context.Context, tx *store.Tx, who access.Actor, t *task, pieces []piece, given *dispatch.Result) error {
	m, err := dispatch.Find(ctx, tx, t.MessageID)
	if err != nil {
		return err
	}
	draft := document.Draft{Title: fmt.Sprintf("Result of task %d", t.Number), RoomID: t.BureauID, Binding: document.Result}
	var texts, authors []string
	for _, p := range pieces {
		text, section := headed(p.depth, p.heading), ""
		if p.heading == "" {
			text, section = outline.Under(p.depth-1, p.text), headed(p.depth, "Result")+"\n\n"+outline.Under(p.depth, p.text)
		}
		if text != "" {
			texts, authors = append(texts, text), append(authors, p.personID)
			draft.Parts = append(draft.Parts, document.Part{Author: access.Actor{ID: t.BureauID, Person: p.personID}, Markdown: cmp.Or(section, text)})
		}
	}
	if given == nil {
		given = &dispatch.Result{Text: s.fitted(m, strings.Join(texts, "\n\n"))}
	}

	was := t.State
	t.State = string(StateDone) // first, as a bureau that asked reads it within Complete
	if err := t.save(ctx, tx); err != nil {
		return err
	}
	if _, err := s.Dispatch.Complete(ctx, tx, t.actor(), t.claim(), *given); fault.Is(err, fault.Invalid) {
		t.State = was
		return cmp.Or(t.save(ctx, tx), err)
	} else if err != nil {
		return err
	}
	if err := t.noteResult(ctx, tx, m, *given, authors); err != nil {
		return err
	}
	if ctx, err = s.close(ctx, tx, who, t, StateDone); err != nil {
		return err
	}
	var written string
	if len(draft.Parts) > 0 {
		if t.ResultID, written, err = s.file(ctx, tx, t.actor(), draft, "The result"); err != nil {
			return err
		}
	}
	return cmp.Or(t.save(ctx, tx), s.tell(ctx, tx, t.BureauID, "The result of "+s.link(t)+" has gone back. "+written))
}

// fitted cuts a result to what its message can take.
func (s *Service) fitted(m dispatch.Message, text string) string {
	const mark = "\n\n*Cut short. The bureau has the whole result.*"
	cut := text
	if m.Type == dispatch.Mention && len([]rune(text)) > room.MostMessage {
		cut = outline.Clip(text, room.MostMessage-len(mark)-1)
	}
	if cut == text && len(text) <= s.Dispatch.Limits.Bytes {
		return text
	}
	return strings.ToValidUTF8(cut[:max(0, min(len(cut), s.Dispatch.Limits.Bytes-len(mark)))], "") + mark
}

// noteResult notes whose words the result holds, and so its reply in the asker's chat and the mentions in that.
func (t *task) noteResult(ctx context.Context, tx *store.Tx, m dispatch.Message, result dispatch.Result, authors []string) error {
	if err := noteCopy(ctx, tx, t.DeliveryID, authors...); err != nil || m.Type != dispatch.Mention || strings.TrimSpace(result.Text) == "" {
		return err
	}
	mentions, err := query.New(tx).MentionsInReply(ctx, query.MentionsInReplyParams{PlaceID: m.RoomID, CreatedAt: tx.Now, CauseID: m.ID})
	for i := 0; i < len(mentions) && err == nil; i++ {
		err = noteCopy(ctx, tx, mentions[i], authors...)
	}
	if err != nil {
		return fmt.Errorf("note the mentions in a result: %w", err)
	}
	const most = 100 // lines that the reply may have set off
	latest, err := conversation.Page(ctx, tx, m.RoomID, "", most)
	for _, said := range slices.Backward(latest) {
		if said.SenderID == t.BureauID && said.At == tx.Now {
			return noteCopy(ctx, tx, said.ID, authors...)
		}
	}
	return err
}

// close gives a task its last state, and cancels the subtasks that still wait.
func (s *Service) close(ctx context.Context, tx *store.Tx, who access.Actor, t *task, state State) (context.Context, error) {
	t.State = string(state)
	if err := t.save(ctx, tx); err != nil {
		return ctx, err
	}
	ctx, err := s.emit(t.following(ctx, t.EventID), tx, who, Closed, t, bus.Detail{"state": t.State})
	if err != nil {
		return ctx, err
	}
	subtasks, err := t.subtasks(ctx, tx)
	for i := 0; i < len(subtasks) && err == nil; i++ {
		err = s.withdraw(ctx, tx, subtasks[i])
	}
	return ctx, err
}

func (s *Service) decline(ctx context.Context, tx *store.Tx, who access.Actor, t *task) error {
	ctx, err := s.close(ctx, tx, who, t, StateDeclined)
	if err != nil {
		return err
	}
	if err := s.tell(ctx, tx, t.BureauID, "This bureau has declined "+s.link(t)+"."); err != nil {
		return err
	}
	return s.Dispatch.Fail(ctx, tx, t.actor(), t.claim(), dispatch.Failure{Reason: "The bureau declined it.", Final: true})
}

// Answer is a member's own result for a task, or their refusal of it.
type Answer struct {
	Ref
	dispatch.Result
	Decline bool `json:"decline,omitempty" doc:"In place of a result. The asker is given no reason."`
}

// Answer ends an open task without its split, whose subtasks are canceled.
func (s *Service) Answer(ctx context.Context, tx *store.Tx, who access.Actor, in Answer) error {
	t, err := hold(ctx, tx, who, in.Ref)
	if err != nil {
		return err
	}
	text := Prose(in.Text, in.Data)
	switch {
	case !t.state().Open():
		return t.wrongState()
	case in.Decline == (strings.TrimSpace(text) != ""):
		return fault.New(fault.Invalid, "Give a result, or else decline.")
	case in.Decline:
		return s.decline(ctx, tx, who, t)
	}
	t.AnswererID = who.Person
	return s.finish(ctx, tx, who, t, []piece{{depth: 2, text: text, personID: who.Person}}, &in.Result)
}

// OnDeliveryEnded cancels the tasks that a bureau no longer holds, as their message has ended or their time has run out.
func (s *Service) OnDeliveryEnded(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["state"] == string(dispatch.Done) && event.ActorID != access.System.ID { // its only holder answered: the usual case costs nothing
		return nil
	}
	rows, err := query.New(tx).TasksOfMessage(ctx, event.Subject)
	if err != nil {
		return fmt.Errorf("read a message's bureaus: %w", err)
	}
	for _, row := range rows {
		if !State(row.State).Open() || event.Type == dispatch.Failed && event.Detail["task"] != row.DeliveryID {
			continue
		}
		t, err := hold(ctx, tx, access.System, Ref{row.BureauID, row.Number})
		if err != nil {
			return err
		} else if !t.state().Open() {
			continue
		}
		after, err := s.close(ctx, tx, t.actor(), t, StateCanceled)
		if err != nil {
			return err
		}
		if err := s.tell(after, tx, t.BureauID, "No result is wanted for "+s.link(t)+" any more: it was canceled, or its time ran out."); err != nil {
			return err
		}
	}
	return nil
}
