package enrichment

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
	"parley/internal/people/profile"
)

// gap is something that a profile should say.
type gap struct {
	title, prompt string
	// Each option is the premise that it adds.
	options []string
	// filled finds it in a bio or a premise.
	filled *regexp.Regexp
	// lead makes a sentence of an answer that is only a few words.
	lead string
}

var gaps = []gap{
	{
		"Your work", "What do you do? Name your trade or your role, or choose what is nearest.",
		[]string{"I am employed", "I work for myself", "I am a student", "I am retired"},
		regexp.MustCompile(`(?i)\bI(?: am|'m) (?:an?|the|retired|employed)\b|\b(?:I|we) (?:have )?(?:work(?:ed)? (?:as|at|for|in)|run|teach|study|lead|founded)\b`), "I work as ",
	},
	{
		"Your place", "Where can people meet you? Name your town, or choose what is nearest.",
		[]string{"I work remotely", "I travel to meet people"},
		regexp.MustCompile(`(?i)\b(?:live|living|based) in\b|\bremotely\b`), "I live in ",
	},
	{
		"Your skills", "What do people come to you for? Name a skill or two, or choose what is nearest.",
		[]string{"I advise people in my field", "I teach people in my field", "I do hands-on work in my field"},
		regexp.MustCompile(`(?i)\b(?:skilled|experience|experienced|good at|speciali[sz]e|expert)\b`), "Skills: ",
	},
}

// Consequence is that of every option.
const Consequence = "Adds this to your profile."

func (g gap) question() *question.Question {
	q := &question.Question{Title: g.title, Prompt: g.prompt}
	for _, label := range g.options {
		q.Options = append(q.Options, question.Option{Label: label, Description: Consequence})
	}
	return q
}

// Register adds the jobs.
func (s *Service) Register(queue *jobs.Queue) {
	spec := jobs.Spec{Name: "ask_about_profile", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 4, Batch: 1}
	s.asking = jobs.Register(queue, spec, func(ctx context.Context, people []string) error {
		_, err := s.ask(ctx, access.AgentOf(people[0]), s.welcome)
		if fault.Is(err, fault.NotFound) {
			return nil // the account has gone
		}
		return err
	})
	spec.Name, spec.Priority = "learn_profile_answer", 1
	s.learning = jobs.Register(queue, spec, func(ctx context.Context, questions []string) error { return s.learn(ctx, questions[0]) })
}

// OnDraftApproved looks for a gap while its person is thinking of their profile.
func (s *Service) OnDraftApproved(_ context.Context, tx *store.Tx, event bus.Event) error {
	s.asking.Add(tx, event.Subject)
	return nil
}

// welcome reports whether a person may get a question that they did not ask for: a week
// after the last, and only if they answered that.
func (s *Service) welcome(earlier []question.Question) bool {
	const rest = 7 * 24 * time.Hour
	if len(earlier) == 0 {
		return true
	}
	last := earlier[len(earlier)-1]
	return last.State == question.Answered && store.Time(s.DB.Now()).Sub(last.CreatedAt) >= rest
}

// Asked is the question that waits, if there is anything to ask.
type Asked struct {
	Question *question.Question `json:"question,omitempty"`
	Message  string             `json:"message"`
}

// Ask puts a question to who's person, at their wish.
func (s *Service) Ask(ctx context.Context, who access.Actor) (Asked, error) {
	if who.Network != "" {
		return Asked{}, fault.New(fault.Forbidden, "This is not for an agent that is bound to one network.")
	}
	q, err := s.ask(ctx, who, func([]question.Question) bool { return true })
	if q == nil {
		return Asked{Message: "There is nothing more to ask about this profile."}, err
	}
	return Asked{q, "Put this to your person, and call answer_pending_question."}, err
}

// ask returns the question that waits or, if allowed says so, a new one. None is ever asked twice.
func (s *Service) ask(ctx context.Context, who access.Actor, allowed func(earlier []question.Question) bool) (*question.Question, error) {
	earlier, err := question.About(ctx, s.DB.Read(), who.Person, question.Profile, who.Person)
	if waiting := s.waiting(earlier); err != nil || waiting != nil || !allowed(earlier) {
		return waiting, err
	}
	q, err := s.findGap(ctx, who, earlier)
	if err != nil || q == nil {
		return nil, err
	}
	q.Person, q.Kind, q.SourceID = who.Person, question.Profile, who.Person
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "profile questions "+who.Person); err != nil {
			return err
		}
		now, err := question.About(ctx, tx, who.Person, question.Profile, who.Person)
		if err != nil || len(now) > len(earlier) { // another was asked meanwhile
			q = s.waiting(now)
			return err
		}
		id, err := s.Questions.Ask(ctx, tx, who, *q)
		if err == nil {
			*q, err = question.Get(ctx, tx, id)
		}
		return err
	})
	return q, err
}

func (s *Service) waiting(all []question.Question) *question.Question {
	for _, q := range all {
		if q.State == question.Pending && q.ExpiresAt.UnixMilli() > s.DB.Now() {
			return &q
		}
	}
	return nil
}

func (s *Service) findGap(ctx context.Context, who access.Actor, earlier []question.Question) (*question.Question, error) {
	person, personErr := account.Details(ctx, s.DB.Read(), who.Person)
	premises, premisesErr := profile.Assertions(ctx, s.DB.Read(), []string{who.Person})
	open, openErr := profile.Open(ctx, s.DB.Read(), who.Person) // an option becomes a shared premise
	if err := errors.Join(personErr, premisesErr, openErr); err != nil {
		return nil, err
	}
	said := []string{person.Bio}
	if person.Location != "" {
		said = append(said, "I live in "+person.Location)
	}
	if person.Organisation != "" {
		said = append(said, "I work at "+person.Organisation)
	}
	open, said = slices.Concat(said, open), slices.Concat(said, premises[who.Person])
	asked := []string{}
	for _, q := range earlier {
		asked = append(asked, q.Title)
	}
	if s.Model != nil {
		if q, err := s.Model.Gap(ctx, who, open, asked); !model.Failed(err) {
			return q, err
		}
	}
	for _, g := range gaps {
		if !slices.Contains(asked, g.title) && !slices.ContainsFunc(said, g.filled.MatchString) {
			return g.question(), nil
		}
	}
	return nil, nil
}

// OnQuestionSettled has an answer about a profile made into premises.
func (s *Service) OnQuestionSettled(_ context.Context, tx *store.Tx, event bus.Event) error {
	if question.Kind(event.Detail["kind"]) == question.Profile && event.Detail["state"] == question.Answered {
		s.learning.Add(tx, event.Subject)
	}
	return nil
}

var sentenceLike = regexp.MustCompile(`(?i)\b(I|I'm|my|we|our)\b|:|^(no|none|nothing|nowhere|n/?a)\W*$`)

func (s *Service) learn(ctx context.Context, questionID string) error {
	q, err := question.Get(ctx, s.DB.Read(), questionID)
	if err == nil {
		err = s.Profiles.Learn(ctx, access.AgentOf(q.Person), q.Selected, answerTo(q))
	}
	if _, refused := errors.AsType[*fault.Error](err); refused { // the account has gone, or its profile is full
		return nil
	}
	return err
}

// answerTo returns a question's free text, as a statement that stands without the question.
func answerTo(q question.Question) string {
	if q.FreeText == "" || sentenceLike.MatchString(strings.ReplaceAll(q.FreeText, "’", "'")) {
		return q.FreeText
	}
	for _, g := range gaps {
		if g.title == q.Title {
			return g.lead + q.FreeText
		}
	}
	return q.Title + ": " + q.FreeText
}
