package bureau

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Summary is a task in a list.
type Summary struct {
	Ref
	State     State            `json:"state" enum:"new,proposed,running,done,declined,canceled"`
	Asker     room.Participant `json:"asker"`
	Type      string           `json:"type"`
	Text      string           `json:"text" doc:"Markdown, with the message's data. A list gives only its start."`
	Erased    bool             `json:"erased,omitempty" doc:"Its text is gone with its author's account, or with the room that asked"`
	URL       string           `json:"url"`
	ChainID   string           `json:"chainId"`
	CreatedAt time.Time        `json:"createdAt"`
}

// View is all of a task.
type View struct {
	Summary
	Memory   []document.Hit     `json:"memory" doc:"What the bureau's memory had on it as it landed"`
	Split    int64              `json:"split" doc:"The number of the latest split, or 0"`
	Proposer *room.Participant  `json:"proposer,omitempty"`
	Subtasks []Subtask          `json:"subtasks"`
	Agreed   []room.Participant `json:"agreed"`
	Lacking  int                `json:"lacking" doc:"How many more people must agree"`
	PlanID   string             `json:"planId,omitempty" doc:"The plan's document"`
	ResultID string             `json:"resultId,omitempty" doc:"The result's document"`
	Result   *dispatch.Result   `json:"result,omitempty" doc:"What went back"`

	Crew Crew `json:"-"`
	// AuthorID is the person whose words the task is.
	AuthorID string `json:"-"`
}

// Subtask is one part of a split.
type Subtask struct {
	Number    int64             `json:"subtask"`
	Text      string            `json:"text" doc:"Empty once erased"`
	Assignee  *room.Participant `json:"assignee,omitempty"`
	Role      string            `json:"role,omitempty"`
	Progress  Progress          `json:"state" enum:"unsent,waiting,done,dead,dropped"`
	Reason    string            `json:"reason,omitempty" doc:"Why it is dead"`
	MessageID string            `json:"messageId,omitempty"`
	TaskID    string            `json:"taskId,omitempty" doc:"While it waits: its assignee gives this to complete_bus_task"`
	Result    *dispatch.Result  `json:"result,omitempty"`
}

// Listing chooses a bureau's tasks.
type Listing struct {
	RoomID string `json:"roomId" maxLength:"100" doc:"The bureau"`
	Closed bool   `json:"closed,omitempty" doc:"Also those that are over"`
	Before int64  `json:"before,omitempty" minimum:"1" doc:"A task's number, for the 100 before it"`
}

// List returns a bureau's tasks, the newest first.
func (s *Service) List(ctx context.Context, who access.Actor, in Listing) ([]Summary, error) {
	const most, longest = 100, 300
	from := s.DB.Read()
	r, err := room.Get(ctx, from, who, in.RoomID, acl.Read)
	if err != nil {
		return nil, err
	}
	rows, err := query.New(from).ListTasks(ctx, query.ListTasksParams{BureauID: r.ID, Before: cmp.Or(in.Before, math.MaxInt64), Closed: in.Closed, Most: most})
	if err != nil {
		return nil, fmt.Errorf("list a bureau's tasks: %w", err)
	}
	summaries := make([]Summary, len(rows))
	for i, row := range rows {
		if summaries[i], _, err = s.summary(ctx, &task{row, r}); err != nil {
			return nil, err
		}
		summaries[i].Text = outline.Clip(summaries[i].Text, longest)
	}
	return summaries, nil
}

func (s *Service) summary(ctx context.Context, t *task) (Summary, dispatch.Message, error) {
	m, err := messageOrNone(ctx, s.DB.Read(), t.MessageID)
	if err != nil {
		return Summary{}, m, err
	}
	names, err := s.Rooms.Names(ctx, s.DB.Read(), m.SenderID)
	return Summary{t.ref(), t.state(), names[m.SenderID], m.Type, Prose(m.Text, m.Data), m.Erased, s.Origin + t.ref().Path(), t.ChainID, store.Time(t.CreatedAt)}, m, err
}

