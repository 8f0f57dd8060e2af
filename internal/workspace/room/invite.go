package room

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/safety"
	"parley/internal/workspace/room/internal/query"
)

const linkLife = 7 * 24 * time.Hour

// Knows reports whether who may put something before another person: they have met, and neither has blocked the other.
func (s *Service) Knows(ctx context.Context, from store.Querier, who access.Actor, otherID string) (bool, error) {
	if parted, err := apart(ctx, from, who.Person, otherID); err != nil || parted {
		return false, err
	}
	return s.HasMet(ctx, from, who, otherID)
}

// HasMet reports whether who may name another person, as to keep them out: they share a network
// or a room, or were introduced, or who has blocked them. An admin has met everyone.
func (s *Service) HasMet(ctx context.Context, from store.Querier, who access.Actor, otherID string) (bool, error) {
	if found, err := account.List(ctx, from, []string{otherID}); err != nil || len(found) == 0 {
		return false, err
	}
	if who.ActsFor(otherID) {
		return true, nil
	}
	if blocked, err := safety.HasBlocked(ctx, from, who.Person, otherID); err != nil || blocked {
		return blocked, err
	}
	if together, err := Together(ctx, from, who.Person, otherID); err != nil || together {
		return together, err
	}
	if admin, err := acl.IsAdmin(ctx, from, who); err != nil || admin {
		return admin, err
	}
	return s.Acquainted(ctx, from, who, otherID)
}

// Together reports whether two people are members of one room. It checks no permission.
func Together(ctx context.Context, from store.Querier, oneID, otherID string) (bool, error) {
	return query.New(from).Together(ctx, query.TogetherParams{OneID: oneID, OtherID: otherID})
}

func apart(ctx context.Context, from store.Querier, one, other string) (bool, error) {
	pairs, err := safety.Apart(ctx, from, one)
	return slices.Contains(pairs, [2]string{one, other}) || slices.Contains(pairs, [2]string{other, one}), err
}

// Guest is someone to invite, by one of the two.
type Guest struct {
	RoomID string `json:"roomId" maxLength:"100"`
	UserID string `json:"userId,omitempty" maxLength:"100"`
	Email  string `json:"email,omitempty" maxLength:"254" doc:"In place of userId"`
}

// Invite asks a person into a room. They see its title and purpose, and nothing more until they join.
func (s *Service) Invite(ctx context.Context, tx *store.Tx, who access.Actor, guest Guest) error {
	r, err := holdToInvite(ctx, tx, who, guest.RoomID)
	if err != nil {
		return err
	}
	if (guest.UserID == "") == (guest.Email == "") {
		return fault.New(fault.Invalid, "Name the person by userId or by email.")
	}
	if guest.Email != "" {
		address, err := account.ParseEmail(guest.Email)
		if err != nil {
			return err
		}
		if guest.UserID, err = account.IDByEmail(ctx, tx, address); err != nil {
			return err
		}
	}
	if known, err := s.Knows(ctx, tx, who, guest.UserID); err != nil {
		return err
	} else if !known {
		return fault.New(fault.NotFound, "You can invite people who share a network or a room with you. Give anyone else the room's link.")
	}
	if held, err := s.roomFor(ctx, tx, r, guest.UserID); err != nil || held.MemberID != "" {
		return err
	}
	err = query.New(tx).PutMember(ctx, query.PutMemberParams{RoomID: r.ID, MemberID: guest.UserID, Kind: string(access.KindPerson), AddedBy: who.Person, CreatedAt: tx.Now})
	if err != nil {
		return fmt.Errorf("invite to a room: %w", err)
	}
	return s.announce(ctx, tx, who, Invited, r, guest.UserID, string(access.KindPerson))
}

// holdToInvite refuses someone who lacks a right that members have, as they could get it through whomever they let in.
func holdToInvite(ctx context.Context, tx *store.Tx, who access.Actor, roomID string) (Room, error) {
	if _, err := Hold(ctx, tx, who, roomID, acl.Write); err != nil {
		return Room{}, err
	}
	return Get(ctx, tx, who, roomID, acl.Create)
}

