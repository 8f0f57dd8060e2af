package dispatch

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/workspace/dispatch/internal/query"
)

// State is where a message stands.
type State string

const (
	Open State = "open"
	// Evaluating and Voting mean that its results wait for an evaluator, or for the room.
	Evaluating State = "evaluating"
	Voting     State = "voting"
	Done       State = "done"
	Dead       State = "dead"
	Canceled   State = "canceled"
)

// Settled reports whether nothing more will come of a message, short of a person's retry.
func (s State) Settled() bool { return s == Done || s == Dead || s == Canceled }

// Chooser is what picks the best result of a message to all.
type Chooser string

const (
	ByEvaluator  Chooser = "evaluator"
	ByRoom       Chooser = "room"
	ByAcceptance Chooser = "acceptance"
)

// Result answers a message. The zero Result is silence.
type Result struct {
	Text string         `json:"text,omitempty"`
	Data map[string]any `json:"data,omitempty"`
}

func (r Result) silent() bool { return strings.TrimSpace(r.Text) == "" && len(r.Data) == 0 }

// Message is a published message.
type Message struct {
	ID          string         `json:"id"`
	RoomID      string         `json:"roomId,omitempty"`
	SenderID    string         `json:"senderId"`
	Type        string         `json:"type"`
	Text        string         `json:"text"`
	Data        map[string]any `json:"data,omitempty"`
	Erased      bool           `json:"erased,omitempty" doc:"Its author has deleted their account"`
	RecipientID string         `json:"recipientId,omitempty"`
	Role        string         `json:"role,omitempty"`
	Skill       string         `json:"skill,omitempty"`
	Chooser     Chooser        `json:"chooser,omitempty" doc:"Set if it went to all"`
	ChainID     string         `json:"chainId"`
	CauseID     string         `json:"causeId,omitempty" doc:"The message that its sender was handling"`
	Hops        int64          `json:"hops"`
	State       State          `json:"state" enum:"open,evaluating,voting,done,dead,canceled"`
	Reason      string         `json:"reason,omitempty" doc:"Why it is dead, or is put to the room"`
	Result      *Result        `json:"result,omitempty" doc:"The only or the chosen one, once it is done"`
	ResultID    string         `json:"resultId,omitempty" doc:"The task that gave it"`
	Tasks       []Task         `json:"tasks,omitempty"`
	DueAt       *time.Time     `json:"dueAt,omitempty" doc:"When collecting or voting ends"`
	CreatedAt   time.Time      `json:"createdAt"`
	SettledAt   *time.Time     `json:"settledAt,omitempty"`

	countedIn string
}

// Task is one delivery of a message. Its id is also that of its result.
type Task struct {
	ID       string     `json:"id"`
	AgentID  string     `json:"agentId,omitempty" doc:"Whom it is for, or who claimed it last"`
	State    task.State `json:"state" enum:"submitted,working,completed,failed,canceled"`
	Attempts int64      `json:"attempts"`
	Result   *Result    `json:"result,omitempty"`
	Error    string     `json:"error,omitempty" doc:"Why the last attempt failed"`
	Erased   bool       `json:"erased,omitempty"`
	Votes    []string   `json:"votes,omitempty" doc:"The people who voted for it"`
	Accepted []string   `json:"acceptedBy,omitempty"`
	Rejected []string   `json:"rejectedBy,omitempty"`
}

const submitted = string(task.Submitted)

const rolePrefix, skillPrefix = "role:", "skill:"

func named(address, prefix string) string {
	if name, is := strings.CutPrefix(address, prefix); is {
		return name
	}
	return ""
}

func roomID(m query.BusMessage) string {
	if m.Object == "" {
		return ""
	}
	return m.PlaceID
}

func causeOf(m query.BusMessage) bus.Cause { return bus.Cause{ChainID: m.ChainID, EventID: m.EventID} }

func textOf(m query.BusMessage) bus.Text { return bus.Text{Salt: m.Salt, Body: m.Text, Data: m.Data} }

// messageOf leaves out its tasks.
func messageOf(m query.BusMessage) Message {
	return Message{
		ID: m.ID, RoomID: roomID(m), SenderID: m.SenderID, Type: m.Type, Text: m.Text, Data: unpackData(m.Data), Erased: m.Salt == "",
		RecipientID: m.RecipientID, Role: named(m.Address, rolePrefix), Skill: named(m.Address, skillPrefix), Chooser: Chooser(m.Chooser),
		ChainID: m.ChainID, CauseID: m.CauseID, Hops: m.Hops, State: State(m.State), Reason: m.Reason, ResultID: m.ResultID,
		DueAt: store.OptionalTime(m.DueAt), CreatedAt: store.Time(m.CreatedAt), SettledAt: store.OptionalTime(m.SettledAt), countedIn: m.CountedIn,
	}
}

// pack checks what someone wrote, and gives it a salt.
func (s *Service) pack(what, text string, data map[string]any) (bus.Text, error) {
	packed := bus.Text{Salt: bus.NewSalt(), Body: text}
	if len(data) > 0 {
		encoded, err := json.Marshal(data)
		if err != nil {
			return packed, fault.New(fault.Invalid, "%s holds data that is not JSON.", what)
		}
		packed.Data = string(encoded)
	}
	if len(text)+len(packed.Data) > s.Limits.Bytes {
		return packed, fault.New(fault.Invalid, "%s can hold at most %d bytes of text and data. Put more in a document.", what, s.Limits.Bytes)
	}
	return packed, store.CheckText(what, text)
}

