package account

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/credential"
)

// The subject of each is the user, and its detail names the "key".
const (
	KeyIssued  bus.Type = "user.key_issued"
	KeyRevoked bus.Type = "user.key_revoked"
)

// Keys returns a person's live sessions and keys, and their agents' keys.
func (s *Service) Keys(ctx context.Context, who access.Actor) ([]credential.Key, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	return credential.List(ctx, s.DB.Read(), s.DB.Now(), who.Person, func(credential.Key) bool { return true })
}

// NewCLIKey issues a key that is the person.
func (s *Service) NewCLIKey(ctx context.Context, who access.Actor) (key credential.Issued, err error) {
	if err := access.SignedIn.Check(who); err != nil {
		return key, err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := credential.Hold(ctx, tx, who); err != nil {
			return err
		}
		if key, err = credential.Issue(ctx, tx, credential.Key{Kind: access.CLI, UserID: who.Person}, 0); err == nil {
			_, err = s.bus.Emit(ctx, tx, who, KeyIssued, who.Person, bus.Detail{"key": key.ID})
		}
		return err
	})
	return key, err
}

// RevokeKey ends one of a person's own sessions or CLI keys.
func (s *Service) RevokeKey(ctx context.Context, who access.Actor, keyID string) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		revoked, err := credential.RevokeAll(ctx, tx, who.Person, func(key credential.Key) bool { return key.ID == keyID && key.AgentID == "" })
		if err != nil {
			return err
		} else if revoked == 0 {
			return fault.New(fault.NotFound, "You have no such session or CLI key. An agent's key is revoked on its agent.")
		}
		_, err = s.bus.Emit(ctx, tx, who, KeyRevoked, who.Person, bus.Detail{"key": keyID})
		return err
	})
}

// RevokeCLIKey is RevokeKey for a caller who must show that they hold the key.
func (s *Service) RevokeCLIKey(ctx context.Context, who access.Actor, keyID, secret string) error {
	key, err := credential.Find(ctx, s.DB.Read(), s.DB.Now(), secret)
	if err != nil && !errors.Is(err, credential.ErrUnknown) {
		return err
	}
	if key.ID != keyID || key.Kind != access.CLI || key.UserID != who.Person {
		return fault.New(fault.Forbidden, "keyId and targetKey must both be those of one of your CLI keys.")
	}
	return s.RevokeKey(ctx, who, keyID)
}
