package chat

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/internal/core/conversation"
	"parley/internal/core/store"
)

// Kind is what sort of thing an Entry is.
type Kind string

const (
	// Said is the person's message. It begins a turn.
	Said Kind = "said"
	// Outcome is an approval that was settled: its one Call is what was asked. It begins a turn.
	Outcome Kind = "outcome"
	// Reply is one step of the agent's: text, calls or both.
	Reply Kind = "reply"
	// Notice is Parley's own word, such as that the run was stopped.
	Notice Kind = "notice"

	// These are stored as messages of their own, and read as part of a Call.
	resultKind Kind = "result"
	cardKind   Kind = "card"
	effectKind Kind = "effect"
)

// The states of an Outcome.
const (
	Approved = "approved"
	Denied   = "denied"
	Lapsed   = "lapsed"
)

// The states of a Notice. After the first two, the local tier answers.
const (
	NoModel     = "no_model"
	ModelFailed = "model_failed"
	Stopped     = "stopped"
	AtLimit     = "limit"
	Failed      = "failed"
)

// Entry is one thing in a thread.
type Entry struct {
	ID    string    `json:"id"`
	Turn  string    `json:"turnId"`
	Kind  Kind      `json:"kind" enum:"said,outcome,reply,notice"`
	State string    `json:"state,omitempty" doc:"An outcome's: approved, denied or lapsed. A notice's: no_model, model_failed, stopped, limit or failed."`
	Text  string    `json:"text"`
	Calls []Call    `json:"calls,omitempty"`
	At    time.Time `json:"createdAt"`
	// Note is the Echo of a reply of the local tier's, for that tier alone.
	Note string `json:"-"`

	echo string
	// local means that the local tier wrote it. exposed means that a model did, with memory
	// or another server's descriptions of its tools in the prompt.
	local, exposed bool
}

// Call is the use of a skill.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments" doc:"As the model wrote them, which may not be JSON"`
	// Result is nil while it runs.
	Result *Result `json:"result,omitempty"`
	Cards  []Card  `json:"cards,omitempty"`

	echo string
	// changed means that the skill has committed a change.
	changed bool
}

// Result is what came of a Call.
type Result struct {
	Success bool `json:"success"`
	// Data is the skill's output, or a refusal's details.
	Data  json.RawMessage `json:"data,omitempty"`
	Error string          `json:"error,omitempty"`
	// Waiting means that it has not run, and waits for the approval in the call's Cards.
	Waiting bool `json:"waiting,omitempty"`
	// Shortened means that Data has lost the ends of its long lists and texts.
	Shortened bool `json:"shortened,omitempty"`
	// Foreign means that it may hold words that are neither the person's nor Parley's.
	Foreign bool `json:"foreign,omitempty"`
}

// The kinds of Card.
const (
	ApprovalCard = "approval"
	QuestionCard = "question"
)

// Card names an approval or a question that a call raised. Only its person may be shown what it says.
type Card struct {
	Kind string `json:"kind" enum:"approval,question"`
	ID   string `json:"id"`
}

// parts is how an entry is stored: itself, and then its calls.
func (e Entry) parts() []conversation.Part {
	parts := []conversation.Part{{Text: e.Text, Data: map[string]string{
		"kind": string(e.Kind), "turn": e.Turn, "state": e.State, "echo": e.echo, "note": e.Note,
		"local": strconv.FormatBool(e.local), "exposed": strconv.FormatBool(e.exposed),
	}}}
	for _, call := range e.Calls {
		parts = append(parts, conversation.Part{Text: call.Arguments, Data: map[string]string{"id": call.ID, "name": call.Name, "echo": call.echo}})
	}
	return parts
}

// slot names a call: models repeat their own ids. An empty entry is the one that began the turn.
type slot struct {
	turn, entry string
	index       int
}

// note is a message that adds a result, a card or an effect to the call.
func (at slot) note(kind Kind, value any) []conversation.Part {
	text, _ := json.Marshal(value) // plain structs, and JSON that was marshalled here
	return []conversation.Part{{Text: string(text), Data: map[string]string{
		"kind": string(kind), "turn": at.turn, "entry": at.entry, "index": strconv.Itoa(at.index),
	}}}
}

// turn is the entry that began one, and those that answer it.
type turn []Entry

// fold reads stored messages as turns. A queued message is stored among the steps
// of the turn before it, and steps whose beginning is not there are left out.
func fold(messages []conversation.Message) (turns []turn, err error) {
	places := map[string]int{}
	for _, message := range messages {
		head := message.Parts[0]
		entry := Entry{
			ID: message.ID, Turn: head.Data["turn"], Kind: Kind(head.Data["kind"]), State: head.Data["state"],
			Text: head.Text, At: store.Time(message.At), echo: head.Data["echo"], Note: head.Data["note"],
			local: head.Data["local"] == "true", exposed: head.Data["exposed"] == "true",
		}
		for _, part := range message.Parts[1:] {
			entry.Calls = append(entry.Calls, Call{ID: part.Data["id"], Name: part.Data["name"], Arguments: part.Text, echo: part.Data["echo"]})
		}
		switch place, begun := places[entry.Turn]; {
		case entry.Kind == Said || entry.Kind == Outcome:
			places[entry.Turn], turns = len(turns), append(turns, turn{entry})
		case !begun:
		case entry.Kind == Reply || entry.Kind == Notice:
			turns[place] = append(turns[place], entry)
		default:
			if err := turns[place].attach(head); err != nil {
				return nil, err
			}
		}
	}
	return turns, nil
}

func (t turn) attach(note conversation.Part) error {
	index, err := strconv.Atoi(note.Data["index"])
	if err != nil {
		return err
	}
	call := &t[max(0, slices.IndexFunc(t, func(e Entry) bool { return e.ID == note.Data["entry"] }))].Calls[index]
	switch Kind(note.Data["kind"]) {
	case resultKind:
		call.Result = nil // a later one replaces it whole
		err = json.Unmarshal([]byte(note.Text), &call.Result)
	case cardKind:
		var card Card
		if err = json.Unmarshal([]byte(note.Text), &card); !slices.Contains(call.Cards, card) {
			call.Cards = append(call.Cards, card)
		}
	default:
		call.changed = true
	}
	return err
}

// open returns the calls that have no result yet.
func (t turn) open() map[slot]Call {
	open := map[slot]Call{}
	for _, entry := range t {
		for i, call := range entry.Calls {
			if entry.Kind == Reply && call.Result == nil {
				open[slot{entry.Turn, entry.ID, i}] = call
			}
		}
	}
	return open
}

// calls returns all that the turn called.
func (t turn) calls() (calls []Call) {
	for _, entry := range t {
		calls = append(calls, entry.Calls...)
	}
	return calls
}

func (t turn) noticed(state string) bool {
	return slices.ContainsFunc(t, func(e Entry) bool { return e.Kind == Notice && e.State == state })
}

// text is all that was said in answer.
func (t turn) text() string {
	var said []string
	for _, entry := range t[1:] {
		if text := strings.TrimSpace(entry.Text); text != "" {
			said = append(said, text)
		}
	}
	return strings.Join(said, "\n\n")
}