func unpackData(packed string) (data map[string]any) {
	if packed != "" {
		_ = json.Unmarshal([]byte(packed), &data) // a broken row fails its digest
	}
	return data
}

// artifact is how a task keeps its result, or why it failed.
func artifact(text bus.Text) string {
	packed, _ := json.Marshal(text) // strings always marshal
	return string(packed)
}

func artifactOf(t query.Task) (text bus.Text) {
	if t.Artifact != "" {
		_ = json.Unmarshal([]byte(t.Artifact), &text) // a broken row fails its digest
	}
	return text
}

func taskOf(t query.Task) Task {
	shown, text := Task{ID: t.ID, AgentID: t.ClaimantID, State: task.State(t.State), Attempts: t.Generation}, artifactOf(t)
	if shown.State == task.Done {
		shown.Result, shown.Erased = &Result{text.Body, unpackData(text.Data)}, text.Salt == ""
	} else {
		shown.Error = text.Body
	}
	return shown
}

func seen(t query.Task) task.Seen { return task.Seen{ID: t.ID, Generation: t.Generation} }

var errMissing = fault.New(fault.NotFound, "There is no such message.")

func one(m query.BusMessage, err error) (query.BusMessage, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return m, errMissing
	} else if err != nil {
		return m, fmt.Errorf("read a bus message: %w", err)
	}
	return m, nil
}

// lock returns a message that nobody else changes until the transaction ends.
func lock(ctx context.Context, tx *store.Tx, id string) (query.BusMessage, error) {
	return one(query.New(tx).LockMessage(ctx, id))
}

func save(ctx context.Context, tx *store.Tx, m query.BusMessage) error {
	return query.New(tx).SaveMessage(ctx, query.SaveMessageParams{
		ID: m.ID, State: m.State, Reason: m.Reason, ResultID: m.ResultID, JudgeID: m.JudgeID, HasOffers: m.HasOffers,
		Hops: m.Hops, EventID: m.EventID, DueAt: m.DueAt, SettledAt: m.SettledAt,
	})
}

// Find returns a message with its tasks and results. It checks no permission.
func Find(ctx context.Context, from store.Querier, id string) (Message, error) {
	m, err := one(query.New(from).GetMessage(ctx, id))
	if err != nil {
		return Message{}, err
	}
	return describeOne(ctx, from, m)
}

func describeOne(ctx context.Context, from store.Querier, m query.BusMessage) (Message, error) {
	messages, err := describe(ctx, from, m)
	if err != nil {
		return Message{}, err
	}
	return messages[0], nil
}

func describe(ctx context.Context, from store.Querier, rows ...query.BusMessage) ([]Message, error) {
	messages, ids, byID := make([]Message, len(rows)), make([]string, len(rows)), map[string]*Message{}
	for i, m := range rows {
		messages[i], ids[i], byID[m.ID] = messageOf(m), m.ID, &messages[i]
	}
	tasks, err := query.New(from).TasksOf(ctx, store.List(ids))
	if err != nil {
		return nil, fmt.Errorf("read a message's tasks: %w", err)
	}
	for _, t := range tasks {
		message, shown := byID[t.SubjectID], taskOf(t)
		if message.Tasks = append(message.Tasks, shown); t.ID == message.ResultID {
			message.Result = shown.Result
		}
	}
	verdicts, err := query.New(from).VerdictsOn(ctx, store.List(ids))
	for _, verdict := range verdicts {
		tasks := byID[verdict.MessageID].Tasks
		switch i := slices.IndexFunc(tasks, func(t Task) bool { return t.ID == verdict.ResultID }); {
		case i < 0:
		case verdict.Vote:
			tasks[i].Votes = append(tasks[i].Votes, verdict.PersonID)
		case verdict.Good:
			tasks[i].Accepted = append(tasks[i].Accepted, verdict.PersonID)
		default:
			tasks[i].Rejected = append(tasks[i].Rejected, verdict.PersonID)
		}
	}
	return messages, err
}

// Candidates returns the results among which the best is chosen, the earliest first. Silence counts only if that is all there is.
func (m Message) Candidates() []Task {
	done := slices.DeleteFunc(slices.Clone(m.Tasks), func(t Task) bool { return t.Result == nil })
	if said := slices.DeleteFunc(slices.Clone(done), func(t Task) bool { return t.Result.silent() }); len(said) > 0 {
		return said
	}
	return done[:min(1, len(done))]
}

// TextOf is the bus.Source of Published, Claimed and Completed.
func TextOf(ctx context.Context, from store.Querier, event bus.Event) (text bus.Text, err error) {
	if event.Type == Completed {
		var t query.Task
		t, err = query.New(from).GetTask(ctx, event.Detail["task"])
		text = artifactOf(t)
	} else {
		var m query.BusMessage
		m, err = query.New(from).GetMessage(ctx, event.Subject)
		text = textOf(m)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return bus.Text{}, nil
	}
	return text, err
}
