package account

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	_ "time/tzdata" // a host may have no zones of its own

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
)

// Social is a place where a person can be found.
type Social struct {
	Label string `json:"label" minLength:"1" maxLength:"50"`
	Value string `json:"value" maxLength:"500"`
}

// Notifications says what a person wants to hear of.
type Notifications struct {
	ConnectionUpdates bool `json:"connectionUpdates"`
	WeeklyNewsletter  bool `json:"weeklyNewsletter"`
}

// Settings are the details that a person sets, and that matching does not read.
type Settings struct {
	Timezone                string        `json:"timezone"`
	Avatar                  string        `json:"avatar"`
	Socials                 []Social      `json:"socials"`
	NotificationPreferences Notifications `json:"notificationPreferences"`
}

// Onboarding says how far a person has come. It holds nobody back.
type Onboarding struct {
	ProfileConfirmedAt *time.Time `json:"profileConfirmedAt"`
	CompletedAt        *time.Time `json:"completedAt"`
}

// User is a whole account, as its own person sees it.
type User struct {
	ID           string `json:"id"`
	Email        string `json:"email"`
	Name         string `json:"name"`
	Bio          string `json:"intro"`
	Location     string `json:"location"`
	Organisation string `json:"organisation"`
	Settings
	Unclaimed  bool          `json:"isGhost"`
	Vouched    bool          `json:"emailVouched" doc:"The operator or an admin says that the address is this person's"`
	Address    AddressStatus `json:"emailStatus" enum:"stated,imposed,confirmed" doc:"An imposed address was chosen by an admin or an organiser, and resets no password until it is confirmed"`
	Onboarding Onboarding    `json:"onboarding"`
	CreatedAt  time.Time     `json:"createdAt"`
	UpdatedAt  time.Time     `json:"updatedAt"`
}

func get(ctx context.Context, from store.Querier, id string) (query.User, error) {
	return found(query.New(from).GetUser(ctx, id))
}

// hold is get for a row that must stay as it is until the transaction ends.
func hold(ctx context.Context, tx *store.Tx, id string) (query.User, error) {
	return found(query.New(tx).LockUser(ctx, id))
}

func found(row query.User, err error) (query.User, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return row, errNoPerson
	} else if err != nil {
		return row, fmt.Errorf("read user: %w", err)
	}
	return row, nil
}

// Details returns an account. It checks no permission: it is for services, which do.
func Details(ctx context.Context, from store.Querier, userID string) (User, error) {
	row, err := get(ctx, from, userID)
	if err != nil {
		return User{}, err
	}
	user := User{
		ID: row.ID, Email: row.Email.String, Name: row.Name, Bio: row.Bio, Location: row.Location, Organisation: row.Organisation,
		Settings:  Settings{row.Timezone, row.Avatar, nil, Notifications{row.ConnectionUpdates, row.WeeklyNewsletter}},
		Unclaimed: row.ClaimedAt == 0, Vouched: row.Vouched, Address: AddressStatus(row.AddressStatus),
		Onboarding: Onboarding{store.OptionalTime(row.ProfileConfirmedAt), store.OptionalTime(row.OnboardedAt)},
		CreatedAt:  store.Time(row.CreatedAt), UpdatedAt: store.Time(row.UpdatedAt),
	}
	err = json.Unmarshal([]byte(row.Socials), &user.Socials)
	return user, err
}

// Claimed reports whether a person has taken hold of their account.
func Claimed(ctx context.Context, from store.Querier, userID string) (bool, error) {
	row, err := get(ctx, from, userID)
	return row.ClaimedAt != 0, err
}

func (s Settings) check() error {
	const mostSocials = 20
	if _, err := time.LoadLocation(s.Timezone); err != nil || s.Timezone == "Local" {
		return fault.New(fault.Invalid, "That is no time zone. Give one like Europe/Lisbon.")
	}
	if avatar, err := url.Parse(s.Avatar); s.Avatar != "" && !strings.HasPrefix(s.Avatar, AvatarPrefix) &&
		(err != nil || avatar.Host == "" || avatar.Scheme != "https" && avatar.Scheme != "http") {
		return fault.New(fault.Invalid, "An avatar is a whole URL that starts with https:// or http://.")
	}
	if len(s.Socials) > mostSocials {
		return fault.New(fault.Invalid, "A profile has at most %d links.", mostSocials)
	}
	return store.CheckText("The avatar", s.Avatar)
}

// Lock comes before reading a person's profile or settings in order to change them.
func Lock(ctx context.Context, tx *store.Tx, userID string) error {
	return tx.Lock(ctx, "profile "+userID)
}

// SetDetails replaces a person's settings.
func (s *Service) SetDetails(ctx context.Context, tx *store.Tx, who access.Actor, userID string, settings Settings) error {
	if !who.ActsFor(userID) {
		return errNoPerson
	}
	if err := settings.check(); err != nil {
		return err
	}
	socials, err := json.Marshal(append([]Social{}, settings.Socials...))
	if err != nil {
		return err
	}
	err = query.New(tx).SetDetails(ctx, query.SetDetailsParams{
		ID: userID, Now: tx.Now, Timezone: cmp.Or(settings.Timezone, "UTC"), Avatar: settings.Avatar, Socials: string(socials),
		ConnectionUpdates: settings.NotificationPreferences.ConnectionUpdates, WeeklyNewsletter: settings.NotificationPreferences.WeeklyNewsletter,
	})
	if err != nil {
		return fmt.Errorf("set details: %w", err)
	}
	if err := useAvatar(ctx, tx, userID, settings.Avatar); err != nil {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, DetailsChanged, userID, nil)
	return err
}

// ConfirmProfile records that a person has looked their profile over.
func (s *Service) ConfirmProfile(ctx context.Context, tx *store.Tx, who access.Actor) error {
	if err := query.New(tx).ConfirmProfile(ctx, query.ConfirmProfileParams{ID: who.Person, Now: tx.Now}); err != nil {
		return fmt.Errorf("confirm profile: %w", err)
	}
	_, err := s.bus.Emit(ctx, tx, who, DetailsChanged, who.Person, nil)
	return err
}

// CompleteOnboarding records that a person is set up, their profile included.
func (s *Service) CompleteOnboarding(ctx context.Context, tx *store.Tx, who access.Actor) error {
	if err := query.New(tx).CompleteOnboarding(ctx, query.CompleteOnboardingParams{ID: who.Person, Now: tx.Now}); err != nil {
		return fmt.Errorf("complete onboarding: %w", err)
	}
	return s.ConfirmProfile(ctx, tx, who)
}
