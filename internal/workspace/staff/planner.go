package staff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

const (
	planning = `You are the planner. Split the task into a few subtasks that can be done side by side. Each subtask's text must stand alone, ` +
		`since its assignee is told nothing else. Give each to one member, by their number.`
	planSchema = `{"type":"object","additionalProperties":false,"required":["subtasks"],"properties":{"subtasks":{"type":"array","items":
		{"type":"object","additionalProperties":false,"required":["member","text"],"properties":{"member":{"type":"integer"},"text":{"type":"string"}}}}}}`
)

var errNoList = unable(noModel + "Without one I can share out a list: write the steps as `- step`, one on each line, and ask me again.")

// plan proposes a split of a bureau's task. Anywhere else, it says how it would share out the work.
func (c call) plan(ctx context.Context) (dispatch.Finish, error) {
	if c.RoomID == "" {
		return nil, errNoRoom
	}
	ref, err := c.taskMeant(ctx)
	if err != nil {
		return nil, err
	} else if ref.RoomID == "" {
		return c.suggest(ctx)
	}
	unasked := c.Type == bureau.AskSplit
	t, err := c.Bureaus.Read(ctx, c.who, ref)
	if err != nil || unasked && t.State != bureau.StateNew {
		return nil, err
	}
	items, _ := outline.Items(c.Text)
	author, err := c.author(ctx)
	if err != nil {
		return nil, err
	} else if len(items) == 0 {
		items, _ = outline.Items(t.Text)
		author = t.AuthorID
	}
	unattended := len(t.Crew.People) == 0
	parts, err := c.share(ctx, t.Crew, items, author, model.Untrusted("The task", outline.Clip(t.Text, mostRequest)), model.Untrusted("The bureau's memory of it", t.Memory))
	switch failed := fault.Is(err, fault.Invalid); {
	case failed && unattended: // nobody is there to take over
		if len(items) == 0 || len(items) > c.Bureaus.Limits.Subtasks {
			items = []string{cmp.Or(strings.TrimSpace(t.Text), t.Type)}
		}
		if parts, err = c.deal(ctx, t.Crew, items, author); fault.Is(err, fault.Invalid) {
			return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
				return dispatch.Result{}, c.Bureaus.Answer(ctx, tx, c.who, bureau.Answer{Ref: ref, Decline: true})
			}, nil
		}
	case failed && unasked && !c.Models.Available():
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) { // the bureau tells its chat
		return dispatch.Result{}, c.Bureaus.Propose(ctx, tx, c.who, bureau.Split{Ref: ref, Parts: parts, IfFirst: unasked})
	}, nil
}

func (c call) taskMeant(ctx context.Context) (bureau.Ref, error) {
	if number, given := c.Data["task"].(float64); given {
		return bureau.Ref{RoomID: c.RoomID, Number: int64(number)}, nil
	} else if c.Type == bureau.DoSubtask {
		return bureau.Ref{}, nil
	}
	_, rest := outline.Items(c.Text)
	return bureau.Meant(ctx, c.DB.Read(), c.RoomID, rest, bureau.StateNew, bureau.StateProposed)
}

// share divides work among a crew: by the model, unless there is none or the list already says who does what.
func (c call) share(ctx context.Context, crew bureau.Crew, items []string, author string, material ...model.Message) ([]bureau.Part, error) {
	settled := len(items) > 0 && !slices.ContainsFunc(items, func(item string) bool { return item[0] != '@' })
	if settled || !c.Models.Available() || len(crew.Hands) == 0 {
		return c.deal(ctx, crew, items, author)
	}
	const mostMembers = 100
	hands, members := crew.Hands[:min(len(crew.Hands), mostMembers)], []string{}
	for i, p := range hands {
		members = append(members, fmt.Sprintf("%d: %s (%s)", i+1, outline.Clip(p.Name, 100), p.Kind))
	}
	chat, err := c.chatSoFar(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := askFor[struct {
		Subtasks []struct {
			Member int
			Text   string
		}
	}](ctx, c, bureau.Planner, fmt.Sprintf("%s Make at most %d.", planning, c.Bureaus.Limits.Subtasks), planSchema, append(material, chat, model.Untrusted("The members", members))...)
	if err != nil {
		return nil, err
	} else if len(answer.Subtasks) == 0 || len(answer.Subtasks) > c.Bureaus.Limits.Subtasks {
		return nil, errRubbish
	}
	parts := make([]bureau.Part, len(answer.Subtasks))
	for i, sub := range answer.Subtasks {
		if sub.Member < 1 || sub.Member > len(hands) || strings.TrimSpace(sub.Text) == "" {
			return nil, errRubbish
		}
		parts[i] = bureau.Part{Text: sub.Text, Assignee: bureau.Assignee{AssigneeID: hands[sub.Member-1].ID}, PersonID: author}
	}
	return parts, nil
}

// deal gives each item to whom it names, and the rest to the crew in turn.
func (c call) deal(ctx context.Context, crew bureau.Crew, items []string, author string) ([]bureau.Part, error) {
	hands := slices.DeleteFunc(slices.Clone(crew.Hands), func(p room.Participant) bool {
		return p.ID == access.AgentOf(p.OwnerID).ID && !c.Models.Available()
	})
	switch {
	case len(hands) == 0:
		return nil, unable("Nobody here could take a subtask.")
	case len(items) == 0:
		return nil, errNoList
	case len(items) > c.Bureaus.Limits.Subtasks:
		return nil, unable(fmt.Sprintf("A split has at most %d subtasks, and that list has %d.", c.Bureaus.Limits.Subtasks, len(items)))
	}
	parts, err := c.Bureaus.ReadItems(ctx, c.DB.Read(), access.Person(author), c.RoomID, crew, items)
	turn := 0
	for i, part := range parts {
		if known := part.Role != "" || crew.Has(part.AssigneeID); !known || part.Text == "" {
			parts[i] = bureau.Part{Text: items[i], Assignee: bureau.Assignee{AssigneeID: hands[turn%len(hands)].ID}}
			turn++
		}
		parts[i].PersonID = author
	}
	return parts, err
}

// suggest writes a working document of who could do what, from the request's list or else the chat's latest.
func (c call) suggest(ctx context.Context) (dispatch.Finish, error) {
	r, err := room.Find(ctx, c.DB.Read(), c.RoomID)
	if err != nil {
		return nil, err
	}
	crew, err := c.Bureaus.Crew(ctx, c.DB.Read(), r)
	if err != nil {
		return nil, err
	}
	asker, err := c.author(ctx)
	if err != nil {
		return nil, err
	}
	own, _ := outline.Items(c.Text)
	lists, err := c.lists(ctx, own)
	if err != nil {
		return nil, err
	}
	var latest list
	if len(lists) > 0 && (len(own) > 0 || !c.Models.Available()) {
		latest = lists[len(lists)-1]
	}
	parts, err := c.share(ctx, crew, latest.items, latest.personID)
	if err != nil {
		return nil, err
	}
	draft := c.draft("Proposed split")
	for i, part := range parts {
		name, person := crew.Name(part.Assignee)
		if part.PersonID == "" {
			part.PersonID = asker
		}
		draft.Parts = append(draft.Parts, c.part(person, "## "+name), c.part(part.PersonID, fmt.Sprintf("### Step %d\n\n%s", i+1, outline.Under(3, part.Text))))
	}
	return c.write(draft, "Here is [how I would split it](%s). Nothing has been sent to anyone."), nil
}
