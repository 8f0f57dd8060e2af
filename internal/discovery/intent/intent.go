// Package intent holds what people seek and offer, and where they share it.
package intent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/discovery/question"
)

// The subject of these events is the intent; their detail names the user and the network.
const (
	Shared    bus.Type = "intent.shared"
	Withdrawn bus.Type = "intent.withdrawn"
	// Changed means that it must be indexed and judged again there.
	Changed bus.Type = "intent.changed"
	// Retracted means that its words may no longer be quoted: it was reworded, or has turned incognito.
	Retracted bus.Type = "intent.retracted"
)

// The subject of these is the intent too, and their detail names the user. That of Edited also has
// "material" if the fingerprint changed and, from Append, the "cause".
const (
	Created bus.Type = "intent.created"
	Edited  bus.Type = "intent.edited"
	Paused  bus.Type = "intent.paused"
	Resumed bus.Type = "intent.resumed"
	Ended   bus.Type = "intent.ended"
)

// Side is which way an intent points.
type Side string

const (
	Seeks  Side = "seeks"
	Offers Side = "offers"
	// Peer is a wish for company, which the same wish in someone else fulfils.
	Peer Side = "peer"
	// Limit is something that a person rules out. It starts no search, and
	// their agent holds to it.
	Limit Side = "limit"
)

// Wants reports whether an intent of this side searches for someone.
func (s Side) Wants() bool { return s == Seeks || s == Peer }

// Statement is one thing that a person seeks or offers, in their own words.
type Statement struct {
	Text string
	Side Side
}

// Intent is a stored Statement.
type Intent struct {
	ID string
	Statement
	// Incognito means that it is matched, and its text reaches no other person.
	Incognito bool
	// Paused means that it starts nothing new.
	Paused bool
	// Room is how many people it is for, or zero if its person has not said.
	Room int
}

// Answer is free text, and the side that its question asked for, if any.
type Answer struct {
	Text  string
	Asked Side
}

// Reader finds the statements in free text.
type Reader interface {
	// Read returns the statements of each answer.
	Read(ctx context.Context, answers []Answer) ([][]Statement, error)
}

// Fingerprint changes with any material edit.
func (s Statement) Fingerprint() string {
	sum := sha256.Sum256([]byte(string(s.Side) + " " + strings.Join(strings.Fields(strings.ToLower(s.Text)), " ")))
	return hex.EncodeToString(sum[:16])
}

// Service stores intents. Replace and OnLeft need none of the fields.
type Service struct {
	DB    *store.DB
	Judge Judge
	// Interpreter is nil without a model.
	Interpreter Interpreter
	Questions   *question.Service
	// Waiting counts, by intent, the introductions that wait for who.
	Waiting func(ctx context.Context, who access.Actor) (map[string]int, error)
	// Asking counts, by intent, the questions that wait for who.
	Asking func(ctx context.Context, who access.Actor) (map[string]int, error)

	bus                 *bus.Bus
	clarifying          *jobs.Kind[answered]
	sharing             *jobs.Kind[joined]
	refining, rereading *jobs.Kind[worded]
}

func New(events *bus.Bus) *Service { return &Service{bus: events} }

// Register adds the jobs that need the judge, and so cannot run inside an event's transaction.
func (s *Service) Register(queue *jobs.Queue) {
	spec := func(name string) jobs.Spec {
		if s.Interpreter != nil {
			return jobs.Spec{Name: name, Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 1, Batch: 1}
		}
		return jobs.Spec{Name: name, Lane: "discovery", Priority: 1, Batch: 1}
	}
	s.clarifying = jobs.Register(queue, spec("clarify"), func(ctx context.Context, one []answered) error { return s.clarify(ctx, one[0]) })
	s.sharing = jobs.Register(queue, spec("share"), func(ctx context.Context, one []joined) error { return s.shareExisting(ctx, one[0]) })
	s.refining = jobs.Register(queue, spec("refine"), func(ctx context.Context, one []worded) error { return s.refine(ctx, one[0]) })
	s.rereading = jobs.Register(queue, spec("reread"), func(ctx context.Context, one []worded) error { return s.reread(ctx, one[0]) })
}

// Lock must come before a transaction reads a person's intents or memberships.
func Lock(ctx context.Context, tx *store.Tx, userID string) error {
	return tx.Lock(ctx, "intents "+userID)
}

func (s *Service) write(ctx context.Context, userID string, change func(*store.Tx) error) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx, userID); err != nil {
			return err
		}
		return change(tx)
	})
}

// Replace makes statements all that a roster says of a person in a network. An
// intent that it gave before is kept, with its introductions. Those that the
// person made or edited themselves are left alone.
func (s *Service) Replace(ctx context.Context, tx *store.Tx, who access.Actor, userID, networkID string, statements []Statement) error {
	if !who.ActsFor(userID) {
		return fault.New(fault.NotFound, "There is no such person.")
	}
	if err := Lock(ctx, tx, userID); err != nil {
		return err
	}
	queries := query.New(tx)
	active, err := queries.ListActive(ctx, userID)
	if err != nil {
		return fmt.Errorf("read intents: %w", err)
	}
	ids, ordinal := map[string]string{}, int64(0)
	for _, row := range active {
		if row.ByRoster {
			ids[row.Fingerprint] = row.ID
		}
		ordinal = max(ordinal, row.Ordinal)
	}
	detail, kept := bus.Detail{"user": userID, "network": networkID}, map[string]bool{}
	for _, statement := range statements {
		if err := store.CheckText("An intent", statement.Text); err != nil {
			return err
		}
		fingerprint := statement.Fingerprint()
		if ids[fingerprint] == "" {
			ids[fingerprint] = store.NewID()
			ordinal++
			err := queries.InsertIntent(ctx, query.InsertIntentParams{
				ID: ids[fingerprint], UserID: userID, Ordinal: ordinal, Now: tx.Now,
				Text: statement.Text, Side: string(statement.Side), Fingerprint: fingerprint, Pinned: true, ByRoster: true,
			})
			if err != nil {
				return fmt.Errorf("create intent: %w", err)
			}
		}
		kept[fingerprint] = true
		if err := s.share(ctx, tx, who, ids[fingerprint], detail, chosen); err != nil {
			return err
		}
	}
	for _, row := range active {
		if !row.ByRoster || kept[row.Fingerprint] {
			continue
		}
		removed, err := s.withdraw(ctx, tx, who, row.ID, detail)
		if removed && err == nil {
			err = s.expireIfUnassigned(ctx, tx, userID, row.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) expireIfUnassigned(ctx context.Context, tx *store.Tx, userID, id string) error {
	expired, err := query.New(tx).ExpireIfUnassigned(ctx, query.ExpireIfUnassignedParams{ID: id, Now: tx.Now})
	if err != nil || expired == 0 || s.Questions == nil {
		return err
	}
	return s.Questions.LapseAbout(ctx, tx, userID, id)
}
