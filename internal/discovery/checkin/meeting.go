package checkin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/checkin/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
	"parley/internal/people/safety"
)

// Recorded has the person as its subject, and does not say what they answered.
const Recorded bus.Type = "user.meeting_recorded"

const (
	// askAfter runs from the second yes, and askAgainAfter from a "not yet".
	askAfter      = 7 * 24 * time.Hour
	askAgainAfter = 14 * 24 * time.Hour
	mostAsks      = 2
)

// Answer is what one of two people says came of their introduction.
type Answer string

const (
	Met    Answer = "met"
	NotYet Answer = "not_yet"
	WontBe Answer = "no"
)

// Choice is an Answer as it is offered.
type Choice struct {
	Answer Answer
	question.Option
}

// Choices are in the order in which they are offered.
var Choices = []Choice{
	{Met, question.Option{Label: "We met", Description: "In person or on a call. The network's organisers can see this."}},
	{NotYet, question.Option{Label: "Not yet", Description: "Nobody else sees this."}},
	{WontBe, question.Option{Label: "We won't", Description: "Nobody else sees this, and you are not asked again."}},
}

// Meeting is a person's own answer about an accepted introduction. It is the input of record_meeting too.
type Meeting struct {
	ID     string `json:"opportunityId" minLength:"1" maxLength:"100"`
	Answer Answer `json:"answer" enum:"met,not_yet,no"`
}

// OnAccepted sets the day on which each of the two is asked.
func (s *Service) OnAccepted(ctx context.Context, tx *store.Tx, event bus.Event) error {
	for _, person := range peopleOf(event) {
		err := query.New(tx).InsertMeeting(ctx, query.InsertMeetingParams{OpportunityID: event.Subject, UserID: person, AskAt: tx.Now + askAfter.Milliseconds()})
		if err != nil {
			return fmt.Errorf("plan to ask about a meeting: %w", err)
		}
	}
	return nil
}

