package bureau

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

// Assignee is whom a subtask is for: one of the crew, or the first ready agent of a role.
type Assignee struct {
	AssigneeID string `json:"assigneeId,omitempty" maxLength:"100" doc:"A member, a built-in agent, or a bureau in this one"`
	Role       string `json:"role,omitempty" maxLength:"64" doc:"In place of assigneeId"`
}

// Part is a subtask in a proposal.
type Part struct {
	Text string `json:"text" minLength:"1" doc:"All that its assignee is told"`
	Assignee
	// PersonID is whose words they are, if not the proposer's.
	PersonID string `json:"-"`
}

// Split is a proposal of how to divide a task.
type Split struct {
	Ref
	Parts []Part `json:"subtasks,omitempty"`
	List  string `json:"list,omitempty" doc:"In place of subtasks: lines such as - @Bo: draft the budget"`
	// IfFirst makes it do nothing once anyone else has acted on the task.
	IfFirst bool `json:"-"`
}

// Propose replaces a task's split, and with it all agreement. A person who proposes one agrees to it.
func (s *Service) Propose(ctx context.Context, tx *store.Tx, who access.Actor, split Split) error {
	t, err := hold(ctx, tx, who, split.Ref)
	if err != nil || split.IfFirst && t.state() != StateNew {
		return err
	}
	crew, err := s.Crew(ctx, tx, t.room)
	if err != nil {
		return err
	}
	parts, err := s.checkSplit(ctx, tx, who, t, crew, split)
	if err != nil {
		return err
	}
	return s.propose(ctx, tx, who, t, crew, parts)
}

