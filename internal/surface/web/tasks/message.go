package tasks

import (
	"cmp"
	"encoding/json"
	"slices"

	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/task"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/declared"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

func mountMessage(s *site.Site) {
	// act runs a skill on the message, with further arguments from the visit.
	act := func(pattern, name, notice string, arguments func(*site.Visit) map[string]any) {
		s.Handle("POST /tasks/{id}"+pattern, s.As(name), func(v *site.Visit) error {
			all := arguments(v)
			all["messageId"] = v.Path("id")
			return v.Back(notice, v.Call(name, all, nil))
		})
	}
	none := func(*site.Visit) map[string]any { return map[string]any{} }
	s.Handle("GET /tasks/{id}", s.As("read_bus_message"), showMessage)
	act("/cancel", "cancel_bus_message", "Cancelled.", none)
	act("/retry", "retry_bus_message", "Sent again.", none)
	act("/results/{task}/{verdict}", "judge_bus_result", "", func(v *site.Visit) map[string]any {
		return map[string]any{"resultId": v.Path("task"), "verdict": v.Path("verdict")}
	})
	s.Handle("POST /tasks/{id}/answer/{task}", s.As("complete_bus_task"), complete)
	act("/decline/{task}", "fail_bus_task", "Declined.", func(v *site.Visit) map[string]any {
		return map[string]any{"taskId": v.Path("task"), "final": true}
	})
}

func complete(v *site.Visit) error {
	m, err := v.Site.Dispatch.Read(v, v.Who, v.Path("id"), 0)
	if err != nil {
		return err
	}
	output, err := outputOf(v, m)
	if err != nil {
		return err
	}
	arguments := map[string]any{"taskId": v.Path("task"), "text": v.Text("text")}
	if len(output) > 0 {
		arguments["data"] = Filled(v, output)
	}
	return v.Back("Sent.", v.Call("complete_bus_task", arguments, nil))
}

// outputOf returns what the result of a message must hold, if it calls a declared skill.
func outputOf(v *site.Visit, m dispatch.Message) (declared.Schema, error) {
	skill, err := declared.Find(v, v.Site.Gate.DB.Read(), m.RoomID, m.Skill)
	return skill.Output, err
}

// sheet is the page of one message.
type sheet struct {
	dispatch.Message
	// in is zero for a message that was published in no room.
	in     room.Details
	me     string
	names  map[string]room.Participant
	output declared.Schema
}

func showMessage(v *site.Visit) (err error) {
	s := sheet{me: v.Me.ID}
	if s.Message, err = v.Site.Dispatch.Read(v, v.Who, v.Path("id"), 0); err != nil {
		return err
	}
	if s.RoomID != "" {
		if s.in, err = v.Site.Rooms.Read(v, v.Who, s.RoomID); err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	if s.names, err = namesIn(v, s.Message); err != nil {
		return err
	}
	if s.output, err = outputOf(v, s.Message); err != nil {
		return err
	}
	return v.Show("Task", messagePage(s))
}

func (s sheet) mayJudge() bool { return s.RoomID == "" || rooms.May(s.in, acl.Write) }

func (s sheet) maySteer() bool {
	return s.RoomID == "" || s.SenderID == s.me || s.names[s.SenderID].OwnerID == s.me || rooms.May(s.in, acl.ManageACL)
}

func (s sheet) isCandidate(t dispatch.Task) bool {
	return s.State == dispatch.Voting && slices.ContainsFunc(s.Candidates(), func(other dispatch.Task) bool { return other.ID == t.ID })
}

func (s sheet) verdict(t dispatch.Task, verdict dispatch.Verdict) string {
	return Path(s.ID) + "/results/" + t.ID + "/" + string(verdict)
}

// awaited returns the id of the task that waits for a person, if any.
func awaited(m dispatch.Message, personID string) string {
	if i := slices.IndexFunc(m.Tasks, func(t dispatch.Task) bool { return t.AgentID == personID && t.State.Open() }); i >= 0 {
		return m.Tasks[i].ID
	}
	return ""
}

func addressee(m dispatch.Message, names map[string]room.Participant) string {
	switch {
	case m.RecipientID != "":
		return names[m.RecipientID].Name
	case m.Skill != "":
		return "whoever has the skill " + m.Skill
	case m.Chooser != "":
		return "every " + m.Role
	}
	return "any " + m.Role
}

func summary(m dispatch.Message) string {
	if m.Erased {
		return "Erased with its sender’s account"
	}
	return cmp.Or(ui.Preview(m.Text), m.Skill, m.Type)
}

type look struct{ label, tone string }

var (
	messageLooks = map[dispatch.State]look{
		dispatch.Open: {"Open", ""}, dispatch.Evaluating: {"With the evaluator", ""}, dispatch.Voting: {"Vote", "warm"},
		dispatch.Done: {"Done", "cool"}, dispatch.Dead: {"Dead end", "bad"}, dispatch.Canceled: {"Cancelled", ""},
	}
	taskLooks = map[task.State]look{
		task.Submitted: {"Waiting", ""}, task.Working: {"Working", "warm"}, task.Done: {"Answered", "cool"},
		task.Failed: {"Failed", "bad"}, task.Dropped: {"Cancelled", ""},
	}
)

func indented(data map[string]any) string {
	encoded, _ := json.MarshalIndent(data, "", "  ") // it came from JSON
	return string(encoded)
}
