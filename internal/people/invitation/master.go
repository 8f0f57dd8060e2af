package invitation

import (
	"context"
	"crypto/subtle"
	"database/sql"
	"errors"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/credential"
	"parley/internal/people/invitation/internal/query"
	"parley/internal/people/network"
)

// The subject of each is the network.
const (
	MasterKeyIssued  bus.Type = "network.master_key_issued"
	MasterKeyRevoked bus.Type = "network.master_key_revoked"
)

// NewMasterKey returns a key with which a program brings people into a network, in
// place of its earlier one. The key acts as who, for as long as they own the network.
func (s *Service) NewMasterKey(ctx context.Context, who access.Actor, id string) (string, error) {
	if err := access.SignedIn.Check(who); err != nil {
		return "", err
	}
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (string, error) {
		v, err := s.Networks.Hosting(ctx, tx, who, id)
		if err != nil {
			return "", err
		}
		if err := credential.Hold(ctx, tx, who); err != nil {
			return "", err
		}
		secret, hash := store.NewSecret("parley_master_")
		if err = query.New(tx).SetMasterKey(ctx, query.SetMasterKeyParams{NetworkID: v.ID, Hash: hash, OwnerID: who.Person, CreatedAt: tx.Now}); err == nil {
			_, err = s.Bus.Emit(ctx, tx, who, MasterKeyIssued, v.ID, nil)
		}
		return secret, err
	})
}

// RevokeMasterKey ends a network's master key, if it has one.
func (s *Service) RevokeMasterKey(ctx context.Context, who access.Actor, id string) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		v, err := network.Organised(ctx, tx, who, id)
		if err == nil {
			err = query.New(tx).DeleteMasterKey(ctx, v.ID)
		}
		if err == nil {
			_, err = s.Bus.Emit(ctx, tx, who, MasterKeyRevoked, v.ID, nil)
		}
		return err
	})
}

// MasterKeyMade returns to an owner when a network's master key was made, or nil if it has none.
func (s *Service) MasterKeyMade(ctx context.Context, who access.Actor, id string) (*time.Time, error) {
	v, err := network.Organised(ctx, s.DB.Read(), who, id)
	if err != nil {
		return nil, err
	}
	key, err := query.New(s.DB.Read()).GetMasterKey(ctx, v.ID)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return store.OptionalTime(key.CreatedAt), err
}

// OnTakenBack ends the master keys that an account's earlier holder made.
func OnTakenBack(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).DeleteMasterKeysOf(ctx, event.Subject)
}

// Export lists the master keys that a person has made.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	rows, err := query.New(s.DB.Read()).ListMasterKeys(ctx, who.Person)
	keys := make([]map[string]any, len(rows))
	for i, row := range rows {
		keys[i] = map[string]any{"networkId": row.NetworkID, "createdAt": store.Time(row.CreatedAt)}
	}
	return keys, err
}

var errWrongMaster = fault.New(fault.Forbidden, "That is not this network's master key. An owner makes one on the network's Mail page.")

// Master returns the owner for whom a network's master key acts.
func (s *Service) Master(ctx context.Context, id, secret string) (access.Actor, error) {
	if secret == "" {
		return access.Actor{}, fault.New(fault.Unauthorized, "Send the network's master key in the x-api-key header.")
	}
	key, err := query.New(s.DB.Read()).GetMasterKey(ctx, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return access.Actor{}, err
	}
	if subtle.ConstantTimeCompare([]byte(key.Hash), []byte(store.HashSecret(secret))) != 1 {
		return access.Actor{}, errWrongMaster
	}
	owner := access.Person(key.OwnerID)
	if _, err = network.Owned(ctx, s.DB.Read(), owner, id); fault.Is(err, fault.NotFound) || fault.Is(err, fault.Forbidden) {
		return access.Actor{}, fault.New(fault.Forbidden, "Whoever made this master key no longer owns the network. An owner makes a new one on its Mail page.")
	}
	return owner, err
}

// Applicant is someone whom a program signs up. What is left out stays as it was.
type Applicant struct {
	Email    string           `json:"email" minLength:"3" maxLength:"254"`
	Name     string           `json:"name,omitempty" maxLength:"200"`
	Bio      string           `json:"bio,omitempty" maxLength:"2000"`
	Location string           `json:"location,omitempty" maxLength:"200"`
	Socials  []account.Social `json:"socials,omitempty" maxItems:"20"`
}

// SignedUp is a member, and their agent's key.
type SignedUp struct {
	UserID, Email, Key string
	Created            bool
}

// SignUp makes a member of someone whose account is this network's to hand out, and mails nobody.
// The key ends when the same address is signed up again, or when its person claims the account.
func (s *Service) SignUp(ctx context.Context, owner access.Actor, id string, in Applicant) (SignedUp, error) {
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (done SignedUp, err error) {
		done.UserID, done.Created, err = s.Networks.Enlist(ctx, tx, owner, id, in.Email, account.Profile{Name: in.Name, Bio: in.Bio, Location: in.Location})
		if err != nil {
			return done, err
		}
		user, err := account.Details(ctx, tx, done.UserID)
		if err == nil && in.Socials != nil {
			user.Socials = in.Socials
			err = s.Accounts.SetDetails(ctx, tx, access.System, user.ID, user.Settings)
		}
		if err == nil {
			done.Email = user.Email
			done.Key, err = s.issue(ctx, tx, user.ID, id, false)
		}
		return done, err
	})
}
