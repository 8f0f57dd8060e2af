package account

import (
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
)

// The subject of each is the user.
const (
	AddressVouched bus.Type = "user.address_vouched"
	// AddressChanging comes first, so that subscribers take their locks before the user's row is held.
	AddressChanging bus.Type = "user.address_changing"
)

// AddressStatus says whether an account's holder reads its mailbox. An admin's word cannot
// raise it, since whoever reads the mailbox can reset the password.
type AddressStatus string

const (
	// Stated is the word of its holder or the operator, or a roster's while nobody holds the account.
	Stated AddressStatus = "stated"
	// Imposed was chosen by an admin or an organiser, who may be the one who reads it.
	// It is only a name to sign in with, until its holder confirms it.
	Imposed AddressStatus = "imposed"
	// Confirmed means that its holder has used what was mailed to it, or had the account from the operator.
	Confirmed AddressStatus = "confirmed"
)

// Holder is an account, and the address with which it now signs in.
type Holder struct {
	UserID string `json:"userId"`
	Name   string `json:"name"`
	Email  string `json:"email"`
}

// Vouch records an admin's word that an address belongs to whoever has claimed it.
// The operator's word also lets an imposed address reset the password.
func (s *Service) Vouch(ctx context.Context, who access.Actor, email string) (Holder, error) {
	return s.ruleOn(ctx, who, email, func(tx *store.Tx, user User) (string, error) {
		if user.Unclaimed {
			return "", fault.New(fault.Invalid, "Nobody has claimed %s. An admin's sign-in link vouches for whoever does.", user.Email)
		}
		row, err := hold(ctx, tx, user.ID)
		if err != nil {
			return "", err
		}
		status := AddressStatus(row.AddressStatus)
		if status == Imposed && who == access.System {
			status = Stated
		}
		return user.Email, s.vouch(ctx, tx, who, user.ID, status)
	})
}

func (s *Service) vouch(ctx context.Context, tx *store.Tx, who access.Actor, userID string, status AddressStatus) error {
	if err := query.New(tx).Vouch(ctx, query.VouchParams{ID: userID, AddressStatus: string(status), Now: tx.Now}); err != nil {
		return fmt.Errorf("vouch for address: %w", err)
	}
	_, err := s.bus.Emit(ctx, tx, who, AddressVouched, userID, nil)
	return err
}

// Release has an admin free an address. Its account keeps its data, password,
// sessions and keys, and signs in with the replacement, or else with a stand-in.
func (s *Service) Release(ctx context.Context, who access.Actor, email, replacement string) (Holder, error) {
	return s.ruleOn(ctx, who, email, func(tx *store.Tx, user User) (string, error) {
		if replacement == "" {
			replacement = StandIn()
		}
		next, err := ParseEmail(replacement)
		if err != nil {
			return "", err
		}
		if holder, err := lookUp(ctx, tx, next); err != nil {
			return "", err
		} else if holder != "" {
			return "", fault.New(fault.Invalid, "%s already has an account. Give another address, or none.", next)
		}
		return next, s.SetAddress(ctx, tx, who, user.ID, next)
	})
}

// StandIn returns an unguessable address that receives no mail.
func StandIn() string { return store.NewID() + "@released.invalid" }

// SetAddress gives an account an unused address, for which nobody has vouched. From
// anyone but the operator it is Imposed. Its caller decides whether who may.
func (s *Service) SetAddress(ctx context.Context, tx *store.Tx, who access.Actor, userID, email string) error {
	if _, err := s.bus.Emit(ctx, tx, who, AddressChanging, userID, nil); err != nil {
		return err
	}
	status := Imposed
	if who == access.System {
		status = Stated
	}
	err := query.New(tx).SetAddress(ctx, query.SetAddressParams{ID: userID, Email: store.Null(email), AddressStatus: string(status), Now: tx.Now})
	if err != nil {
		return fmt.Errorf("set address: %w", err)
	}
	// They were sent to the old address, and would vouch for the new.
	return query.New(tx).DeleteLinks(ctx, userID)
}

// ruleOn runs an admin's decision on an address. The decision returns the account's address after it.
func (s *Service) ruleOn(ctx context.Context, who access.Actor, email string, decide func(*store.Tx, User) (string, error)) (holder Holder, err error) {
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if admin, err := acl.IsAdmin(ctx, tx, who); err != nil {
			return err
		} else if !admin {
			return fault.New(fault.Forbidden, "Only an admin of the server can say whose an address is.")
		}
		email, err := ParseEmail(email)
		if err != nil {
			return err
		}
		id, err := lookUp(ctx, tx, email)
		if err != nil {
			return err
		} else if id == "" {
			return fault.New(fault.NotFound, "No account has the address %s.", email)
		}
		user, err := Details(ctx, tx, id)
		if err != nil {
			return err
		}
		email, err = decide(tx, user)
		holder = Holder{id, user.Name, email}
		return err
	})
	return holder, err
}
