// Package bureaus is the page of a task that a bureau has taken.
package bureaus

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/room"
)

func Mount(s *site.Site) {
	const task = "/bureaus/{id}/tasks/{task}"
	// act runs a skill on the task, with further arguments from the visit.
	act := func(pattern, name, notice string, arguments func(*site.Visit) map[string]any) {
		s.Handle("POST "+task+pattern, s.As(name), func(v *site.Visit) error {
			ref, err := refOf(v)
			if err != nil {
				return err
			}
			all := arguments(v)
			all["roomId"], all["task"] = ref.RoomID, ref.Number
			return v.Back(notice, v.Call(name, all, nil))
		})
	}
	s.Handle("GET "+task, s.As("read_bureau_task"), show)
	act("/split", "propose_split", "Proposed.", func(v *site.Visit) map[string]any { return map[string]any{"list": v.Text("list")} })
	act("/splits/{split}/agree", "agree_to_split", "Agreed.", func(v *site.Visit) map[string]any { return map[string]any{"split": number(v, "split")} })
	act("/subtasks/{subtask}/send", "redirect_subtask", "Sent.", func(v *site.Visit) map[string]any {
		return map[string]any{"subtask": number(v, "subtask"), "assigneeId": v.Text("assignee")}
	})
	act("/subtasks/{subtask}/drop", "redirect_subtask", "Dropped.", func(v *site.Visit) map[string]any {
		return map[string]any{"subtask": number(v, "subtask"), "drop": true}
	})
	act("/answer", "answer_bureau_task", "Answered.", func(v *site.Visit) map[string]any { return map[string]any{"text": v.Text("text")} })
	act("/decline", "answer_bureau_task", "Declined.", func(*site.Visit) map[string]any { return map[string]any{"decline": true} })
}

// number returns 0 for a part of the address that is no number.
func number(v *site.Visit, name string) int64 {
	n, err := strconv.ParseInt(v.Path(name), 10, 32)
	if err != nil {
		return 0
	}
	return n
}

func refOf(v *site.Visit) (bureau.Ref, error) {
	ref := bureau.Ref{RoomID: v.Path("id"), Number: number(v, "task")}
	if ref.Number < 1 {
		return ref, fault.New(fault.NotFound, "There is no such task.")
	}
	return ref, nil
}

// sheet is a task's page.
type sheet struct {
	bureau.View
	room room.Details
	me   string
}

func show(v *site.Visit) (err error) {
	t := sheet{me: v.Me.ID}
	if t.room, err = rooms.Read(v); err != nil {
		return err
	}
	ref, err := refOf(v)
	if err != nil {
		return err
	}
	if t.View, err = v.Site.Bureaus.Read(v, v.Who, ref); err != nil {
		return err
	}
	return v.Show(fmt.Sprintf("Task %d · %s", t.Number, t.room.Room.Title), taskPage(t))
}

func (t sheet) mayAct() bool { return t.State.Open() && rooms.May(t.room, acl.Write) }

func (t sheet) isMe(p room.Participant) bool { return p.ID == t.me }

// mayAgree holds too for someone who has, once others' leaving has made that enough.
func (t sheet) mayAgree() bool {
	decides := len(t.Crew.People) == 0 || slices.ContainsFunc(t.Crew.People, t.isMe)
	return t.State == bureau.StateProposed && t.mayAct() && decides && (t.Lacking == 0 || !slices.ContainsFunc(t.Agreed, t.isMe))
}

func (t sheet) agreement() string {
	var names []string
	for _, p := range t.Agreed {
		names = append(names, p.Name)
	}
	said := "Nobody has agreed yet."
	if len(names) > 0 {
		said = "Agreed by " + strings.Join(names, ", ") + "."
	}
	switch {
	case t.Lacking > 0:
		return said + " It needs " + ui.Count(t.Lacking, "more person", "more people") + "."
	case len(names) == 0 && t.State != bureau.StateProposed:
		return ""
	}
	return said
}

// list is the split as it would be typed, to start another from.
func (t sheet) list() string {
	var lines strings.Builder
	for _, sub := range t.Subtasks {
		name := sub.Role
		if sub.Assignee != nil {
			name = sub.Assignee.Name
		}
		fmt.Fprintf(&lines, "- @%s: %s\n", name, strings.Join(strings.Fields(sub.Text), " "))
	}
	return lines.String()
}

func (t sheet) handles() string {
	const most = 12
	var names []string
	for _, p := range t.Crew.Hands[:min(most, len(t.Crew.Hands))] {
		names = append(names, "@"+p.Name)
	}
	return "One subtask on each line. You can name " + strings.Join(append(names, "a built-in agent, or a role."), ", ")
}

func (t sheet) assignees(sub bureau.Subtask) []ui.Option {
	options := []ui.Option{{Label: assignee(sub) + ", again"}}
	for _, p := range slices.Concat(t.Crew.Hands, t.Crew.Staff) {
		if sub.Assignee == nil || sub.Assignee.ID != p.ID {
			options = append(options, ui.Option{Value: p.ID, Label: p.Name})
		}
	}
	return options
}

func (t sheet) at(sub bureau.Subtask, action string) string {
	return fmt.Sprintf("%s/subtasks/%d/%s", t.Path(), sub.Number, action)
}

func assignee(sub bureau.Subtask) string {
	if sub.Assignee == nil {
		return "Any " + sub.Role
	}
	return sub.Assignee.Name
}

type look struct{ label, tone string }

var (
	stateLooks = map[bureau.State]look{
		bureau.StateNew: {"Needs a split", "warm"}, bureau.StateProposed: {"Needs agreement", "warm"}, bureau.StateRunning: {"Under way", ""},
		bureau.StateDone: {"Done", "cool"}, bureau.StateDeclined: {"Declined", ""}, bureau.StateCanceled: {"Cancelled", ""},
	}
	progressLooks = map[bureau.Progress]look{
		bureau.Unsent: {"Not sent", ""}, bureau.Waiting: {"Waiting", ""}, bureau.Done: {"Done", "cool"}, bureau.Dead: {"No result", "bad"}, bureau.Dropped: {"Dropped", ""},
	}
)

const erased = "Its text has been erased."

func preview(t bureau.Summary) string {
	if t.Erased {
		return erased
	} else if words := ui.Unmarked(t.Text); words != "" {
		return words
	}
	return t.Type
}