// Sweep asks those whose day has come.
func (s *Service) Sweep(ctx context.Context) error {
	for {
		due, err := query.New(s.DB.Read()).ListDue(ctx, s.DB.Now())
		if err != nil || len(due) == 0 {
			return err
		}
		err = s.DB.Write(ctx, func(tx *store.Tx) error {
			if err := opportunity.Lock(ctx, tx); err != nil { // or a name could be written after its erasure
				return err
			}
			for _, row := range due {
				if err := s.askMet(ctx, tx, row.UserID, row.OpportunityID); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func (s *Service) askMet(ctx context.Context, tx *store.Tx, person, id string) error {
	if taken, err := query.New(tx).TakeDue(ctx, query.TakeDueParams{OpportunityID: id, UserID: person, Now: tx.Now}); err != nil || taken == 0 {
		return err
	}
	found, err := opportunity.ByID(ctx, tx, []string{id})
	if err != nil || len(found) == 0 {
		return err
	}
	o := found[0]
	other, otherErr := account.Details(ctx, tx, o.Other(person))
	blocked, blockedErr := safety.HasBlocked(ctx, tx, person, other.ID)
	if err := errors.Join(otherErr, blockedErr); err != nil || blocked {
		return err
	}
	q := question.Question{
		Person: person, Kind: question.Met, SourceID: id, Network: o.Network, Title: "Did you meet",
		Prompt: fmt.Sprintf("You and %.200s both said yes to an introduction. Did you meet?", skill.Plain(other.Name)),
	}
	for _, choice := range Choices {
		q.Options = append(q.Options, choice.Option)
	}
	_, err = s.Questions.Ask(bus.Because(ctx, o.Cause), tx, access.System, q)
	return err
}

// OnQuestionSettled records the option that was chosen. Free text alone stays with the question, and counts as nothing.
func (s *Service) OnQuestionSettled(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["kind"] != string(question.Met) || event.Detail["state"] != question.Answered {
		return nil
	}
	q, err := question.Get(ctx, tx, event.Subject)
	if err != nil || len(q.Selected) == 0 {
		return err
	}
	if len(q.Selected) > 1 {
		return fault.New(fault.Invalid, "Choose one option.")
	}
	at := slices.IndexFunc(Choices, func(c Choice) bool { return c.Label == q.Selected[0] })
	if at < 0 {
		return nil
	}
	return record(ctx, tx, q.Person, Meeting{q.SourceID, Choices[at].Answer})
}

func record(ctx context.Context, tx *store.Tx, person string, m Meeting) error {
	asked, err := question.About(ctx, tx, person, question.Met, m.ID)
	if err != nil {
		return err
	}
	row := query.SetAnswerParams{OpportunityID: m.ID, UserID: person, Answer: string(m.Answer)}
	if m.Answer == NotYet && len(asked) < mostAsks {
		row.AskAt = tx.Now + askAgainAfter.Milliseconds()
	}
	return query.New(tx).SetAnswer(ctx, row)
}

// Record takes who's answer at any time after the second yes, in place of any earlier one.
func (s *Service) Record(ctx context.Context, who access.Actor, m Meeting) (Meeting, error) {
	view, err := s.Opportunities.Get(ctx, who, m.ID)
	if err != nil {
		return m, err
	}
	if m.ID = view.ID; view.Status != opportunity.Accepted {
		return m, fault.New(fault.Conflict, "You can say whether you met once you have both said yes.")
	}
	return m, s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := s.lapse(ctx, tx, who.Person, question.Met, m.ID); err != nil {
			return err
		}
		if err := record(ctx, tx, who.Person, m); err != nil {
			return err
		}
		_, err := s.Bus.Emit(ctx, tx, who, Recorded, who.Person, nil)
		return err
	})
}

// Meetings returns the answers that who has given.
func (s *Service) Meetings(ctx context.Context, who access.Actor) ([]Meeting, error) {
	rows, rowsErr := query.New(s.DB.Read()).ListMeetings(ctx, who.Person)
	visible, visibleErr := opportunity.Visible(ctx, s.DB.Read(), who)
	list := []Meeting{}
	for _, row := range rows {
		if row.Answer != "" && slices.ContainsFunc(visible, func(o opportunity.Opportunity) bool { return o.ID == row.OpportunityID }) {
			list = append(list, Meeting{row.OpportunityID, Answer(row.Answer)})
		}
	}
	return list, errors.Join(rowsErr, visibleErr)
}

// AnswerOn returns who's answer about one introduction, or "".
func (s *Service) AnswerOn(ctx context.Context, who access.Actor, id string) (Answer, error) {
	all, err := s.Meetings(ctx, who)
	if at := slices.IndexFunc(all, func(m Meeting) bool { return m.ID == id }); at >= 0 {
		return all[at].Answer, err
	}
	return "", err
}

// OnDeleting takes a person's name out of the questions that others were asked about them.
func (s *Service) OnDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	rows, err := query.New(tx).ListMeetings(ctx, event.Subject)
	if err != nil {
		return err
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.OpportunityID
	}
	accepted, err := opportunity.ByID(ctx, tx, ids)
	for _, o := range accepted {
		other := o.Other(event.Subject)
		err = errors.Join(err, s.lapse(ctx, tx, other, question.Met, o.ID), query.New(tx).Reword(ctx, query.RewordParams{
			UserID: other, Kind: string(question.Met), SourceID: o.ID, Prompt: "You and a former member both said yes to an introduction. Did you meet?",
		}))
	}
	return err
}

// Skills returns the tools for what came of an introduction.
func (s *Service) Skills() []*skill.Skill {
	type meetingList struct {
		Meetings []Meeting `json:"meetings"`
	}
	needs := access.Holding(access.Opportunities)
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "record_meeting", Needs: needs, Autonomy: access.AutoWithinPolicy,
			Description: "Record whether your person has met someone after both said yes. The network's organisers can see the answer met, and no other.",
		}.Saying("Record whether you met {opportunityId}"), s.Record),
		skill.Define(skill.Definition{Name: "list_meetings", Needs: needs, Description: "List what you have said about whether you met the people you were introduced to."},
			func(ctx context.Context, who access.Actor, _ struct{}) (meetingList, error) {
				list, err := s.Meetings(ctx, who)
				return meetingList{list}, err
			}),
	}
}
