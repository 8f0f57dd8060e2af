// Package grant keeps what people let Parley read of their Google accounts.
package grant

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/vault"
	"parley/internal/people/grant/internal/query"
)

// Purpose is what a grant is for. Each has its own scopes, and its own token.
type Purpose string

const (
	Contacts Purpose = "contacts"
	Calendar Purpose = "calendar"
)

// Path is the page on which a person connects Google, and CallbackPath where Google sends them back.
const (
	Path         = "/google"
	CallbackPath = Path + "/callback"
)

// The subject of these events is the person.
const (
	Given     bus.Type = "google.connected"
	Withdrawn bus.Type = "google.disconnected"
)

// ErrNone means that the person must allow it, for the first time or again.
var ErrNone = fault.New(fault.Conflict, "Google is not connected, or its permission has ended. Connect it again.")

// Token is one of Google's, with the scopes that the person left ticked.
type Token struct {
	Secret string
	Scopes []string
}

func (Token) String() string { return "[redacted]" }

// Provider is Google's OAuth server.
type Provider interface {
	ConsentURL(purpose Purpose, state, verifier string) string
	// Exchange returns a refresh token.
	Exchange(ctx context.Context, purpose Purpose, code, verifier string) (Token, error)
	// Refresh returns an access token, or ErrNone if the refresh token is dead.
	Refresh(ctx context.Context, refresh Token) (Token, error)
	Revoke(ctx context.Context, refresh Token) error
}

// Service gives, uses and withdraws grants.
type Service struct {
	DB    *store.DB
	Bus   *bus.Bus
	Vault vault.Vault
	// Provider is nil on a server whose operator gave no OAuth client.
	Provider Provider

	revocations *jobs.Kind[query.GoogleGrant]
}

// Available reports whether this server can reach Google.
func (s *Service) Available() bool { return s.Provider != nil }

// Grant is something that a person has allowed.
type Grant struct {
	Purpose   Purpose   `json:"purpose"`
	CreatedAt time.Time `json:"createdAt"`
}

// List returns what who has allowed.
func (s *Service) List(ctx context.Context, who access.Actor) ([]Grant, error) {
	rows, err := query.New(s.DB.Read()).List(ctx, who.Person)
	grants := make([]Grant, len(rows))
	for i, row := range rows {
		grants[i] = Grant{Purpose(row.Purpose), store.Time(row.CreatedAt)}
	}
	return grants, err
}

// Has reports whether a person has allowed something.
func (s *Service) Has(ctx context.Context, userID string, purpose Purpose) (bool, error) {
	_, err := query.New(s.DB.Read()).Get(ctx, query.GetParams{UserID: userID, Purpose: string(purpose)})
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

func rowOf(userID, purpose string) string { return "google " + purpose + " " + userID }

func (s *Service) seal(row string, value any) (string, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return s.Vault.Seal(row, plain)
}

func (s *Service) opens(row, sealed string, value any) bool {
	plain, err := s.Vault.Open(row, sealed)
	return err == nil && json.Unmarshal(plain, value) == nil
}

// Access returns a fresh access token, which is never stored. It checks no permission.
func (s *Service) Access(ctx context.Context, userID string, purpose Purpose) (Token, error) {
	row, err := query.New(s.DB.Read()).Get(ctx, query.GetParams{UserID: userID, Purpose: string(purpose)})
	var refresh Token
	if errors.Is(err, sql.ErrNoRows) || err == nil && !s.opens(rowOf(userID, row.Purpose), row.Sealed, &refresh) {
		return Token{}, ErrNone
	} else if err != nil {
		return Token{}, fmt.Errorf("read grant: %w", err)
	}
	token, err := s.Provider.Refresh(ctx, refresh)
	if errors.Is(err, ErrNone) {
		if err := s.DB.Write(ctx, func(tx *store.Tx) error {
			return query.New(tx).DeleteDead(ctx, query.DeleteDeadParams{UserID: userID, Sealed: row.Sealed})
		}); err != nil {
			return Token{}, fmt.Errorf("drop grant: %w", err)
		}
	}
	return token, err
}
