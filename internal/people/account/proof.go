package account

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/credential"
)

// TakenBack is a password reset on an account whose holder had not confirmed its address. Whoever
// held it may be someone else, so subscribers end the ways in that they keep. Its subject is the user.
const TakenBack bus.Type = "user.taken_back"

// HasPassword reports whether anyone can sign in to an account.
func HasPassword(ctx context.Context, from store.Querier, userID string) (bool, error) {
	row, err := get(ctx, from, userID)
	return row.PasswordHash != "", err
}

// holdAt holds an account's row, and refuses a proof of an address that it no longer has.
func holdAt(ctx context.Context, tx *store.Tx, userID, email string) (query.User, error) {
	row, err := hold(ctx, tx, userID)
	if err == nil && row.Email.String != email {
		err = errBadLink
	}
	return row, err
}

// Prove records that an account's holder reads the mailbox at email, which claims it if nobody has. Its caller has the proof.
func (s *Service) Prove(ctx context.Context, tx *store.Tx, userID, email string) error {
	row, err := holdAt(ctx, tx, userID, email)
	if err != nil {
		return err
	}
	return s.prove(ctx, tx, row)
}

func (s *Service) prove(ctx context.Context, tx *store.Tx, row query.User) error {
	switch who := access.Person(row.ID); {
	case row.ClaimedAt == 0:
		return s.claim(ctx, tx, who, row.ID, row.PasswordHash, proven)
	case AddressStatus(row.AddressStatus) != Confirmed:
		return s.vouch(ctx, tx, who, row.ID, Confirmed)
	}
	return nil
}

// Recover gives an account to whoever reads the mailbox at email: it sets the password, ends
// the sessions and CLI keys, and signs them in. Its caller has the proof.
func (s *Service) Recover(ctx context.Context, tx *store.Tx, userID, email, passwordHash string) (session Session, err error) {
	row, err := holdAt(ctx, tx, userID, email)
	if err != nil {
		return session, err
	} else if AddressStatus(row.AddressStatus) == Imposed {
		return session, errBadLink
	}
	who, doubtful := access.Person(userID), row.ClaimedAt != 0 && AddressStatus(row.AddressStatus) != Confirmed
	err = swapPassword(ctx, tx, userID, row.PasswordHash, passwordHash, errBadLink)
	if row.PasswordHash = passwordHash; err == nil {
		err = s.prove(ctx, tx, row)
	}
	if err == nil {
		err = credential.Lock(ctx, tx, userID)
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