// Link lets whoever holds it join a room.
type Link struct {
	Code      string    `json:"code"`
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// NewLink replaces a room's link. It lasts a week, or until any person leaves the room.
func (s *Service) NewLink(ctx context.Context, tx *store.Tx, who access.Actor, roomID string) (Link, error) {
	r, err := holdToInvite(ctx, tx, who, roomID)
	if err != nil {
		return Link{}, err
	}
	code, hash := store.NewSecret("")
	expires := store.Time(tx.Now).Add(linkLife)
	err = query.New(tx).SetLink(ctx, query.SetLinkParams{ID: r.ID, LinkHash: hash, LinkIssuerID: who.Person, LinkExpiresAt: expires.UnixMilli()})
	if err == nil {
		_, err = s.emit(ctx, tx, who, Changed, r, map[string]string{"link": "made"})
	}
	return Link{code, s.Origin + "/r/" + code, expires}, err
}

// Invitation is what someone sees of a room before they join it.
type Invitation struct {
	RoomID  string      `json:"roomId"`
	Kind    Kind        `json:"kind"`
	Title   string      `json:"title"`
	Purpose string      `json:"purpose"`
	From    Participant `json:"from"`
}

func (s *Service) invitation(ctx context.Context, r Room, inviterID string) (Invitation, error) {
	names, err := s.Names(ctx, s.DB.Read(), inviterID)
	if r.Title == "" {
		r.Title = names[inviterID].Name + "’s room"
	}
	return Invitation{r.ID, r.Kind, r.Title, r.Purpose, names[inviterID]}, err
}

// Invitations returns those that wait for who's person.
func (s *Service) Invitations(ctx context.Context, who access.Actor) ([]Invitation, error) {
	waiting := []Invitation{}
	if who.Guest() {
		return waiting, nil
	}
	seats, err := query.New(s.DB.Read()).ListSeats(ctx, who.Person)
	if err != nil {
		return nil, fmt.Errorf("read invitations: %w", err)
	}
	for _, held := range slices.DeleteFunc(seats, isPerson) {
		r, err := Find(ctx, s.DB.Read(), held.RoomID)
		if err != nil {
			return nil, err
		}
		invitation, err := s.invitation(ctx, r, held.AddedBy)
		if err != nil {
			return nil, err
		}
		waiting = append(waiting, invitation)
	}
	return waiting, nil
}

// linked returns the room of a link, as long as its maker could still invite who.
func linked(ctx context.Context, from store.Querier, now int64, who access.Actor, code string) (Room, error) {
	gone := fault.New(fault.NotFound, "This link is wrong, was replaced or has run out. Ask for a new one.")
	r, err := one(query.New(from).ByLink(ctx, query.ByLinkParams{LinkHash: store.HashSecret(strings.TrimSpace(code)), Now: now}))
	if err == nil {
		_, err = Get(ctx, from, access.Person(r.row.LinkIssuerID), r.ID, acl.Create)
	}
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Forbidden) {
		return Room{}, gone
	} else if err != nil {
		return Room{}, err
	}
	parted, err := apart(ctx, from, who.Person, r.row.LinkIssuerID)
	if parted {
		return Room{}, gone
	}
	return r, err
}

// Preview returns what a link leads to.
func (s *Service) Preview(ctx context.Context, who access.Actor, code string) (Invitation, error) {
	r, err := linked(ctx, s.DB.Read(), s.DB.Now(), who, code)
	if err != nil {
		return Invitation{}, err
	}
	return s.invitation(ctx, r, r.row.LinkIssuerID)
}

// Entry is a way into a room, by one of the two.
type Entry struct {
	RoomID string `json:"roomId,omitempty" maxLength:"100" doc:"A room that you were invited to, or can already write in"`
	Code   string `json:"code,omitempty" maxLength:"100" doc:"The last part of a room's link"`
}

// Join makes who's person a member.
func (s *Service) Join(ctx context.Context, tx *store.Tx, who access.Actor, entry Entry) (r Room, err error) {
	if entry.Code != "" {
		r, err = linked(ctx, tx, tx.Now, who, entry.Code)
	} else {
		r, err = Find(ctx, tx, entry.RoomID)
	}
	if err == nil {
		err = lock(ctx, tx, r)
	}
	if err == nil && entry.Code != "" { // a removal or a deletion that held the lock has ended the link
		r, err = linked(ctx, tx, tx.Now, who, entry.Code)
	}
	if err != nil {
		return Room{}, err
	}
	addedBy := r.row.LinkIssuerID
	if entry.Code == "" {
		held, err := seatOf(ctx, tx, r.ID, who.Person)
		if err == nil && held.MemberID == "" {
			_, err = holdToInvite(ctx, tx, who, r.ID)
		}
		if err != nil {
			return Room{}, err
		}
		addedBy = who.Person // an invitation's row keeps its own
	}
	return r, s.seat(ctx, tx, who, r, who.Person, access.KindPerson, addedBy)
}
