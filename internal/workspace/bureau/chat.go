package bureau

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/room"
)

var (
	firstHandle = regexp.MustCompile(`^@([^\s:,]+)[\s:,–—-]*`)
	taskNumber  = regexp.MustCompile(`(?i)(?:\btask #?|/tasks/|(?:^|\s)#)(\d{1,9})\b`)
	assent      = regexp.MustCompile(`(?i)^(?:(?:task #?|#)\d+[:,]? )?(?:(?:yes|yep|ok|okay|sure|fine|great|good|(?:sounds|looks) good)(?: (?:to|by) me)?[,.!]? )*(?:i agree|agreed?|\+1)(?:,? (?:(?:to|on|with|for) )?(?:th(?:e|is|at) split|(?:task #?|#)\d+))?(?: too)?(?:[,.!]? (?:thanks|thank you))?[.! ]*$`)
)

// ReadItems makes a part of each item of a list. One that starts with an @ and a name, or a role, is for them. Any other has no assignee.
func (s *Service) ReadItems(ctx context.Context, from store.Querier, who access.Actor, roomID string, crew Crew, items []string) ([]Part, error) {
	parts := make([]Part, len(items))
	for i, item := range items {
		parts[i].Text = item
		first := firstHandle.FindStringSubmatch(item)
		if first == nil || i >= s.Limits.Subtasks {
			continue
		}
		word, rest := strings.ToLower(first[1]), item[len(first[0]):]
		switch called := room.Called("@"+strings.ReplaceAll(item, "@", " ")[1:], crew.all(), who.Person); {
		case len(called) == 1:
			name := strings.NewReplacer("’", "['’]", "'", "['’]").Replace(regexp.QuoteMeta(strings.Join(strings.Fields(called[0].Name), " ")))
			if whole, err := regexp.Compile(`(?i)^@(?:` + name + `|my agent)(?:[\s:,–—-]+|$)`); err == nil && whole.MatchString(item) {
				rest = whole.ReplaceAllString(item, "")
			}
			parts[i] = Part{Text: rest, Assignee: Assignee{AssigneeID: called[0].ID}}
		case word == "me":
			parts[i] = Part{Text: rest, Assignee: Assignee{AssigneeID: who.ID}}
		case len(called) == 0:
			if served, err := s.served(ctx, from, roomID, word); err != nil {
				return nil, err
			} else if served {
				parts[i] = Part{Text: rest, Assignee: Assignee{Role: word}}
			}
		}
	}
	return parts, nil
}

// Meant returns the task that a text names by its number, or else the bureau's only one in one of some states.
// It returns no number if none is in such a state. It checks no permission.
func Meant(ctx context.Context, from store.Querier, bureauID, text string, states ...State) (Ref, error) {
	open, err := openTasks(ctx, from, bureauID)
	open = slices.DeleteFunc(open, func(t query.BureauTask) bool { return !slices.Contains(states, State(t.State)) })
	switch named := taskNumber.FindStringSubmatch(text); {
	case err != nil || len(open) == 0:
		return Ref{}, err
	case named != nil:
		number, err := strconv.ParseInt(named[1], 10, 64)
		return Ref{bureauID, number}, err
	case len(open) > 1:
		return Ref{}, fault.New(fault.Invalid, "Which task do you mean? Say it again with its number, such as `task %d`.", open[0].Number)
	}
	return Ref{bureauID, open[0].Number}, nil
}

// OnPosted takes a chat message in a bureau as a split or as agreement to one, if it is that, and reports whether it did.
// Those whom a split names are then not to be called on: they get their subtasks once it is agreed.
func (s *Service) OnPosted(ctx context.Context, tx *store.Tx, event bus.Event) (taken bool, err error) {
	if acl.Object(event.Detail[bus.Object]).Kind() != string(room.Bureau) || event.ActorID == access.System.ID {
		return false, nil
	}
	said, err := s.Rooms.Message(ctx, tx, event.Subject, event.Detail["message"])
	who := access.Actor{ID: said.Sender.ID, Kind: said.Sender.Kind, Person: said.Sender.Person()}
	if err != nil || who.Person == "" {
		return false, err
	}
	items, rest := outline.Items(said.Text)
	agrees, wanted := who.Decides() && assent.MatchString(said.Text), []State{StateProposed}
	if !agrees {
		if !slices.ContainsFunc(items, firstHandle.MatchString) || len(room.Called(rest, s.Rooms.Staff, "")) > 0 {
			return false, nil
		}
		wanted = append(wanted, StateNew)
	}
	ref, err := Meant(ctx, tx, said.RoomID, rest, wanted...)
	if err == nil && ref.RoomID == "" {
		return false, nil
	}
	var t *task
	if err == nil {
		t, err = hold(ctx, tx, access.System, ref)
	}
	if err == nil {
		err = s.takeUp(ctx, tx, who, t, said.Text, agrees)
	}
	if why, is := refused(err); is { // each comes before any write, so the message itself can stay
		return true, s.tell(ctx, tx, said.RoomID, why)
	}
	return true, err
}

func (s *Service) takeUp(ctx context.Context, tx *store.Tx, who access.Actor, t *task, text string, agrees bool) error {
	crew, err := s.Crew(ctx, tx, t.room)
	if err != nil {
		return err
	}
	if !agrees {
		parts, err := s.checkSplit(ctx, tx, who, t, crew, Split{List: text})
		if err != nil {
			return err
		}
		return s.propose(ctx, tx, who, t, crew, parts)
	}
	if err := t.checkAgreement(who, crew); err != nil {
		return err
	}
	lacking, err := s.agree(ctx, tx, who, t, crew)
	if err != nil || lacking == 0 {
		return err
	}
	return s.tell(ctx, tx, t.BureauID, "Noted for "+s.link(t)+". "+needs(lacking))
}
