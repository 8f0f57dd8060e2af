package notebook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/notebook/internal/query"
)

// MostLessons is how many entries one reflection may save.
const MostLessons = 3

// Occasion is what a reflection is about.
type Occasion string

const (
	Negotiation Occasion = "negotiation"
	Chat        Occasion = "chat"
)

// idle is how long a chat must rest before it is reflected on.
const idle = 15 * time.Minute

// Due names something to reflect on for one person.
type Due struct {
	Person   string   `json:"person"`
	Occasion Occasion `json:"occasion"`
	Subject  string   `json:"subject"`
	// Start is a chat's first turn that has not been reflected on.
	Start string `json:"start,omitempty"`
}

// Episode is what happened, as far as its person may see it. With no lines, there is nothing to learn.
type Episode struct {
	// About is the person's own intent, and Outcome how the negotiation ended.
	About, Outcome string
	Lines          []Line
	// Counterpart is empty unless the person may know who it was.
	Counterpart string
}

// Line is one turn of an Episode.
type Line struct {
	Own          bool
	Action, Text string
}

// Reflector draws lessons from an episode: entries of the given kinds, with their confidence and the
// lines that they cite. One that repeats a known entry has its ID.
type Reflector interface {
	Reflect(ctx context.Context, personID string, episode Episode, known []Entry, kinds []Kind) ([]Entry, error)
}

// Register adds the job that reflects, even with no Reflector: a run with one may have left some.
func (s *Service) Register(queue *jobs.Queue) {
	spec := jobs.Spec{Name: "reflect", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 4, Batch: 1}
	s.reflections = jobs.Register(queue, spec, func(ctx context.Context, due []Due) error {
		err := s.reflect(ctx, due[0])
		if _, refused := errors.AsType[*fault.Error](err); refused { // the model failed, or the subject is gone: nothing depends on a lesson
			s.Log.DebugContext(ctx, "a reflection was dropped", "occasion", due[0].Occasion)
			return nil
		}
		return err
	})
}

// Later has a sweep reflect on something. Only a server sweeps, so `parley match` never reflects.
func (s *Service) Later(ctx context.Context, tx *store.Tx, due Due) error {
	if s.Reflector == nil {
		return nil
	}
	at := tx.Now
	if due.Occasion == Chat {
		at += idle.Milliseconds()
	}
	return query.New(tx).Postpone(ctx, query.PostponeParams{UserID: due.Person, SubjectID: due.Subject, Occasion: string(due.Occasion), StartID: due.Start, DueAt: at})
}

// Sweep queues the reflections that have fallen due.
func (s *Service) Sweep(ctx context.Context) error {
	if s.Reflector == nil {
		return nil
	}
	if found, err := query.New(s.DB.Read()).AnyDue(ctx, s.DB.Now()); err != nil || len(found) == 0 {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		rows, err := query.New(tx).TakeDue(ctx, tx.Now)
		for _, row := range rows {
			s.reflections.Add(tx, Due{row.UserID, Occasion(row.Occasion), row.SubjectID, row.StartID})
		}
		return err
	})
}

func (s *Service) reflect(ctx context.Context, due Due) error {
	if s.Reflector == nil {
		return nil
	}
	episode, err := s.Episodes[due.Occasion](ctx, due)
	if err != nil || len(episode.Lines) == 0 {
		return err
	}
	entries, err := s.Of(ctx, due.Person)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries[due.Person], func(e Entry) bool { return e.Negotiation == due.Subject }) {
		return nil // the job has run before
	}
	known, err := s.Relevant(ctx, entries[due.Person], episode.About, episode.Counterpart)
	if err != nil {
		return err
	}
	// A rule never fades, so it must not come of what a stranger's agent wrote.
	kinds := []Kind{Limit, Tactic}
	if due.Occasion == Chat {
		kinds = append(kinds, Rule)
	} else if episode.Counterpart != "" {
		kinds = append(kinds, Dossier)
	}
	lessons, err := s.Reflector.Reflect(ctx, due.Person, episode, known, kinds)
	if err != nil || len(lessons) == 0 {
		return err
	}
	return s.change(ctx, access.AgentOf(due.Person), func(b *book) error { return b.learn(ctx, due, episode.Counterpart, lessons) })
}

func (b *book) learn(ctx context.Context, due Due, counterpartID string, lessons []Entry) error {
	if due.Occasion == Negotiation {
		if left, err := query.New(b.tx).CountNegotiation(ctx, due.Subject); err != nil || left == 0 {
			return err
		}
	}
	for _, lesson := range lessons {
		if _, err := byPrefix(b.entries, lesson.ID); lesson.ID != "" && err != nil {
			continue // its person deleted it meanwhile
		}
		lesson.Source, lesson.Confidence = Reflected, min(max(lesson.Confidence, faintest), mostReflected)
		if due.Occasion == Negotiation {
			lesson.Negotiation = due.Subject
		}
		if lesson.Kind == Dossier {
			lesson.Counterpart = counterpartID
		}
		if _, err := b.add(ctx, lesson); err != nil && !errors.Is(err, errFull) {
			return fmt.Errorf("keep a lesson: %w", err)
		}
	}
	return nil
}
