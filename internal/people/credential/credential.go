// Package credential holds sessions and keys. Only the hash of a secret is
// stored. It checks no permission: it is for services, which do.
package credential

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/credential/internal/query"
)

// Day is the unit of a credential's life.
const Day = 24 * time.Hour

// most is how many of one kind a person, or one of their agents, holds at once.
const most = 50

var lives = map[access.Credential]time.Duration{
	access.Browser: 30 * Day, access.CLI: 90 * Day, access.AgentKey: 365 * Day, access.NegotiatorKey: 90 * Day,
}

// ErrUnknown is the one answer to every secret that does not work.
var ErrUnknown = fault.New(fault.Unauthorized, "That key or session is wrong, revoked or too old. Sign in again, or make a new key.")

// Key is a session or a key, without its secret.
type Key struct {
	ID        string            `json:"id"`
	Kind      access.Credential `json:"kind"`
	UserID    string            `json:"-"`
	AgentID   string            `json:"agentId,omitempty"`
	Name      string            `json:"name"`
	CreatedAt time.Time         `json:"createdAt"`
	ExpiresAt time.Time         `json:"expiresAt"`
}

// Issued is a new Key, with the secret that is shown this once.
type Issued struct {
	Key
	Secret string `json:"key"`
}

// Issue stores a key of the given Kind, UserID, AgentID and Name. A life of zero
// is the usual one for its kind.
func Issue(ctx context.Context, tx *store.Tx, key Key, life time.Duration) (Issued, error) {
	held, err := List(ctx, tx, tx.Now, key.UserID, func(k Key) bool { return k.Kind == key.Kind && k.AgentID == key.AgentID })
	if err != nil {
		return Issued{}, err
	}
	if len(held) >= most {
		// Whoever cannot sign in cannot revoke anything either, so the oldest session gives way.
		if key.Kind != access.Browser {
			return Issued{}, fault.New(fault.Conflict, "There can be at most %d such keys. Revoke one first.", most)
		}
		if err := Revoke(ctx, tx, held[0].ID); err != nil {
			return Issued{}, err
		}
	}
	if life == 0 {
		life = lives[key.Kind]
	}
	key.ID, key.CreatedAt, key.ExpiresAt = store.NewID(), store.Time(tx.Now), store.Time(tx.Now).Add(life)
	secret, hash := store.NewSecret("parley_" + string(key.Kind) + "_")
	err = query.New(tx).InsertCredential(ctx, query.InsertCredentialParams{
		ID: key.ID, Hash: hash, Kind: string(key.Kind), UserID: key.UserID, AgentID: store.Null(key.AgentID),
		Name: key.Name, ExpiresAt: key.ExpiresAt.UnixMilli(), CreatedAt: tx.Now,
	})
	if err != nil {
		return Issued{}, fmt.Errorf("store credential: %w", err)
	}
	return Issued{key, secret}, nil
}

// Find returns the live key whose secret that is, or ErrUnknown.
func Find(ctx context.Context, from store.Querier, now int64, secret string) (Key, error) {
	row, err := query.New(from).FindCredential(ctx, query.FindCredentialParams{Hash: store.HashSecret(secret), Now: now})
	if errors.Is(err, sql.ErrNoRows) {
		return Key{}, ErrUnknown
	} else if err != nil {
		return Key{}, fmt.Errorf("read credential: %w", err)
	}
	return decode(row), nil
}

// List returns the live keys of a person and their agents that pass keep, oldest first.
func List(ctx context.Context, from store.Querier, now int64, userID string, keep func(Key) bool) ([]Key, error) {
	rows, err := query.New(from).ListCredentials(ctx, query.ListCredentialsParams{UserID: userID, Now: now})
	if err != nil {
		return nil, fmt.Errorf("read credentials: %w", err)
	}
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = decode(row)
	}
	return slices.DeleteFunc(keys, func(key Key) bool { return !keep(key) }), nil
}

// AgentHasKey reports whether an agent has a live key.
func AgentHasKey(ctx context.Context, from store.Querier, now int64, agentID string) (bool, error) {
	count, err := query.New(from).CountAgentKeys(ctx, query.CountAgentKeysParams{AgentID: store.Null(agentID), Now: now})
	return count > 0, err
}

// Extend gives a key a new life from now, if it is live, and locks it.
func Extend(ctx context.Context, tx *store.Tx, id string, life time.Duration) (live bool, err error) {
	count, err := query.New(tx).ExtendCredential(ctx, query.ExtendCredentialParams{ID: id, Now: tx.Now, Until: tx.Now + life.Milliseconds()})
	return count > 0, err
}

// Check returns ErrUnknown if the key or session with which who called has ended since.
func Check(ctx context.Context, from store.Querier, now int64, who access.Actor) error {
	if who.CredentialID == "" || who.Via == access.Channel {
		return nil
	}
	keys, err := List(ctx, from, now, who.Person, func(key Key) bool { return key.ID == who.CredentialID })
	if err == nil && len(keys) == 0 {
		return ErrUnknown
	}
	return err
}

// Lock has a person's keys and agents change in one transaction at a time.
func Lock(ctx context.Context, tx *store.Tx, userID string) error {
	return tx.Lock(ctx, "agents "+userID)
}

// Hold is Lock and then Check, for whatever makes a lasting way into an account. Without
// it, a request that began before a password reset could leave one behind after it.
func Hold(ctx context.Context, tx *store.Tx, who access.Actor) error {
	if err := Lock(ctx, tx, who.Person); err != nil {
		return err
	}
	return Check(ctx, tx, tx.Now, who)
}

// Revoke ends one key, and with it its streams.
func Revoke(ctx context.Context, tx *store.Tx, id string) error {
	holders, err := query.New(tx).DeleteCredential(ctx, id)
	for _, person := range holders {
		tx.Wake(bus.RightsOf(person))
	}
	return err
}

// RevokeAll ends the keys that List would return, and counts them.
func RevokeAll(ctx context.Context, tx *store.Tx, userID string, which func(Key) bool) (int, error) {
	keys, err := List(ctx, tx, tx.Now, userID, which)
	if err != nil {
		return 0, err
	}
	for _, key := range keys {
		if err := Revoke(ctx, tx, key.ID); err != nil {
			return 0, err
		}
	}
	return len(keys), nil
}

// Sweep deletes what has expired.
func Sweep(ctx context.Context, tx *store.Tx) error { return query.New(tx).DeleteExpired(ctx, tx.Now) }

func decode(row query.Credential) Key {
	return Key{row.ID, access.Credential(row.Kind), row.UserID, row.AgentID.String, row.Name, store.Time(row.CreatedAt), store.Time(row.ExpiresAt)}
}