// Read returns a task to someone who may read its bureau.
func (s *Service) Read(ctx context.Context, who access.Actor, ref Ref) (v View, err error) {
	from := s.DB.Read()
	r, err := room.Get(ctx, from, who, ref.RoomID, acl.Read)
	if err != nil {
		return v, err
	}
	t, err := find(ctx, from, r, ref.Number)
	if err != nil {
		return v, err
	}
	summary, m, err := s.summary(ctx, t)
	if err != nil {
		return v, err
	}
	v = View{Summary: summary, Split: t.Split}
	if held := t.delivery(m); t.state() == StateDone && !held.Erased {
		v.Result = held.Result
	}
	for id, shown := range map[string]*string{t.PlanID: &v.PlanID, t.ResultID: &v.ResultID} {
		if _, err := document.Get(ctx, from, who, id, acl.Read); err == nil {
			*shown = id
		} else if !fault.Is(err, fault.NotFound) {
			return v, err
		}
	}
	if v.AuthorID, err = AuthorOf(ctx, from, t.MessageID); err != nil {
		return v, err
	}
	if v.Memory, err = s.memory(ctx, who, t); err != nil {
		return v, err
	}
	if v.Crew, err = s.Crew(ctx, from, r); err != nil {
		return v, err
	}
	if v.Agreed, v.Lacking, err = t.tally(ctx, from, v.Crew); err != nil {
		return v, err
	} else if t.state() != StateProposed {
		v.Lacking = 0
	}
	return v, s.addSplit(ctx, t, &v)
}

func (s *Service) addSplit(ctx context.Context, t *task, v *View) error {
	subtasks, err := t.subtasks(ctx, s.DB.Read())
	if err != nil {
		return err
	}
	ids := []string{t.ProposerID}
	for _, sub := range subtasks {
		ids = append(ids, sub.AssigneeID)
	}
	names, err := s.Rooms.Names(ctx, s.DB.Read(), ids...)
	name := func(id string) *room.Participant {
		if id == "" {
			return nil
		}
		return new(names[id])
	}
	v.Proposer, v.Subtasks = name(t.ProposerID), make([]Subtask, len(subtasks))
	for i, sub := range subtasks {
		shown := Subtask{Number: sub.Number, Text: sub.Text, Assignee: name(sub.AssigneeID), Role: sub.Role, Progress: sub.progress(t), MessageID: sub.MessageID, Result: sub.message.Result}
		switch tasks := sub.message.Tasks; {
		case shown.Progress == Dead && sub.message.State == dispatch.Canceled:
			shown.Reason = "It was canceled."
		case shown.Progress == Dead:
			shown.Reason = cmp.Or(sub.message.Reason, "It could not be sent to them.")
		case shown.Progress == Waiting:
			if at := slices.IndexFunc(tasks, func(held dispatch.Task) bool { return held.State.Open() }); at >= 0 {
				shown.TaskID = tasks[at].ID
			}
		}
		v.Subtasks[i] = shown
	}
	return err
}

// memory returns the sections that were found for a task as they are now, as far as who may read them.
func (s *Service) memory(ctx context.Context, who access.Actor, t *task) ([]document.Hit, error) {
	const longest = 600
	var found []recalled
	if err := json.Unmarshal([]byte(t.Memory), &found); err != nil {
		return nil, fmt.Errorf("read a task's memory: %w", err)
	}
	hits := []document.Hit{}
	for _, one := range found {
		d, err := s.Documents.Read(ctx, who, one.DocumentID, 0)
		if fault.Is(err, fault.NotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		hit := document.Hit{DocumentID: d.ID, Title: d.Title, SectionID: one.SectionID, Snippet: d.Markdown}
		if i := slices.IndexFunc(d.Sections, func(section document.Section) bool { return section.ID == one.SectionID }); i >= 0 {
			hit.Heading, hit.Snippet = d.Sections[i].Heading, d.Sections[i].Body
		} else if one.SectionID != document.TitleID {
			continue
		}
		hit.Snippet = outline.Clip(outline.PlainText(outline.Clip(hit.Snippet, 4*longest)), longest)
		hits = append(hits, hit)
	}
	return hits, nil
}
