// Package profile holds what people say is true of themselves: their premises,
// and the profile that others see.
package profile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/profile/internal/query"
)

// The subject of these events is the person.
const (
	// SharingChanged means that other premises may be shared in the network that its detail names.
	SharingChanged bus.Type = "profile.sharing_changed"
	DraftEnded     bus.Type = "profile.draft_ended"
	DraftApproved  bus.Type = "profile.draft_approved"
)

// Kind is what a sentence does.
type Kind int

const (
	Fact Kind = iota
	Wish
	Denial
)

// Encoder turns texts into vectors of unit length.
type Encoder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Service reads and changes profiles and premises.
type Service struct {
	DB       *store.DB
	Bus      *bus.Bus
	Accounts *account.Service
	// Encoder may be nil. Then only the same words repeat a premise.
	Encoder Encoder
	// Classify returns the kind of each sentence.
	Classify func(ctx context.Context, sentences []string) ([]Kind, error)
	// Acquainted reports whether a may see b's profile though they share no network. It may be nil.
	Acquainted func(ctx context.Context, from store.Querier, a, b string) (bool, error)
	// Relevance returns how near each text is to each prompt, up to 1.
	Relevance func(ctx context.Context, texts, prompts []string) ([][]float32, error)
	// IsPlace reports whether a text is only the name of a place.
	IsPlace func(text string) bool
	Reader  Reader
	// Profiler is nil on the local tier.
	Profiler Profiler

	drafting *jobs.Kind[queuedRun]
	keeping  *jobs.Kind[string]
}

// Assertions returns the text of each person's active premises, in the order
// stated. It checks no permission: it is for services, which do.
func Assertions(ctx context.Context, from store.Querier, userIDs []string) (map[string][]string, error) {
	rows, err := query.New(from).ListAssertions(ctx, store.List(userIDs))
	if err != nil {
		return nil, fmt.Errorf("read premises: %w", err)
	}
	assertions := map[string][]string{}
	for _, row := range rows {
		assertions[row.UserID] = append(assertions[row.UserID], row.Text)
	}
	return assertions, nil
}

// Card is a person as others see them: no address. It holds every premise
// that matching draws on in their shared networks, so an introduction quotes nothing that is not here.
type Card struct {
	ID           string           `json:"id"`
	Name         string           `json:"name"`
	Bio          string           `json:"intro"`
	Avatar       string           `json:"avatar"`
	Location     string           `json:"location"`
	Organisation string           `json:"organisation"`
	Socials      []account.Social `json:"socials"`
	Unclaimed    bool             `json:"isGhost"`
	CreatedAt    time.Time        `json:"createdAt"`
	UpdatedAt    time.Time        `json:"updatedAt"`
	Premises     []string         `json:"premises"`
	Attributes
}

var errNoPerson = fault.New(fault.NotFound, "There is no such person among those who share a network with you.")

// Card returns the profile of who's person, or of someone whom they know.
func (s *Service) Card(ctx context.Context, who access.Actor, userID string) (Card, error) {
	r, err := s.shown(ctx, who, userID)
	premises := r.holding()
	return Card{r.ID, r.Name, r.Bio, r.Avatar, r.Location, r.Organisation, r.Socials, r.Unclaimed, r.CreatedAt, r.UpdatedAt, premises, AttributesOf(premises)}, err
}

// shown returns the record of someone whom who knows. Of another's premises, it holds the
// active ones that are shared in a network which who is in and reaches.
func (s *Service) shown(ctx context.Context, who access.Actor, userID string) (record, error) {
	from := s.DB.Read()
	if known, err := s.Knows(ctx, from, who, userID); err != nil {
		return record{}, err
	} else if !known {
		return record{}, errNoPerson
	}
	if userID == who.Person {
		return s.read(ctx, from, who)
	}
	r, readErr := s.read(ctx, from, access.AgentOf(userID))
	all, placementsErr := placements(ctx, from, who.Network, userID)
	networks, networksErr := network.Of(ctx, from, who.Person)
	seen := map[string]bool{}
	for _, p := range all {
		if p.Shared && p.active && slices.Contains(networks, p.NetworkID) {
			seen[p.premiseID] = true
		}
	}
	r.premises = slices.DeleteFunc(r.premises, func(p Premise) bool { return !seen[p.ID] })
	for i := range r.premises {
		r.premises[i].Analysis = Analysis{}
	}
	return r, errors.Join(readErr, placementsErr, networksErr)
}

// Knows reports whether who's person shares a network with another, or was introduced to them.
func (s *Service) Knows(ctx context.Context, from store.Querier, who access.Actor, userID string) (bool, error) {
	if who.ActsFor(userID) {
		return true, nil
	}
	shares, err := network.Shares(ctx, from, who, userID)
	// An acquaintance may come from any network, so a scoped agent has none.
	if err != nil || shares || who.Network != "" || s.Acquainted == nil {
		return shares, err
	}
	return s.Acquainted(ctx, from, who.Person, userID)
}

// Edit is a change to one's own profile. What is left out stays as it is.
type Edit struct {
	Name          *string          `json:"name,omitempty" minLength:"1" maxLength:"200"`
	Bio           *string          `json:"intro,omitempty" maxLength:"10000"`
	Location      *string          `json:"location,omitempty" maxLength:"200"`
	Organisation  *string          `json:"organisation,omitempty" maxLength:"200"`
	Timezone      *string          `json:"timezone,omitempty" maxLength:"100"`
	Avatar        *string          `json:"avatar,omitempty" maxLength:"2000"`
	Socials       []account.Social `json:"socials,omitzero" maxItems:"20" required:"false"`
	Notifications struct {
		ConnectionUpdates *bool `json:"connectionUpdates,omitempty"`
		WeeklyNewsletter  *bool `json:"weeklyNewsletter,omitempty"`
	} `json:"notificationPreferences,omitempty"`
}

// set stores a value, if one was given.
func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// Edit changes who's profile, to exactly what is given.
func (s *Service) Edit(ctx context.Context, who access.Actor, edit Edit) (account.User, error) {
	after, err := s.change(ctx, who, func(own *record) error {
		set(&own.Name, edit.Name)
		set(&own.Bio, edit.Bio)
		set(&own.Location, edit.Location)
		set(&own.Organisation, edit.Organisation)
		set(&own.Timezone, edit.Timezone)
		set(&own.Avatar, edit.Avatar)
		set(&own.NotificationPreferences.ConnectionUpdates, edit.Notifications.ConnectionUpdates)
		set(&own.NotificationPreferences.WeeklyNewsletter, edit.Notifications.WeeklyNewsletter)
		if edit.Socials != nil {
			own.Socials = edit.Socials
		}
		return nil
	})
	return after.User, err
}

// SetAvatar makes an uploaded picture the avatar of who's person.
func (s *Service) SetAvatar(ctx context.Context, who access.Actor, upload []byte) error {
	path, err := s.Accounts.StoreAvatar(ctx, who, upload)
	if err == nil {
		_, err = s.Edit(ctx, who, Edit{Avatar: &path})
	}
	return err
}

// SetSocial puts one link on who's profile, or takes it off.
func (s *Service) SetSocial(ctx context.Context, who access.Actor, link account.Social, shown bool) error {
	_, err := s.change(ctx, who, func(own *record) error {
		if own.Socials = slices.DeleteFunc(own.Socials, func(held account.Social) bool { return held == link }); shown {
			own.Socials = append(own.Socials, link)
		}
		return nil
	})
	return err
}
