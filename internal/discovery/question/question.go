// Package question holds what Parley asks a person, and their answers. What an
// answer changes is for whoever asked, who subscribes to Settled.
package question

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/question/internal/query"
)

// The subject of these events is the question; their detail names the user, the
// kind, the source and the state. "within" is the network that whoever settled it is limited to.
const (
	Asked   bus.Type = "question.asked"
	Settled bus.Type = "question.settled"
)

// The states of a question.
const (
	Pending   = "pending"
	Answered  = "answered"
	Dismissed = "dismissed"
	Lapsed    = "lapsed"
)

// DefaultLife is how long a question waits.
const DefaultLife = 7 * 24 * time.Hour

// Option is an answer to choose, and what follows from it.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Question is something put to one person. Free text always answers it.
type Question struct {
	Person   string `json:"-"`
	Kind     Kind   `json:"kind"`
	SourceID string `json:"sourceId"`
	// Intent, if set, is the one whose limit of open questions it counts against.
	Intent string `json:"intentId,omitempty"`
	// Fingerprint, if set, is that of the intent when it was asked.
	Fingerprint string `json:"-"`
	// Network, if empty, hides it from every agent that is limited to one.
	Network string        `json:"-"`
	Title   string        `json:"title"`
	Prompt  string        `json:"prompt"`
	Options []Option      `json:"options"`
	Life    time.Duration `json:"-"`

	// Ask ignores the rest.

	ID          string     `json:"id"`
	Mode        string     `json:"mode"`
	SourceType  string     `json:"sourceType"`
	MultiSelect bool       `json:"multiSelect"`
	State       string     `json:"status"`
	Selected    []string   `json:"selectedOptions"`
	FreeText    string     `json:"freeText,omitempty"`
	CreatedAt   time.Time  `json:"createdAt"`
	ExpiresAt   time.Time  `json:"expiresAt"`
	SettledAt   *time.Time `json:"settledAt,omitempty"`
}

// Service asks questions and records their answers.
type Service struct {
	DB  *store.DB
	Bus *bus.Bus
}

var errNoQuestion = fault.New(fault.NotFound, "No such question is waiting. It may have been answered, or have run out.")

// Ask puts a question to its person. It checks no permission: it is for services, which do.
func (s *Service) Ask(ctx context.Context, tx *store.Tx, who access.Actor, q Question) (string, error) {
	if err := q.Check(); err != nil {
		return "", err
	}
	if q.Intent != "" {
		if err := tx.Lock(ctx, "questions "+q.Intent); err != nil {
			return "", err
		}
		open, err := query.New(tx).CountOpen(ctx, query.CountOpenParams{UserID: q.Person, IntentID: q.Intent, Now: tx.Now})
		if err != nil || open >= mostPerIntent {
			return "", cmp.Or(err, ErrEnough)
		}
	}
	options, err := json.Marshal(q.Options)
	if err != nil {
		return "", err
	}
	q.ID = store.NewID()
	err = query.New(tx).InsertQuestion(ctx, query.InsertQuestionParams{
		ID: q.ID, UserID: q.Person, Kind: string(q.Kind), IntentID: q.Intent, SourceID: q.SourceID, NetworkID: q.Network, Title: q.Title, Prompt: q.Prompt,
		Fingerprint: q.Fingerprint, Options: string(options), CreatedAt: tx.Now, ExpiresAt: tx.Now + cmp.Or(q.Life, DefaultLife).Milliseconds(),
	})
	if err != nil {
		return "", fmt.Errorf("ask question: %w", err)
	}
	_, err = s.Bus.Emit(ctx, tx, who, Asked, q.ID, q.detail(Pending))
	return q.ID, err
}

func (q Question) detail(state string) bus.Detail {
	return bus.Detail{"user": q.Person, "kind": string(q.Kind), "source": q.SourceID, "state": state}
}

// Get returns a question with its answer. Like Ask, it checks no permission.
func Get(ctx context.Context, from store.Querier, id string) (Question, error) {
	row, err := query.New(from).GetQuestion(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return Question{}, errNoQuestion
	} else if err != nil {
		return Question{}, fmt.Errorf("read question: %w", err)
	}
	return decode(row)
}

