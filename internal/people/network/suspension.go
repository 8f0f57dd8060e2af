package network

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

var errSuspended = fault.New(fault.Forbidden,
	"You are suspended from this network. You are not matched there, and cannot see it or join it until one of its owners reinstates you.")

// IsSuspended checks no permission: it is for services, which do.
func IsSuspended(ctx context.Context, from store.Querier, networkID, userID string) (bool, error) {
	return query.New(from).IsSuspended(ctx, query.IsSuspendedParams{UserID: userID, NetworkID: networkID})
}

// invitable refuses for someone who is suspended, and tells only an owner why.
func invitable(ctx context.Context, from store.Querier, v View, userID string) error {
	switch suspended, err := IsSuspended(ctx, from, v.ID, userID); {
	case err != nil || !suspended:
		return err
	case v.Role == RoleOwner:
		return fault.New(fault.Conflict, "That person is suspended from this network. Reinstate them first.")
	}
	return fault.New(fault.Conflict, "That person cannot be invited. Ask one of the network's owners.")
}

// Suspend ends a membership, and with it the person's open introductions there,
// and keeps them out until Reinstate. It also holds for someone who has left, or
// leaving would be the way around it. Repeating it changes nothing.
func (s *Service) Suspend(ctx context.Context, who access.Actor, id, userID string) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	if err := everJoined(ctx, s.DB.Read(), who, id, userID); err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) error {
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if err := keepAnOwner(ctx, tx, v.ID, userID); err != nil {
			return err
		}
		if userID == who.Person {
			return fault.New(fault.Invalid, "You cannot suspend yourself. Leave the network instead.")
		}
		if _, err := account.Details(ctx, tx, userID); err != nil {
			return err
		}
		if already, err := IsSuspended(ctx, tx, v.ID, userID); err != nil || already {
			return err
		}
		if err := query.New(tx).InsertSuspension(ctx, query.InsertSuspensionParams{UserID: userID, NetworkID: v.ID, CreatedAt: tx.Now}); err != nil {
			return fmt.Errorf("suspend member: %w", err)
		}
		if _, err := s.uninvite(ctx, tx, who, v.ID, userID); err != nil {
			return err
		}
		if err := s.drop(ctx, tx, who, v.ID, userID); err != nil {
			return err
		}
		return s.tell(ctx, tx, who, Suspended, v.ID, userID)
	})
}

// everJoined refuses for a stranger, whose name an owner has no right to. It may
// scan the events, so it runs outside the lock.
func everJoined(ctx context.Context, from store.Querier, who access.Actor, id, userID string) error {
	v, err := Owned(ctx, from, who, id)
	if err != nil {
		return err
	}
	if member, err := standing(ctx, from, v, userID); err == nil && !member.Invited {
		return nil
	} else if err != nil && !errors.Is(err, errNoMember) {
		return err
	}
	left, err := query.New(from).HasEvent(ctx, query.HasEventParams{SubjectID: userID, Type: string(Left), Detail: "%" + v.ID + "%"})
	if err == nil && !left {
		return fault.New(fault.NotFound, "That person has never been a member of the network.")
	}
	return err
}

// Reinstate ends a suspension. Someone who speaks for themselves is invited back,
// to choose anew what they share; one whom only a roster speaks for is a member
// again at once. Repeating it changes nothing.
func (s *Service) Reinstate(ctx context.Context, who access.Actor, id, userID string) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) error {
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		ended, err := query.New(tx).DeleteSuspension(ctx, query.DeleteSuspensionParams{UserID: userID, NetworkID: v.ID})
		if err != nil || ended == 0 {
			return err
		}
		if err := s.tell(ctx, tx, who, Reinstated, v.ID, userID); err != nil {
			return err
		}
		user, err := account.Details(ctx, tx, userID)
		if err != nil {
			return err
		}
		if user.Unclaimed {
			return s.admit(ctx, tx, who, v.ID, userID, RoleMember, Sharing{})
		}
		_, err = s.invite(ctx, tx, who, v.ID, Guest{UserID: userID, Email: user.Email, Role: RoleMember})
		return err
	})
}

// Suspension is a network that keeps someone out.
type Suspension struct {
	NetworkID string    `json:"networkId"`
	Title     string    `json:"title"`
	CreatedAt time.Time `json:"createdAt"`
}

// Suspensions returns those of who's person, oldest first.
func (s *Service) Suspensions(ctx context.Context, who access.Actor) ([]Suspension, error) {
	rows, err := query.New(s.DB.Read()).ListSuspensionsOf(ctx, who.Person)
	if err != nil {
		return nil, fmt.Errorf("read suspensions: %w", err)
	}
	suspensions := []Suspension{}
	for _, row := range rows {
		if who.Reaches(row.ID) {
			suspensions = append(suspensions, Suspension{row.ID, row.Title, store.Time(row.CreatedAt)})
		}
	}
	return suspensions, nil
}
