// Package invitation brings people into a network by mail, or through its master
// key, each with an agent key that is limited to that network.
package invitation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/people/invitation/internal/query"
	"parley/internal/people/mailbox"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
)

// Mailed is the event of an invitation being put in the outbox. Its subject is the person, and its detail names the "network".
const Mailed bus.Type = "network.invitation_mailed"

// Service mails invitations, and keeps the master keys.
type Service struct {
	DB       *store.DB
	Bus      *bus.Bus
	Accounts *account.Service
	Agents   *agent.Service
	Networks *network.Service
	PerDay   int

	outbox *outbox.Service
}

func New(mails *outbox.Service) *Service {
	s := &Service{outbox: mails}
	mails.Define(outbox.Invitation, outbox.Kind{Topic: outbox.Invitations, Wanted: awaited, Write: s.write})
	return s
}

// send mails as many of those people as the daily limits allow, and counts them.
func (s *Service) send(ctx context.Context, tx *store.Tx, who access.Actor, networkID string, userIDs []string) (int, error) {
	if err := lockLimits(ctx, tx); err != nil {
		return 0, err
	}
	var mails []outbox.Mail
	for _, id := range userIDs {
		mail := outbox.Mail{Kind: outbox.Invitation, UserID: id, NetworkID: networkID, SenderID: who.Person}
		if flooded, err := outbox.Flooded(ctx, tx, mail, credential.Day); err != nil {
			return 0, err
		} else if !flooded {
			mails = append(mails, mail)
		}
	}
	allowed, err := s.spend(ctx, tx, who, len(mails))
	if err != nil {
		return 0, err
	}
	for _, mail := range mails[:allowed] {
		if err := s.outbox.Add(ctx, tx, mail); err != nil {
			return 0, err
		}
		if _, err := s.Bus.Emit(ctx, tx, who, Mailed, mail.UserID, bus.Detail{"network": networkID}); err != nil {
			return 0, err
		}
	}
	return allowed, nil
}

// Mail sends one invitation, for an owner of the network, and reports whether it holds an agent key.
func (s *Service) Mail(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) (keyed bool, err error) {
	claimed, err := account.Claimed(ctx, tx, userID)
	if err == nil && !claimed {
		_, err = s.Networks.Hosting(ctx, tx, who, networkID)
	}
	if err != nil {
		return false, err
	}
	sent, err := s.send(ctx, tx, who, networkID, []string{userID})
	if err == nil && sent == 0 {
		err = fault.New(fault.Throttled, "Three invitations have gone to that address within a day, which is the limit.")
	}
	return !claimed, err
}

// Guest is someone whom a network waits for: invited by address, or on its roster and yet to sign in.
type Guest struct {
	UserID string `json:"userId"`
	Email  string `json:"email"`
	// State is that of the last invitation mailed to them.
	State outbox.State `json:"mail,omitempty" doc:"Left out if none was sent"`
}

// due reports whether mailing everyone includes them.
func (g Guest) due() bool { return g.State == "" || g.State == outbox.Failed }

func guests(ctx context.Context, from store.Querier, networkID string) ([]Guest, error) {
	rows, err := query.New(from).ListAwaited(ctx, networkID)
	if err != nil {
		return nil, fmt.Errorf("read invitations: %w", err)
	}
	found := []Guest{}
	for _, row := range rows {
		if outbox.Deliverable(row.Email.String) {
			found = append(found, Guest{row.ID, row.Email.String, outbox.State(row.State)})
		}
	}
	return found, nil
}

// Page asks for part of a network's guests.
type Page struct {
	network.Target
	Offset int `json:"offset,omitempty" minimum:"0"`
	Limit  int `json:"limit,omitempty" minimum:"1" maximum:"1000" doc:"By default 100"`
}

// Standing is how a network's invitations stand.
type Standing struct {
	On      bool    `json:"mailIsSetUp"`
	Total   int     `json:"total"`
	Due     int     `json:"due" doc:"How many have had no mail yet, or one that failed"`
	Sending int     `json:"sending"`
	Guests  []Guest `json:"guests"`
}

// Standing is for a network's owners.
func (s *Service) Standing(ctx context.Context, who access.Actor, page Page) (Standing, error) {
	v, err := network.Owned(ctx, s.DB.Read(), who, page.NetworkID)
	if err != nil {
		return Standing{}, err
	}
	all, err := guests(ctx, s.DB.Read(), v.ID)
	standing := Standing{On: s.outbox.On(), Total: len(all), Guests: all[min(page.Offset, len(all)):]}
	standing.Guests = standing.Guests[:min(cmp.Or(page.Limit, 100), len(standing.Guests))]
	for _, guest := range all {
		if guest.due() {
			standing.Due++
		} else if guest.State == outbox.Waiting || guest.State == outbox.Sending {
			standing.Sending++
		}
	}
	return standing, err
}