func decode(row query.Question) (Question, error) {
	q := Question{
		ID: row.ID, Person: row.UserID, Kind: Kind(row.Kind), SourceID: row.SourceID, Intent: row.IntentID, Network: row.NetworkID,
		Fingerprint: row.Fingerprint, Title: row.Title, Prompt: row.Prompt, State: row.State, FreeText: row.FreeText,
		CreatedAt: store.Time(row.CreatedAt), ExpiresAt: store.Time(row.ExpiresAt), SettledAt: store.OptionalTime(row.SettledAt),
	}
	q.Mode, q.SourceType = kinds[q.Kind].mode, kinds[q.Kind].sourceType
	return q, errors.Join(json.Unmarshal([]byte(row.Options), &q.Options), json.Unmarshal([]byte(row.Selected), &q.Selected))
}

// visibleTo holds an agent to the permission of what the answer changes.
func (q Question) visibleTo(who access.Actor) bool {
	return who.ActsFor(q.Person) && who.Reaches(q.Network) && who.May(kinds[q.Kind].needs)
}

func (q Question) waits(now int64) bool { return q.State == Pending && q.ExpiresAt.UnixMilli() > now }

// List returns who's questions in one state, or with none in all, oldest first.
func (s *Service) List(ctx context.Context, who access.Actor, state string) ([]Question, error) {
	rows, err := query.New(s.DB.Read()).ListOf(ctx, query.ListOfParams{UserID: who.Person, State: state})
	if err != nil {
		return nil, fmt.Errorf("read questions: %w", err)
	}
	questions := []Question{}
	for _, row := range rows {
		q, err := decode(row)
		if err != nil {
			return nil, err
		}
		if q.visibleTo(who) && (state != Pending || q.waits(s.DB.Now())) {
			questions = append(questions, q)
		}
	}
	return questions, nil
}

// reply settles a waiting question with its person's word.
func (s *Service) reply(ctx context.Context, who access.Actor, id, state string, answer Answer) (q Question, err error) {
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if q, err = Get(ctx, tx, id); err != nil {
			return err
		}
		if !q.visibleTo(who) || !q.waits(tx.Now) {
			return errNoQuestion
		}
		for _, label := range answer.Selected {
			if !slices.ContainsFunc(q.Options, func(o Option) bool { return o.Label == label }) {
				return fault.New(fault.Invalid, "%q is not one of this question's options. Give a label, or use freeText.", label)
			}
		}
		q.Selected, q.FreeText, q.State = append([]string{}, answer.Selected...), answer.FreeText, state
		return s.settle(ctx, tx, who, q)
	})
	return q, err
}

func (s *Service) settle(ctx context.Context, tx *store.Tx, who access.Actor, q Question) error {
	changed, err := query.New(tx).Settle(ctx, query.SettleParams{
		ID: q.ID, State: q.State, Selected: store.List(q.Selected), FreeText: q.FreeText, Now: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("settle question: %w", err)
	}
	if changed == 0 {
		return errNoQuestion
	}
	detail := q.detail(q.State)
	if who.Network != "" {
		detail["within"] = who.Network
	}
	_, err = s.Bus.Emit(ctx, tx, who, Settled, q.ID, detail)
	return err
}

// Lapse ends a question whose answer is no longer needed, unless it has ended already.
func (s *Service) Lapse(ctx context.Context, tx *store.Tx, id string) error {
	q, err := Get(ctx, tx, id)
	if err == nil {
		q.State = Lapsed
		err = s.settle(ctx, tx, access.System, q)
	}
	if errors.Is(err, errNoQuestion) {
		return nil
	}
	return err
}

// LapseAbout ends the waiting questions of every kind that name an intent.
func (s *Service) LapseAbout(ctx context.Context, tx *store.Tx, userID, intentID string) error {
	rows, err := query.New(tx).ListOf(ctx, query.ListOfParams{UserID: userID, State: Pending})
	for _, row := range rows {
		if err == nil && (row.IntentID == intentID || row.SourceID == intentID) {
			err = s.Lapse(ctx, tx, row.ID)
		}
	}
	return err
}

// About returns a person's questions of one kind about a source, in any state, oldest first. It checks no permission.
func About(ctx context.Context, from store.Querier, userID string, kind Kind, sourceID string) ([]Question, error) {
	rows, err := query.New(from).ListAbout(ctx, query.ListAboutParams{UserID: userID, Kind: string(kind), SourceID: sourceID})
	if err != nil {
		return nil, fmt.Errorf("read questions: %w", err)
	}
	questions := make([]Question, len(rows))
	for i, row := range rows {
		if questions[i], err = decode(row); err != nil {
			return nil, err
		}
	}
	return questions, nil
}

// Sweep lapses the questions that have waited too long.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListDue(ctx, s.DB.Now())
	for _, id := range due {
		err = errors.Join(err, s.DB.Write(ctx, func(tx *store.Tx) error { return s.Lapse(ctx, tx, id) }))
	}
	return err
}
