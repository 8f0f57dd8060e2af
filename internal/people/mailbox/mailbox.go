// Package mailbox holds the links that prove who reads an address: to claim an
// account, to reset its password, and to confirm the address. They leave only by mail.
package mailbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/credential"
	"parley/internal/people/mailbox/internal/query"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
)

// The purposes of a link. The last two are also kinds of mail.
const (
	claim   = "claim"
	reset   = "reset"
	confirm = "confirmation"
)

var purposes = map[string]struct {
	path string
	life time.Duration
}{
	claim:   {"/invited/", 7 * credential.Day},
	reset:   {"/reset/", time.Hour},
	confirm: {"/settings/mail/confirm/", credential.Day},
}

// Service makes the links and redeems them.
type Service struct {
	DB       *store.DB
	Accounts *account.Service
	Networks *network.Service

	outbox *outbox.Service
	resets *jobs.Kind[request]
}

func New(mails *outbox.Service, queue *jobs.Queue) *Service {
	s := &Service{outbox: mails}
	s.resets = jobs.Register(queue, jobs.Spec{Name: "password_reset", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 1, Batch: 1}, s.mailResets)
	mails.Define(reset, outbox.Kind{Write: writeReset})
	mails.Define(confirm, outbox.Kind{Write: writeConfirmation})
	return s
}

// flooded reports whether a person has had enough such mails within an hour. Its answer holds until the transaction ends.
func flooded(ctx context.Context, tx *store.Tx, mail outbox.Mail) (bool, error) {
	if err := tx.Lock(ctx, "mail to "+mail.UserID); err != nil {
		return false, err
	}
	return outbox.Flooded(ctx, tx, mail, time.Hour)
}

// newLink returns a link's path.
func newLink(ctx context.Context, tx *store.Tx, purpose string, to account.User, networkID string) (string, error) {
	if err := query.New(tx).DeleteExpired(ctx, query.DeleteExpiredParams{UserID: to.ID, Now: tx.Now}); err != nil {
		return "", err
	}
	token, hash := store.NewSecret("parley_mail_")
	err := query.New(tx).InsertLink(ctx, query.InsertLinkParams{
		Hash: hash, Purpose: purpose, UserID: to.ID, NetworkID: networkID, Email: to.Email, ExpiresAt: tx.Now + purposes[purpose].life.Milliseconds(),
	})
	if err != nil {
		return "", fmt.Errorf("store mailed link: %w", err)
	}
	return purposes[purpose].path + token, nil
}

// ClaimPart returns the part of a letter with which a network's member or invitee sets their first password.
func ClaimPart(ctx context.Context, tx *store.Tx, to account.User, networkID string) (outbox.Part, error) {
	path, err := newLink(ctx, tx, claim, to, networkID)
	return outbox.Part{
		Text:  "This link opens your account, so keep it to yourself. It works once, for a week.",
		Label: "Choose a password", Path: path,
	}, err
}

var errBadLink = fault.New(fault.Gone, "This link has been used, or is too old. If you have a password, sign in. If not, ask for a new link under “Forgot your password?”.")

// Arrival is whom a link is for, and where it leads.
type Arrival struct {
	User account.User
	// Network is zero unless the link came from one.
	Network network.View
	purpose string
}

func find(ctx context.Context, from store.Querier, now int64, token string) (arrival Arrival, err error) {
	link, err := query.New(from).FindLink(ctx, query.FindLinkParams{Hash: store.HashSecret(token), Now: now})
	if errors.Is(err, sql.ErrNoRows) {
		return arrival, errBadLink
	} else if err != nil {
		return arrival, err
	}
	arrival.purpose = link.Purpose
	if arrival.User, err = account.Details(ctx, from, link.UserID); err != nil {
		return arrival, err
	}
	holds := arrival.User.Email == link.Email && (link.Purpose == confirm || arrival.User.Address != account.Imposed)
	if holds && link.Purpose == claim {
		var taken bool
		if taken, err = account.HasPassword(ctx, from, link.UserID); err == nil {
			arrival.Network, holds, err = network.Expecting(ctx, from, link.UserID, link.NetworkID)
		}
		holds = holds && !taken
	}
	if err == nil && !holds {
		err = errBadLink
	}
	return arrival, err
}

// use ends a link. Of two who redeem it at once, one is refused.
func use(ctx context.Context, tx *store.Tx, token string) error {
	used, err := query.New(tx).UseLink(ctx, store.HashSecret(token))
	if err == nil && used == 0 {
		err = errBadLink
	}
	return err
}

// OnPasswordChanged ends all of a person's links.
func OnPasswordChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).DeleteLinks(ctx, event.Subject)
}

// Greet tells the holder of a link that sets a password whose it is, and does not
// use it up. Wrong tokens count against peer, the caller's network address.
func (s *Service) Greet(ctx context.Context, peer, token string) (Arrival, error) {
	arrival, err := find(ctx, s.DB.Read(), s.DB.Now(), token)
	if err == nil && arrival.purpose != confirm {
		return arrival, nil
	} else if err == nil {
		err = errBadLink
	}
	if throttled := s.Accounts.SignIns.Take("link " + peer); throttled != nil {
		err = throttled
	}
	return Arrival{}, err
}

// SetPassword redeems such a link, and signs its person in. With join, it also takes up the invitation that the link came with.
func (s *Service) SetPassword(ctx context.Context, peer, token, password string, join bool) (session account.Session, err error) {
	if _, err := s.Greet(ctx, peer, token); err != nil {
		return session, err
	}
	hash, err := s.Accounts.Passwords.Hash(ctx, password)
	if err != nil {
		return session, err
	}
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (session account.Session, err error) {
		arrival, err := find(ctx, tx, tx.Now, token)
		if err == nil && arrival.purpose == claim {
			_, err = s.Networks.Arrive(ctx, tx, arrival.User.ID, arrival.Network.ID, join)
		}
		if err == nil {
			err = use(ctx, tx, token)
		}
		if err != nil {
			return session, err
		}
		return s.Accounts.Recover(ctx, tx, arrival.User.ID, arrival.User.Email, hash)
	})
}
