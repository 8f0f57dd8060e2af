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
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

// The subject of these events is the intent; their detail names the user and the network.
const (
	Shared    bus.Type = "intent.shared"
	Withdrawn bus.Type = "intent.withdrawn"
)

// Paused has the intent as its subject; its detail names the user.
const Paused bus.Type = "intent.paused"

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

func (s Statement) fingerprint() string {
	sum := sha256.Sum256([]byte(string(s.Side) + " " + strings.Join(strings.Fields(strings.ToLower(s.Text)), " ")))
	return hex.EncodeToString(sum[:16])
}

// Service stores intents.
type Service struct{ bus *bus.Bus }

func New(events *bus.Bus) *Service { return &Service{events} }

// Replace makes statements all that a person shares in a network. An intent
// that they already have is kept, with its introductions.
func (s *Service) Replace(ctx context.Context, tx *store.Tx, who access.Actor, userID, networkID string, statements []Statement) error {
	if !who.ActsFor(userID) {
		return fault.New(fault.NotFound, "There is no such person.")
	}
	if err := tx.Lock(ctx, "intents "+userID); err != nil {
		return err
	}
	queries := query.New(tx)
	active, err := queries.ListActive(ctx, userID)
	if err != nil {
		return fmt.Errorf("read intents: %w", err)
	}
	ids, ordinal := map[string]string{}, int64(0)
	for _, row := range active {
		ids[row.Fingerprint] = row.ID
		ordinal = max(ordinal, row.Ordinal)
	}
	detail, kept := bus.Detail{"user": userID, "network": networkID}, map[string]bool{}
	for _, statement := range statements {
		if err := store.CheckText("An intent", statement.Text); err != nil {
			return err
		}
		fingerprint := statement.fingerprint()
		if ids[fingerprint] == "" {
			ids[fingerprint] = store.NewID()
			ordinal++
			err := queries.InsertIntent(ctx, query.InsertIntentParams{
				ID: ids[fingerprint], UserID: userID, Ordinal: ordinal, Now: tx.Now,
				Text: statement.Text, Side: string(statement.Side), Fingerprint: fingerprint,
			})
			if err != nil {
				return fmt.Errorf("create intent: %w", err)
			}
		}
		kept[fingerprint] = true
		if err := s.share(ctx, tx, who, ids[fingerprint], detail); err != nil {
			return err
		}
	}
	for _, row := range active {
		if !kept[row.Fingerprint] {
			if err := s.withdraw(ctx, tx, who, row.ID, detail); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) share(ctx context.Context, tx *store.Tx, who access.Actor, id string, detail bus.Detail) error {
	added, err := query.New(tx).Assign(ctx, query.AssignParams{IntentID: id, NetworkID: detail["network"]})
	if err != nil || added == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, Shared, id, detail)
	return err
}

// withdraw takes an intent out of a network, and ends it if that was its last.
func (s *Service) withdraw(ctx context.Context, tx *store.Tx, who access.Actor, id string, detail bus.Detail) error {
	queries := query.New(tx)
	removed, err := queries.Unassign(ctx, query.UnassignParams{IntentID: id, NetworkID: detail["network"]})
	if err != nil || removed == 0 {
		return err
	}
	if err := queries.ExpireIfUnassigned(ctx, query.ExpireIfUnassignedParams{ID: id, Now: tx.Now}); err != nil {
		return fmt.Errorf("end intent: %w", err)
	}
	_, err = s.bus.Emit(ctx, tx, who, Withdrawn, id, detail)
	return err
}

// OnLeft withdraws all that a person shared in the network that they left.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.Replace(ctx, tx, access.System, event.Subject, event.Detail["network"], nil)
}