// checkSplit writes nothing. Its refusals quote nobody, as the chat may be told them.
func (s *Service) checkSplit(ctx context.Context, from store.Querier, who access.Actor, t *task, crew Crew, split Split) (parts []Part, err error) {
	if !t.state().Splittable() {
		return nil, t.wrongState()
	}
	if parts = split.Parts; strings.TrimSpace(split.List) != "" {
		items, _ := outline.Items(split.List)
		if len(parts) > 0 {
			return nil, fault.New(fault.Invalid, "Give subtasks or a list, not both.")
		} else if parts, err = s.ReadItems(ctx, from, who, t.BureauID, crew, items); err != nil {
			return nil, err
		}
	}
	if len(parts) == 0 || len(parts) > s.Limits.Subtasks {
		return nil, fault.New(fault.Invalid, "A split has 1 to %d subtasks, each a line such as `- @Name: what to do`.", s.Limits.Subtasks)
	}
	for i, part := range parts {
		if strings.TrimSpace(part.Text) == "" || len(part.Text) > s.Dispatch.Limits.Bytes {
			return nil, fault.New(fault.Invalid, "Subtask %d needs a text of 1 to %d bytes.", i+1, s.Dispatch.Limits.Bytes)
		}
		if err := cmp.Or(store.CheckText("A subtask", part.Text), s.checkAssignee(ctx, from, t, crew, part.Assignee, int64(i+1))); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (s *Service) checkAssignee(ctx context.Context, from store.Querier, t *task, crew Crew, to Assignee, number int64) (err error) {
	fits := to.Role == "" && crew.Has(to.AssigneeID)
	if to.Role != "" && to.AssigneeID == "" {
		fits, err = s.served(ctx, from, t.BureauID, to.Role)
	}
	if err == nil && !fits {
		return fault.New(fault.Invalid, "Subtask %d is for nobody here. Give it to one member, to a bureau in this one, or to a role that is served here.", number)
	}
	return err
}

func (s *Service) served(ctx context.Context, from store.Querier, roomID, role string) (bool, error) {
	servers, err := s.Dispatch.Servers(ctx, from, access.System, roomID)
	return slices.ContainsFunc(servers, func(server dispatch.Server) bool { return server.ID != roomID && slices.Contains(server.Roles, role) }), err
}

func (s *Service) propose(ctx context.Context, tx *store.Tx, who access.Actor, t *task, crew Crew, parts []Part) error {
	t.State, t.Split, t.ProposerID = string(StateProposed), t.Split+1, who.ID
	ctx, err := s.emit(t.following(ctx, t.EventID), tx, who, Proposed, t, t.splitDetail())
	if err != nil {
		return err
	}
	t.SplitEventID = bus.CauseOf(ctx).EventID
	if err := errors.Join(t.save(ctx, tx), t.clearSplit(ctx, tx)); err != nil {
		return err
	}
	subtasks := make([]query.BureauSubtask, len(parts))
	for i, part := range parts {
		subtasks[i] = query.BureauSubtask{TaskID: t.ID, Number: int64(i + 1), Text: strings.TrimSpace(part.Text), PersonID: part.PersonID, AssigneeID: part.AssigneeID, Role: part.Role}
		if part.PersonID == "" {
			subtasks[i].PersonID = who.Person
		}
		if err := saveSubtask(ctx, tx, subtasks[i]); err != nil {
			return err
		}
	}
	if who.Decides() && has(crew.People, who.Person) {
		if _, err := query.New(tx).Agree(ctx, query.AgreeParams{TaskID: t.ID, PersonID: who.Person}); err != nil {
			return fmt.Errorf("note an agreement: %w", err)
		}
	}
	lacking, err := s.startIfAgreed(ctx, tx, t, crew)
	if err != nil || lacking == 0 {
		return err
	}
	const longest = 200
	line, quoted := "A split of "+s.link(t)+" is proposed:\n", []string{}
	for _, sub := range subtasks[:min(len(subtasks), room.MostMessage/(5*longest))] {
		name, person := crew.Name(Assignee{sub.AssigneeID, sub.Role})
		line += fmt.Sprintf("\n%d. **%s**: %s", sub.Number, name, outline.Escape(outline.Clip(sub.Text, longest)))
		quoted = append(quoted, person, sub.PersonID)
	}
	return s.tell(ctx, tx, t.BureauID, line+"\n\n"+needs(lacking)+" Say `agreed`, or propose another.", quoted...)
}

func needs(lacking int) string {
	if lacking == 1 {
		return "It starts once one more person agrees."
	}
	return fmt.Sprintf("It starts once %d more people agree.", lacking)
}

func (t *task) splitDetail() bus.Detail { return bus.Detail{"split": strconv.FormatInt(t.Split, 10)} }

func (t *task) clearSplit(ctx context.Context, tx *store.Tx) error {
	if err := errors.Join(query.New(tx).DeleteSubtasks(ctx, t.ID), query.New(tx).DeleteAgreements(ctx, t.ID)); err != nil {
		return fmt.Errorf("clear a split: %w", err)
	}
	return nil
}

// Agreement is a person's yes to a split.
type Agreement struct {
	Ref
	Split int64 `json:"split" minimum:"1" doc:"The number of the split that you read"`
}

// Agree notes a person's yes, and starts the task if that was the last one needed. Saying it again counts again, as people may have left.
func (s *Service) Agree(ctx context.Context, tx *store.Tx, who access.Actor, in Agreement) error {
	t, err := hold(ctx, tx, who, in.Ref)
	if err != nil {
		return err
	}
	crew, err := s.Crew(ctx, tx, t.room)
	switch {
	case err != nil:
		return err
	case t.state() == StateRunning && in.Split == t.Split:
		return nil
	case t.state() == StateProposed && in.Split != t.Split:
		return fault.New(fault.Conflict, "The split has changed. Read split %d, and agree to that.", t.Split)
	}
	if err := t.checkAgreement(who, crew); err != nil {
		return err
	}
	_, err = s.agree(ctx, tx, who, t, crew)
	return err
}

func (t *task) checkAgreement(who access.Actor, crew Crew) error {
	if t.state() != StateProposed {
		return t.wrongState()
	} else if !who.Decides() || len(crew.People) > 0 && !has(crew.People, who.Person) {
		return fault.New(fault.Forbidden, "Only the people who have joined this bureau agree on its splits.")
	}
	return nil
}

func (s *Service) agree(ctx context.Context, tx *store.Tx, who access.Actor, t *task, crew Crew) (lacking int, err error) {
	ctx = bus.Because(ctx, bus.Cause{ChainID: t.ChainID, EventID: t.SplitEventID})
	added, err := query.New(tx).Agree(ctx, query.AgreeParams{TaskID: t.ID, PersonID: who.Person})
	if err != nil {
		return 0, fmt.Errorf("note an agreement: %w", err)
	}
	if added > 0 {
		if ctx, err = s.emit(ctx, tx, who, Agreed, t, t.splitDetail()); err != nil {
			return 0, err
		}
	}
	return s.startIfAgreed(ctx, tx, t, crew)
}

// tally returns those of the crew's people who have agreed, and how many more must: it takes more than half of them.
func (t *task) tally(ctx context.Context, from store.Querier, crew Crew) (agreed []room.Participant, lacking int, err error) {
	ids, err := query.New(from).ListAgreed(ctx, t.ID)
	if err != nil {
		return nil, 0, fmt.Errorf("read agreements: %w", err)
	}
	agreed = slices.DeleteFunc(append([]room.Participant{}, crew.People...), func(p room.Participant) bool { return !slices.Contains(ids, p.ID) })
	return agreed, max(0, min(len(crew.People), len(crew.People)/2+1)-len(agreed)), nil
}

func (s *Service) startIfAgreed(ctx context.Context, tx *store.Tx, t *task, crew Crew) (lacking int, err error) {
	if _, lacking, err = t.tally(ctx, tx, crew); err != nil || lacking > 0 {
		return lacking, err
	}
	return 0, s.start(ctx, tx, t, crew)
}
