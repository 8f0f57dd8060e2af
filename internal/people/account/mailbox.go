package account

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/credential"
)

// TakenBack is a password reset on an account whose address nobody had vouched for. Whoever
// held it may be someone else, so subscribers end the ways in that they keep. Its subject is the user.
const TakenBack bus.Type = "user.taken_back"

// HasPassword reports whether anyone can sign in to an account.
func HasPassword(ctx context.Context, from store.Querier, userID string) (bool, error) {
	row, err := get(ctx, from, userID)
	return row.PasswordHash != "", err
}

// Prove records that an account's holder reads its mailbox, which claims it if nobody has. Its caller has the proof.
func (s *Service) Prove(ctx context.Context, tx *store.Tx, userID string) error {
	if err := s.claim(ctx, tx, access.Person(userID), userID, "", true); !errors.Is(err, errClaimed) {
		return err
	}
	row, err := get(ctx, tx, userID)
	if err != nil || row.Vouched {
		return err
	}
	if err = query.New(tx).SetAddress(ctx, query.SetAddressParams{ID: userID, Email: row.Email, Vouched: true, Now: tx.Now}); err == nil {
		_, err = s.bus.Emit(ctx, tx, access.Person(userID), AddressVouched, userID, nil)
	}
	return err
}

// Recover gives an account to whoever reads its mailbox: it sets the password, ends
// the sessions and CLI keys, and signs them in. Its caller has the proof.
func (s *Service) Recover(ctx context.Context, tx *store.Tx, userID, passwordHash string) (session Session, err error) {
	row, err := get(ctx, tx, userID)
	if err != nil {
		return session, err
	}
	who, doubtful := access.Person(userID), row.ClaimedAt != 0 && !row.Vouched
	if err := swapPassword(ctx, tx, userID, row.PasswordHash, passwordHash, errBadLink); err != nil {
		return session, err
	}
	if row.ClaimedAt == 0 {
		err = s.claim(ctx, tx, who, userID, passwordHash, true)
	} else {
		err = s.Prove(ctx, tx, userID)
	}
	if err == nil {
		_, err = credential.RevokeAll(ctx, tx, userID, func(key credential.Key) bool { return doubtful || key.AgentID == "" })
	}
	if err == nil && doubtful {
		_, err = s.bus.Emit(ctx, tx, who, TakenBack, userID, nil)
	}
	if err == nil {
		_, err = s.bus.Emit(ctx, tx, who, PasswordChanged, userID, nil)
	}
	if err != nil {
		return session, err
	}
	return s.begin(ctx, tx, userID)
}
