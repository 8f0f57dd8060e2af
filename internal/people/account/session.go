package account

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/credential"
)

// The subject of each is the user.
const (
	SignedIn        bus.Type = "user.signed_in"
	PasswordChanged bus.Type = "user.password_changed"
)

// Session is a person who has just signed in.
type Session struct {
	Token     string    `json:"token" doc:"Also set as a cookie. Send it as Authorization: Bearer."`
	ExpiresAt time.Time `json:"expiresAt"`
	User      User      `json:"user"`
}

func (s *Service) begin(ctx context.Context, tx *store.Tx, userID string) (Session, error) {
	key, err := credential.Issue(ctx, tx, credential.Key{Kind: access.Browser, UserID: userID}, 0)
	if err != nil {
		return Session{}, err
	}
	if _, err := s.bus.Emit(ctx, tx, access.Person(userID), SignedIn, userID, bus.Detail{"key": key.ID}); err != nil {
		return Session{}, err
	}
	user, err := Details(ctx, tx, userID)
	return Session{key.Secret, key.ExpiresAt, user}, err
}

var errWrongSignIn = fault.New(fault.Unauthorized, "The address or the password is wrong.")

// SignIn starts a session. Neither its answer nor its time tells whether an address has an account.
func (s *Service) SignIn(ctx context.Context, email, password string) (session Session, err error) {
	if email, err = ParseEmail(email); err != nil {
		return session, err
	}
	if err := s.SignIns.Take("sign-in " + email); err != nil {
		return session, err
	}
	var row query.User
	id, err := IDByEmail(ctx, s.DB.Read(), email)
	if err == nil {
		row, err = get(ctx, s.DB.Read(), id)
	}
	if err != nil && !fault.Is(err, fault.NotFound) {
		return session, err
	}
	if right, err := s.Passwords.Matches(ctx, password, row.PasswordHash); err != nil {
		return session, err
	} else if !right {
		return session, errWrongSignIn
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		// The password may have changed while it was being checked.
		if err := swapPassword(ctx, tx, id, row.PasswordHash, row.PasswordHash, errWrongSignIn); err != nil {
			return err
		}
		session, err = s.begin(ctx, tx, id)
		return err
	})
	return session, err
}

// swapPassword locks the user's row, and returns stale if its hash is not old.
func swapPassword(ctx context.Context, tx *store.Tx, id, old, next string, stale error) error {
	changed, err := query.New(tx).SwapPassword(ctx, query.SwapPasswordParams{ID: id, OldHash: old, NewHash: next})
	if err != nil {
		return fmt.Errorf("set password: %w", err)
	} else if changed == 0 {
		return stale
	}
	return nil
}

var errWrongPassword = fault.New(fault.Forbidden, "That is not your password.")

// confirm checks a signed-in person's password, and returns its hash.
func (s *Service) confirm(ctx context.Context, who access.Actor, password string) (string, error) {
	if err := access.SignedIn.Check(who); err != nil {
		return "", err
	}
	if err := s.SignIns.Take("password " + who.Person); err != nil {
		return "", err
	}
	row, err := get(ctx, s.DB.Read(), who.Person)
	if err != nil {
		return "", err
	}
	right, err := s.Passwords.Matches(ctx, password, row.PasswordHash)
	if err == nil && !right {
		err = errWrongPassword
	}
	return row.PasswordHash, err
}

// ChangePassword sets a new password, and ends the person's other sessions.
func (s *Service) ChangePassword(ctx context.Context, who access.Actor, current, next string) error {
	old, err := s.confirm(ctx, who, current)
	if err != nil {
		return err
	}
	hash, err := s.Passwords.Hash(ctx, next)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := swapPassword(ctx, tx, who.Person, old, hash, errWrongPassword); err != nil {
			return err
		}
		_, err := credential.RevokeAll(ctx, tx, who.Person, func(key credential.Key) bool { return key.Kind == access.Browser && key.ID != who.CredentialID })
		if err == nil {
			_, err = s.bus.Emit(ctx, tx, who, PasswordChanged, who.Person, nil)
		}
		return err
	})
}
