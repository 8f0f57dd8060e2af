package network

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// mostInvited bounds the accounts that one person can have made for others.
const mostInvited = 1000

// Guest is whom to invite: a user's id, or an address.
type Guest struct {
	UserID string `json:"userId,omitempty" maxLength:"100"`
	Email  string `json:"email,omitempty" maxLength:"254"`
	Name   string `json:"name,omitempty" maxLength:"200"`
	Role   Role   `json:"role,omitempty" enum:"owner,member"`
	// Mail also mails a new invitation, if it is an owner's and by address, and the server sends mail.
	Mail bool `json:"mail,omitempty"`
}

// Sent is all that an inviter learns.
type Sent struct {
	Member Member `json:"member"`
	// NewAccount means that the address had none, and NewInvitation that they were not yet in or invited.
	NewAccount    bool `json:"newAccount"`
	NewInvitation bool `json:"newInvitation"`
	// Mailed means that a mail is on its way, and Keyed that it holds an agent key.
	Mailed bool `json:"mailed"`
	Keyed  bool `json:"keyed"`
}

// Invite asks someone to join. It shares nothing of theirs, and does not make them a member.
func (s *Service) Invite(ctx context.Context, who access.Actor, id string, guest Guest) (sent Sent, err error) {
	guest.Email, guest.Role = strings.ToLower(strings.TrimSpace(guest.Email)), cmp.Or(guest.Role, RoleMember)
	err = s.write(ctx, func(tx *store.Tx) error {
		v, err := changeable(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if v.Role != RoleOwner && !(v.joined() && v.Policy == Open && guest.Role == RoleMember) {
			return errNotOwner
		}
		if count, err := query.New(tx).CountInvitedBy(ctx, store.Null(who.Person)); err != nil {
			return err
		} else if count >= mostInvited {
			return fault.New(fault.Conflict, "You have %d invitations open, which is the limit. Withdraw some, or share the link code.", mostInvited)
		}
		if guest.UserID, sent.NewAccount, err = s.identify(ctx, tx, v, guest); err != nil {
			return err
		}
		if err := invitable(ctx, tx, v, guest.UserID); err != nil {
			return err
		}
		if sent.NewInvitation, err = s.invite(ctx, tx, who, v.ID, guest); err != nil {
			return err
		}
		if sent.Mailed = guest.Mail && s.Mail != nil && sent.NewInvitation && guest.Email != "" && v.Role == RoleOwner; sent.Mailed {
			if sent.Keyed, err = s.Mail(ctx, tx, who, v.ID, guest.UserID); err != nil {
				return err
			}
		}
		sent.Member, err = standing(ctx, tx, v, guest.UserID)
		sent.Member.Email = cmp.Or(guest.Email, sent.Member.Email)
		return err
	})
	return sent, err
}

// identify returns a guest's user id. For an unknown address it makes an unclaimed account.
func (s *Service) identify(ctx context.Context, tx *store.Tx, v View, guest Guest) (id string, created bool, err error) {
	if guest.UserID != "" {
		found, err := account.List(ctx, tx, []string{guest.UserID})
		if err == nil && len(found) == 0 {
			err = fault.New(fault.NotFound, "There is no such person. Invite them by email.")
		}
		return guest.UserID, false, err
	}
	if guest.Email, err = account.ParseEmail(guest.Email); err != nil {
		return "", false, err
	}
	if id, err = account.IDByEmail(ctx, tx, guest.Email); err != nil {
		return "", false, err
	} else if id != "" {
		return id, false, reachableByAddress(ctx, tx, v.ID, id)
	}
	if err := s.mayBringIn(ctx, tx, v.ID); err != nil {
		return "", false, err
	} else if s.ClosedSignUp && v.Role != RoleOwner {
		return "", false, errNotOwner
	}
	id, _, err = s.Accounts.Create(ctx, tx, access.System, guest.Email, account.Profile{Name: cmp.Or(strings.TrimSpace(guest.Name), nameFrom(guest.Email))})
	return id, true, err
}

func nameFrom(email string) string {
	local, _, _ := strings.Cut(email, "@")
	return local
}

// reachableByAddress refuses to let an address stand for an account that may be an impostor's.
func reachableByAddress(ctx context.Context, from store.Querier, networkID, userID string) error {
	t, err := tiesOf(ctx, from, userID)
	if err != nil || !t.doubtful() || t.listedBy(networkID) || t.inOrInvited(networkID) || t.suspendedFrom(networkID) {
		return err
	}
	refusal := fault.New(fault.Conflict, "Someone has claimed that address, and no admin has vouched that it is theirs. "+
		"If you know that it is, invite them by their id, %s. Otherwise ask an admin to release it.", userID)
	return fault.With(refusal, map[string]any{"userId": userID})
}

// OnAddressChanging ends the invitations that were meant for an account's old address.
func (s *Service) OnAddressChanging(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	invitations, err := query.New(tx).ListInvitationsOf(ctx, event.Subject)
	for _, invitation := range invitations {
		if err == nil && invitation.Email != "" {
			_, err = s.uninvite(ctx, tx, access.System, invitation.ID, event.Subject)
		}
	}
	return err
}

func (s *Service) invite(ctx context.Context, tx *store.Tx, who access.Actor, networkID string, guest Guest) (bool, error) {
	if in, err := Of(ctx, tx, guest.UserID); err != nil || slices.Contains(in, networkID) {
		return false, err
	}
	added, err := query.New(tx).InsertInvitation(ctx, query.InsertInvitationParams{
		UserID: guest.UserID, NetworkID: networkID, Role: string(guest.Role), Email: guest.Email, InvitedBy: store.Null(who.Person), CreatedAt: tx.Now,
	})
	if err != nil || added == 0 {
		return false, err
	}
	return true, s.tell(ctx, tx, who, Invited, networkID, guest.UserID)
}

func (s *Service) uninvite(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) (bool, error) {
	ended, err := query.New(tx).DeleteInvitation(ctx, query.DeleteInvitationParams{UserID: userID, NetworkID: networkID})
	if err != nil || ended == 0 {
		return false, err
	}
	return true, s.tell(ctx, tx, who, InvitationEnded, networkID, userID)
}

// Decline turns an invitation down. It never ends a membership.
func (s *Service) Decline(ctx context.Context, who access.Actor, id string) error {
	return s.write(ctx, func(tx *store.Tx) error {
		v, err := changeable(ctx, tx, who, id)
		if err != nil {
			return err
		}
		ended, err := s.uninvite(ctx, tx, who, v.ID, who.Person)
		if err == nil && !ended {
			return fault.New(fault.NotFound, "You have no invitation to that network.")
		}
		return err
	})
}

// Invitation is a network that asks someone to join.
type Invitation struct {
	NetworkID string `json:"networkId"`
	Title     string `json:"title"`
	Prompt    string `json:"prompt"`
	Role      Role   `json:"role"`
	// InvitedBy is a name, and empty for a roster.
	InvitedBy string    `json:"invitedBy"`
	CreatedAt time.Time `json:"createdAt"`
}

// Invitations returns those that wait for who's person, oldest first.
func (s *Service) Invitations(ctx context.Context, who access.Actor) ([]Invitation, error) {
	rows, err := query.New(s.DB.Read()).ListInvitationsOf(ctx, who.Person)
	if err != nil {
		return nil, fmt.Errorf("read invitations: %w", err)
	}
	invitations := []Invitation{}
	for _, row := range rows {
		if who.Reaches(row.ID) {
			invitations = append(invitations, Invitation{row.ID, row.Title, row.Prompt, Role(row.Role), row.Inviter.String, store.Time(row.CreatedAt)})
		}
	}
	return invitations, nil
}
