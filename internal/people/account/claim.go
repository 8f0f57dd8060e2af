package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/mail"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/credential"
)

// LinkIssued is the event of a sign-in link being made; its subject is the user.
const LinkIssued bus.Type = "user.link_issued"

const linkLife = 7 * credential.Day

var errClaimed = fault.New(fault.Conflict, "That person has claimed their account, and signs in with their password.")

// ParseEmail returns an address as it is stored.
func ParseEmail(email string) (string, error) {
	const longest = 254
	email = strings.ToLower(strings.TrimSpace(email))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > longest {
		return "", fault.New(fault.Invalid, "That is no email address. Give one like ana@example.org.")
	}
	return email, nil
}

// lookUp returns the id of whoever has an address, or "", and holds it so until the transaction ends.
func lookUp(ctx context.Context, tx *store.Tx, email string) (string, error) {
	if err := tx.Lock(ctx, "address "+email); err != nil {
		return "", err
	}
	return IDByEmail(ctx, tx, email)
}

// Provide gives the operator a claimed account with that address: a new one, or
// one that nobody had claimed. With an empty hash it has no password.
func (s *Service) Provide(ctx context.Context, tx *store.Tx, who access.Actor, email, name, passwordHash string) (string, error) {
	if who != access.System {
		return "", fault.New(fault.Forbidden, "Only the operator can add people.")
	}
	email, err := ParseEmail(email)
	if err != nil {
		return "", err
	}
	id, err := lookUp(ctx, tx, email)
	if err == nil && id == "" {
		id, _, err = s.Create(ctx, tx, who, email, Profile{Name: name})
	} else if err == nil {
		err = s.rename(ctx, tx, who, id, name)
	}
	if err != nil {
		return "", err
	}
	if err = s.claim(ctx, tx, who, id, passwordHash, proven); fault.Is(err, fault.Conflict) {
		return "", fault.New(fault.Invalid, "%s already has an account. Use another address or, if its holder is someone else, 'parley admin release-address'.", email)
	}
	return id, err
}

func (s *Service) rename(ctx context.Context, tx *store.Tx, who access.Actor, id, name string) error {
	row, err := get(ctx, tx, id)
	if err != nil {
		return err
	}
	return s.Update(ctx, tx, who, id, Profile{name, row.Bio, row.Location, row.Organisation})
}

// trust is what a way of claiming an account shows of its address.
type trust struct {
	vouched bool
	status  AddressStatus
}

var proven = trust{true, Confirmed}

func (s *Service) claim(ctx context.Context, tx *store.Tx, who access.Actor, id, passwordHash string, address trust) error {
	changed, err := query.New(tx).ClaimUser(ctx, query.ClaimUserParams{
		ID: id, PasswordHash: passwordHash, Vouched: address.vouched, AddressStatus: string(address.status), Now: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("claim user: %w", err)
	} else if changed == 0 {
		return errClaimed
	}
	if err := query.New(tx).DeleteLinks(ctx, id); err != nil {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, WasClaimed, id, nil)
	return err
}

// Link says whose account a sign-in link claims, for which network, and who asked for it.
type Link struct{ UserID, NetworkID, IssuerID string }

// Issuer returns the operator, or the person who asked for the link.
func (l Link) Issuer() access.Actor {
	if l.IssuerID == access.System.ID {
		return access.System
	}
	return access.Person(l.IssuerID)
}

// trust is what redeeming the link shows. It passes from hand to hand, so the mailbox may be its issuer's.
func (l Link) trust(ctx context.Context, tx *store.Tx) (trust, error) {
	row, err := get(ctx, tx, l.UserID)
	if err != nil {
		return trust{}, err
	}
	if l.Issuer() == access.System && AddressStatus(row.AddressStatus) != Imposed {
		return proven, nil
	}
	byAdmin, err := acl.IsAdmin(ctx, tx, l.Issuer())
	return trust{byAdmin, Imposed}, err
}

// NewSignInLink returns the token that claims an unclaimed account, in place of
// any earlier one for that network. Its caller decides whether who may ask.
func (s *Service) NewSignInLink(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) (string, error) {
	if claimed, err := Claimed(ctx, tx, userID); err != nil {
		return "", err
	} else if claimed {
		return "", errClaimed
	}
	token, hash := store.NewSecret("parley_link_")
	err := query.New(tx).SetLink(ctx, query.SetLinkParams{
		UserID: userID, NetworkID: networkID, Hash: hash, IssuerID: who.ID, ExpiresAt: tx.Now + linkLife.Milliseconds(),
	})
	if err != nil {
		return "", fmt.Errorf("store sign-in link: %w", err)
	}
	_, err = s.bus.Emit(ctx, tx, who, LinkIssued, userID, nil)
	return token, err
}

var errBadLink = fault.New(fault.Gone, "This link is used up or too old. Ask whoever sent it for a new one.")

func findLink(ctx context.Context, from store.Querier, now int64, token string) (Link, error) {
	link, err := query.New(from).FindLink(ctx, query.FindLinkParams{Hash: store.HashSecret(token), Now: now})
	if errors.Is(err, sql.ErrNoRows) {
		return Link{}, errBadLink
	}
	return Link(link), err
}

// PeekLink finds a sign-in link without using it up. Wrong tokens count against peer.
func (s *Service) PeekLink(ctx context.Context, peer, token string) (Link, error) {
	link, err := findLink(ctx, s.DB.Read(), s.DB.Now(), token)
	if err != nil {
		if throttled := s.SignIns.Take("link " + peer); throttled != nil {
			return link, throttled
		}
	}
	return link, err
}

// Claim redeems a sign-in link: it sets the account's password and signs its
// person in. Wrong tokens count against peer, the caller's network address.
func (s *Service) Claim(ctx context.Context, peer, token, password string) (session Session, err error) {
	if _, err := s.PeekLink(ctx, peer, token); err != nil {
		return session, err
	}
	hash, err := s.Passwords.Hash(ctx, password)
	if err != nil {
		return session, err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		link, err := findLink(ctx, tx, tx.Now, token)
		if err != nil {
			return err
		}
		if s.Redeeming != nil {
			if err := s.Redeeming(ctx, tx, link); err != nil {
				return err
			}
		}
		address, err := link.trust(ctx, tx)
		if err != nil {
			return err
		}
		if err := s.claim(ctx, tx, access.Person(link.UserID), link.UserID, hash, address); errors.Is(err, errClaimed) {
			return errBadLink
		} else if err != nil {
			return err
		}
		session, err = s.begin(ctx, tx, link.UserID)
		return err
	})
	return session, err
}
