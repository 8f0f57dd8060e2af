package bureau

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// mostQuoted is how much of a task its chat and its plan repeat, in characters.
const mostQuoted = 2000

// OnReached opens a task for a message that has come to a bureau, and asks the planner for a split.
func (s *Service) OnReached(ctx context.Context, tx *store.Tx, event bus.Event) error {
	r, err := room.Hold(ctx, tx, access.System, event.Detail["bureau"], acl.Write)
	if err != nil {
		return err
	}
	m, err := dispatch.Find(ctx, tx, event.Subject)
	if err != nil {
		return err
	}
	if err := s.admit(ctx, tx, r, m); err != nil {
		return err
	}
	found, err := s.recall(ctx, r, m.Text)
	if err != nil {
		return err
	}
	last, err := query.New(tx).LastNumber(ctx, r.ID)
	if err != nil {
		return fmt.Errorf("number a bureau's task: %w", err)
	}
	t := &task{query.BureauTask{BureauID: r.ID, Number: last + 1, DeliveryID: event.Detail["task"]}, r}
	if ctx, err = s.emit(ctx, tx, t.actor(), Landed, t, bus.Detail{}); err != nil {
		return err
	}
	memory, _ := json.Marshal(found) // strings always marshal
	t.BureauTask, err = query.New(tx).InsertTask(ctx, query.InsertTaskParams{
		ID: store.NewID(), BureauID: r.ID, Number: t.Number, MessageID: m.ID, DeliveryID: t.DeliveryID, Generation: t.delivery(m).Attempts,
		Memory: string(memory), ChainID: m.ChainID, EventID: bus.CauseOf(ctx).EventID, CreatedAt: tx.Now, State: string(StateNew),
	})
	if err != nil {
		return fmt.Errorf("store a bureau's task: %w", err)
	}
	if err := s.welcome(ctx, tx, t, m, len(found)); err != nil {
		return err
	}
	if m.Hops >= int64(s.Dispatch.Limits.Hops) { // its people split it, and the hops then start afresh
		return nil
	}
	_, err = s.Dispatch.Publish(dispatch.Delegating(ctx, m), tx, t.actor(), dispatch.Draft{
		RoomID: r.ID, Type: AskSplit, RecipientID: access.StaffID(Planner), Text: fmt.Sprintf("Propose a split of task %d.", t.Number), Data: map[string]any{"task": t.Number},
	})
	return err
}

// delivery returns the bureau's own task of the bus, among a message's.
func (t *task) delivery(m dispatch.Message) dispatch.Task {
	if i := slices.IndexFunc(m.Tasks, func(held dispatch.Task) bool { return held.ID == t.DeliveryID }); i >= 0 {
		return m.Tasks[i]
	}
	return dispatch.Task{}
}

// admit declines what the bureau could never finish.
func (s *Service) admit(ctx context.Context, from store.Querier, r room.Room, m dispatch.Message) error {
	open, err := openTasks(ctx, from, r.ID)
	if err != nil {
		return err
	}
	causes, err := dispatch.Causes(ctx, from, m.CauseID)
	if err != nil {
		return err
	}
	circles := slices.ContainsFunc(open, func(t query.BureauTask) bool {
		return slices.ContainsFunc(causes, func(cause dispatch.Cause) bool { return cause.MessageID == t.MessageID })
	})
	switch crew, err := s.Crew(ctx, from, r); {
	case err != nil:
		return err
	case circles:
		return dispatch.Decline("It is part of a task that this bureau itself has handed out.")
	case len(open) >= s.Limits.Tasks:
		return dispatch.Decline(fmt.Sprintf("A bureau has at most %d open tasks.", s.Limits.Tasks))
	case len(crew.Hands) == 0:
		return dispatch.Decline("The bureau has nobody to do it.")
	case len(crew.People) == 0 && m.Hops >= int64(s.Dispatch.Limits.Hops):
		return dispatch.Decline("It is at the limit of hops, and the bureau has no person to take it further.")
	}
	return nil
}

func openTasks(ctx context.Context, from store.Querier, bureauID string) ([]query.BureauTask, error) {
	rows, err := query.New(from).ListTasks(ctx, query.ListTasksParams{BureauID: bureauID, Before: math.MaxInt64, Most: math.MaxInt32})
	if err != nil {
		return nil, fmt.Errorf("list a bureau's tasks: %w", err)
	}
	return rows, nil
}

// recalled is a section of a memory document.
type recalled struct{ DocumentID, SectionID string }

// common words would find every memory. Those of up to two letters are left out as well, unless they are capitals.
var common = strings.Fields(`about after all also and any are been before but can could did does for from had has have her him his how
	into its may more need needs not now our out please she should some than that the their them then there these they this those
	want was were what when where which who why will with would you your`)

// recall returns the sections of a bureau's memory that share the most telling words with a task.
func (s *Service) recall(ctx context.Context, r room.Room, text string) (found []recalled, err error) {
	const mostFound, mostWords = 5, 100
	var words []string
	text = strings.ReplaceAll(outline.Clip(text, mostQuoted), "@"+r.Title, " ")
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsPunct(c) && c != '#' }) {
		telling := len(word) > 2 && !slices.Contains(common, strings.ToLower(word)) || len(word) == 2 && word == strings.ToUpper(word)
		if telling && len(words) < mostWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	search := document.Query{Text: strings.Join(words, " "), RoomID: r.ID, Binding: document.Memory, Any: true, Limit: mostFound}
	hits, err := s.Documents.Search(ctx, access.Bureau(r.ID), search)
	if fault.Is(err, fault.Invalid) { // in some scripts each character is a term
		search.Text = outline.Clip(search.Text, mostWords)
		hits, err = s.Documents.Search(ctx, access.Bureau(r.ID), search)
	}
	for _, hit := range hits {
		found = append(found, recalled{hit.DocumentID, hit.SectionID})
	}
	return found, err
}

func (s *Service) welcome(ctx context.Context, tx *store.Tx, t *task, m dispatch.Message, found int) error {
	author, err := AuthorOf(ctx, tx, m.ID)
	if err != nil {
		return err
	}
	kind := ", of the type `" + m.Type + "`"
	if m.Type == dispatch.Mention || m.Type == DoSubtask || m.Type == "task" { // these say nothing of the work
		kind = ""
	}
	line := fmt.Sprintf("Here is %s%s.\n\n%s", s.link(t), kind, outline.Quote(outline.Clip(Prose(m.Text, m.Data), mostQuoted)))
	if err := s.tell(ctx, tx, t.BureauID, line, author); err != nil {
		return err
	}
	memory := "This bureau’s memory has nothing on " + s.link(t) + "."
	if found == 1 {
		memory = "This bureau’s memory has a passage that may help: see " + s.link(t) + "."
	} else if found > 1 {
		memory = fmt.Sprintf("This bureau’s memory has %d passages that may help: see %s.", found, s.link(t))
	}
	return s.tell(ctx, tx, t.BureauID, memory+" Answer it on its page, or split it here with a list such as `- @Name: what to do`.")
}

// Prose is the text and the data of a message or a result, as Markdown.
func Prose(text string, data map[string]any) string {
	if _, mention := data["chatMessageId"]; mention || len(data) == 0 {
		return text
	}
	encoded, _ := json.MarshalIndent(data, "", "  ") // it was decoded from JSON, and no line of it can end a fence
	return strings.TrimSpace(outline.Under(0, text) + "\n\n```json\n" + string(encoded) + "\n```")
}
