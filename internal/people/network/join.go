package network

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

// Sharing is what a member chooses to share in a network.
type Sharing struct {
	AutoAssign   *bool   `json:"autoAssign,omitempty" doc:"On joining, leave it out to share new intents there. true also shares those you have; false shares none."`
	MemberPrompt *string `json:"memberPrompt,omitempty" maxLength:"2000" doc:"Which of your intents belong there"`
}

func (s Sharing) detail(networkID string) bus.Detail {
	detail := bus.Detail{"network": networkID}
	if or(s.AutoAssign, false) {
		detail["existing"] = "true"
	}
	return detail
}

// Entry is a request to join a network, by its id or its link code.
type Entry struct {
	NetworkID string `json:"networkId,omitempty" maxLength:"100"`
	Code      string `json:"code,omitempty" maxLength:"100" doc:"A network's link code, in place of its id"`
	Sharing
}

var errBadCode = fault.New(fault.NotFound, "That invitation link or code is wrong, or has been replaced. Ask the network's owner for the current one.")

func byCode(ctx context.Context, from store.Querier, code string) (string, error) {
	if store.CheckText("", code) != nil {
		return "", errBadCode
	}
	id, err := query.New(from).NetworkByCode(ctx, store.Null(strings.TrimSpace(code)))
	if errors.Is(err, sql.ErrNoRows) {
		return "", errBadCode
	}
	return id, err
}

// Enter makes who's person a member of a network that is open, that they are
// invited to or whose code they hold. For a member it only changes what they share.
func (s *Service) Enter(ctx context.Context, who access.Actor, entry Entry) (v View, added bool, err error) {
	if entry.Code != "" {
		if err := s.Guesses.Take(who.Person); err != nil {
			return View{}, false, err
		}
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		if v, err = enterable(ctx, tx, who, entry); err != nil {
			return err
		}
		if added = !v.joined(); added {
			err = s.admit(ctx, tx, who, v.ID, who.Person, cmp.Or(v.invitedAs, RoleMember), entry.Sharing)
		} else {
			err = s.share(ctx, tx, who, v, entry.Sharing)
		}
		if err == nil {
			v, err = getRecounted(ctx, tx, who, v.ID)
		}
		return err
	})
	return v, added, err
}

func enterable(ctx context.Context, from store.Querier, who access.Actor, entry Entry) (View, error) {
	if entry.Code == "" {
		return changeable(ctx, from, who, entry.NetworkID) // whoever can see a network can join it
	}
	id, err := byCode(ctx, from, entry.Code)
	if err != nil {
		return View{}, err
	}
	views, err := describe(ctx, from, who, id)
	if err != nil {
		return View{}, err
	}
	if len(views) == 0 || entry.NetworkID != "" && entry.NetworkID != id {
		return View{}, errBadCode
	}
	if views[0].suspended {
		return View{}, errSuspended
	}
	return views[0], nil
}

// Share changes what a member shares in a network.
func (s *Service) Share(ctx context.Context, who access.Actor, id string, sharing Sharing) (v View, err error) {
	err = s.write(ctx, func(tx *store.Tx) error {
		if v, err = changeable(ctx, tx, who, id); err != nil {
			return err
		}
		if !v.joined() {
			return errNotJoined
		}
		if err := s.share(ctx, tx, who, v, sharing); err != nil {
			return err
		}
		v, err = Get(ctx, tx, who, v.ID)
		return err
	})
	return v, err
}

func (s *Service) share(ctx context.Context, tx *store.Tx, who access.Actor, v View, sharing Sharing) error {
	if sharing == (Sharing{}) {
		return nil
	}
	err := query.New(tx).SetSharing(ctx, query.SetSharingParams{
		UserID: who.Person, NetworkID: v.ID, Prompt: or(sharing.MemberPrompt, v.MemberPrompt), AutoAssign: or(sharing.AutoAssign, v.AutoAssign),
	})
	if err != nil {
		return fmt.Errorf("change sharing: %w", err)
	}
	kind := MemberChanged
	if or(sharing.AutoAssign, false) {
		kind = SharingChosen
	}
	_, err = s.bus.Emit(ctx, tx, who, kind, who.Person, sharing.detail(v.ID))
	return err
}