// Mailing counts the invitations that were mailed, and those that a limit held back.
type Mailing struct {
	Mailed int `json:"mailed"`
	Left   int `json:"left" doc:"Held back by a daily limit"`
}

// MailAll mails each guest who has had no invitation, or one that failed.
func (s *Service) MailAll(ctx context.Context, who access.Actor, in network.Target) (Mailing, error) {
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (done Mailing, err error) {
		v, err := s.Networks.Hosting(ctx, tx, who, in.NetworkID)
		if err != nil {
			return done, err
		} else if !s.outbox.On() {
			return done, outbox.ErrNoMail
		}
		all, err := guests(ctx, tx, v.ID)
		if err != nil {
			return done, err
		}
		var due []string
		for _, guest := range all {
			if guest.due() {
				due = append(due, guest.UserID)
			}
		}
		done.Mailed, err = s.send(ctx, tx, who, v.ID, due)
		done.Left = len(due) - done.Mailed
		return done, err
	})
}

// Recipient names one guest of a network.
type Recipient struct {
	network.Target
	UserID string `json:"userId" minLength:"1" maxLength:"100"`
}

// Resent is an invitation mailed again.
type Resent struct {
	Email   string `json:"email"`
	Rotated bool   `json:"rotated" doc:"The mail holds a new agent key, which ends that of any earlier one"`
}

// Resend mails one guest, whether or not they have been before.
func (s *Service) Resend(ctx context.Context, who access.Actor, in Recipient) (Resent, error) {
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (sent Resent, err error) {
		v, err := network.Owned(ctx, tx, who, in.NetworkID)
		if err != nil {
			return sent, err
		}
		all, err := guests(ctx, tx, v.ID)
		if err != nil {
			return sent, err
		}
		at := slices.IndexFunc(all, func(g Guest) bool { return g.UserID == in.UserID })
		if at < 0 {
			return sent, fault.New(fault.NotFound, "The network waits for no such person. They may have joined, or have been invited without an address.")
		}
		sent.Email = all[at].Email
		sent.Rotated, err = s.Mail(ctx, tx, who, v.ID, in.UserID)
		return sent, err
	})
}

func awaited(ctx context.Context, from store.Querier, mail outbox.Mail, to account.User) (bool, error) {
	v, expected, err := network.Expecting(ctx, from, to.ID, mail.NetworkID)
	return expected && (to.Unclaimed || v.Invited()), err
}

func (s *Service) write(ctx context.Context, tx *store.Tx, mail outbox.Mail, to account.User) (letter outbox.Letter, err error) {
	v, _, viewErr := network.Expecting(ctx, tx, to.ID, mail.NetworkID)
	senders, senderErr := account.List(ctx, tx, []string{mail.SenderID})
	if err := errors.Join(viewErr, senderErr); err != nil {
		return letter, err
	}
	letter.Subject = "You are invited to " + v.Title
	if len(senders) > 0 {
		letter.Subject = senders[0].Name + " invites you to " + v.Title
	}
	letter.Parts = []outbox.Part{{Heading: letter.Subject, Text: v.Prompt}}
	opening := outbox.Part{Text: "On Parley you say what you seek or offer, and your agent finds the members who fit. Nothing of yours is shared there until you join."}
	if !v.Invited() {
		opening.Text = "The organiser has added you from their list. On Parley your agent finds the members who fit what you seek or offer, and nobody is put in touch until both say yes."
	}
	if !to.Unclaimed {
		opening.Label, opening.Path = "See the invitation", "/networks/"+v.ID
		letter.Parts = append(letter.Parts, opening)
		return letter, nil
	}
	claim, err := mailbox.ClaimPart(ctx, tx, to, v.ID)
	if err != nil {
		return letter, err
	}
	key, err := s.issue(ctx, tx, to.ID, v.ID, true)
	letter.Parts = append(letter.Parts, opening, claim, outbox.Part{
		Heading: "Or bring your own agent",
		Text:    "Give these to any MCP client. The key acts for you in this network alone, and using it accepts the invitation.",
		Code:    "URL: " + s.outbox.Origin + "/mcp\nx-api-key: " + key,
	})
	return letter, err
}
