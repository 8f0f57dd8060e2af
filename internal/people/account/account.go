// Package account holds people and what they say about themselves.
package account

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
	"parley/internal/people/account/hashing"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/account/picture"
)

const (
	Created bus.Type = "user.created"
	Updated bus.Type = "user.updated"
	// WasClaimed is a person first taking hold of their account, a new one included.
	WasClaimed     bus.Type = "user.claimed"
	DetailsChanged bus.Type = "user.details_changed"
	// Deleting comes while the user's rows are still there, for subscribers to erase their part.
	Deleting bus.Type = "user.deleting"
)

// Profile is what a person says about themselves.
type Profile struct {
	Name, Bio, Location, Organisation string
}

// Person is a user. Email is empty for someone from a roster that had none.
type Person struct {
	ID, Email string
	Profile
}

// Compare orders people the same way on every run, which their random ids would not.
func Compare(a, b Person) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Email, b.Email), cmp.Compare(a.Bio, b.Bio), cmp.Compare(a.ID, b.ID))
}

func (p Profile) check() error {
	if strings.TrimSpace(p.Name) == "" {
		return fault.New(fault.Invalid, "A person needs a name.")
	}
	return store.CheckText("The profile", p.Name+p.Bio+p.Location+p.Organisation)
}

func checkEmail(email string) error { return store.CheckText("The address", email) }

// Service creates and changes people. Create and Update need none of its fields.
type Service struct {
	DB    *store.DB
	Rules *acl.Service
	// SignIns limits the guesses at one account's password.
	SignIns    *throttle.Limiter
	OpenSignUp bool
	Passwords  *hashing.Hasher
	Files      picture.Files
	// Invited lets a new user in on an invitation's code, in the transaction of
	// their sign-up, or refuses.
	Invited func(ctx context.Context, tx *store.Tx, code, newUserID string) error
	// Redeeming readies an account for the holder of its sign-in link, or refuses
	// a link whose issuer could no longer ask for it.
	Redeeming func(ctx context.Context, tx *store.Tx, link Link) error

	bus     *bus.Bus
	exports map[string]func(context.Context, access.Actor) (any, error)
}

func New(events *bus.Bus) *Service {
	return &Service{bus: events, Passwords: hashing.New(), exports: map[string]func(context.Context, access.Actor) (any, error){}}
}

var errNoPerson = fault.New(fault.NotFound, "There is no such person.")

// Create adds an unclaimed person, and returns their id and the event of their creation.
func (s *Service) Create(ctx context.Context, tx *store.Tx, who access.Actor, email string, profile Profile) (string, bus.Cause, error) {
	if who != access.System {
		return "", bus.Cause{}, fault.New(fault.Forbidden, "Only the operator can add people.")
	}
	if err := cmp.Or(profile.check(), checkEmail(email)); err != nil {
		return "", bus.Cause{}, err
	}
	id := store.NewID()
	err := query.New(tx).InsertUser(ctx, query.InsertUserParams{
		ID: id, Email: store.Null(email), Now: tx.Now,
		Name: profile.Name, Bio: profile.Bio, Location: profile.Location, Organisation: profile.Organisation,
	})
	if err != nil {
		return "", bus.Cause{}, fmt.Errorf("create user: %w", err)
	}
	cause, err := s.bus.Emit(ctx, tx, who, Created, id, nil)
	return id, cause, err
}

// Update replaces a profile. The same profile again changes nothing.
func (s *Service) Update(ctx context.Context, tx *store.Tx, who access.Actor, id string, profile Profile) error {
	if !who.ActsFor(id) {
		return errNoPerson
	}
	if err := profile.check(); err != nil {
		return err
	}
	changed, err := query.New(tx).UpdateProfile(ctx, query.UpdateProfileParams{
		ID: id, Now: tx.Now,
		Name: profile.Name, Bio: profile.Bio, Location: profile.Location, Organisation: profile.Organisation,
	})
	if err != nil || changed == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, Updated, id, nil)
	return err
}

// List returns those of the people who exist, in no order. It checks no
// permission: it is for services, which do.
func List(ctx context.Context, from store.Querier, ids []string) ([]Person, error) {
	rows, err := query.New(from).ListUsers(ctx, store.List(ids))
	if err != nil {
		return nil, fmt.Errorf("read users: %w", err)
	}
	people := make([]Person, len(rows))
	for i, row := range rows {
		people[i] = Person{row.ID, row.Email.String, Profile{row.Name, row.Bio, row.Location, row.Organisation}}
	}
	return people, nil
}

// IDByEmail returns the id of the person with that address, or "".
func IDByEmail(ctx context.Context, from store.Querier, email string) (string, error) {
	if err := checkEmail(email); err != nil {
		return "", err
	}
	id, err := query.New(from).UserByEmail(ctx, store.Null(email))
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}
