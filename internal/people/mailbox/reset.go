package mailbox

import (
	"cmp"
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
)

// Asked is the answer to everyone who asks for a reset.
const Asked = "If that address has an account here, a mail is on its way. Its link works once, for an hour."

// Forgot mails a link that resets a password. Whether or not the address has an account,
// it does the same work and gives the same answer: a job decides. Requests count against peer.
func (s *Service) Forgot(ctx context.Context, peer, email string) error {
	if !s.outbox.On() {
		return outbox.ErrNoMail
	}
	email, err := account.ParseEmail(email)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.Accounts.SignIns.Take("reset from "+peer), s.Accounts.SignIns.Take("reset of "+email)); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		id, err := account.IDByEmail(ctx, tx, email)
		s.resets.Add(tx, request{store.NewID(), id})
		return err
	})
}

// request has an ID so that a job that runs twice mails once. UserID is empty for an unknown address.
type request struct{ ID, UserID string }

func (s *Service) mailResets(ctx context.Context, requests []request) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		for _, r := range requests {
			if err := s.mailReset(ctx, tx, r); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) mailReset(ctx context.Context, tx *store.Tx, r request) error {
	user, err := account.Details(ctx, tx, r.UserID)
	if fault.Is(err, fault.NotFound) || !s.outbox.On() {
		return nil
	} else if err != nil {
		return err
	}
	if open, err := outbox.Open(ctx, tx, user, ""); err != nil || !open {
		return err
	}
	if user.Unclaimed { // a withdrawn invitation must not lead to an account this way
		in, inErr := network.Of(ctx, tx, user.ID)
		invited, invitedErr := s.Networks.Invitations(ctx, access.Person(user.ID))
		if err := errors.Join(inErr, invitedErr); err != nil || len(in)+len(invited) == 0 {
			return err
		}
	}
	mail := outbox.Mail{Kind: reset, UserID: user.ID, Once: r.ID}
	if enough, err := flooded(ctx, tx, mail); err != nil || enough {
		return err
	}
	return s.outbox.Add(ctx, tx, mail)
}

func writeReset(ctx context.Context, tx *store.Tx, _ outbox.Mail, to account.User) (outbox.Letter, error) {
	if to.Address == account.Imposed {
		const subject = "Your password for Parley cannot be reset by mail"
		return outbox.Letter{Subject: subject, Parts: []outbox.Part{
			{Heading: subject, Text: "An admin or an organiser gave " + to.Email + " to an account, and its holder has not confirmed the address."},
			{Text: "If the account is yours, ask whoever runs the server to vouch for the address, and then try again. If it is not, ask an admin to release your address."},
		}}, nil
	}
	path, err := newLink(ctx, tx, reset, to, "")
	return outbox.Letter{Subject: "Choose a new password for Parley", Parts: []outbox.Part{{
		Heading: "Choose a new password", Text: "Someone asked to reset the password of " + to.Email + ". The link works once, for an hour.",
		Label: "Choose a password", Path: path,
	}, {
		Text: "If that was not you, do nothing. Your password stays as it is.",
	}}}, err
}
