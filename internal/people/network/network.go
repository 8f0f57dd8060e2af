// Package network holds communities and their members. People are matched only
// within a network that they share.
package network

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// The subject of these events is the network.
const (
	Created        bus.Type = "network.created"
	Changed        bus.Type = "network.changed"
	CapChanged     bus.Type = "network.cap_changed"
	Deleted        bus.Type = "network.deleted"
	RosterUploaded bus.Type = "network.roster_uploaded"
)

// The subject of these is the person, and their detail names the network. On
// Joined and SharingChosen, "existing" is "true" if the person also shares the
// intents that they already have.
const (
	Joined          bus.Type = "network.joined"
	SharingChosen   bus.Type = "network.sharing_chosen"
	MemberChanged   bus.Type = "network.member_changed"
	Left            bus.Type = "network.left"
	Invited         bus.Type = "network.invited"
	InvitationEnded bus.Type = "network.invitation_ended"
	Suspended       bus.Type = "network.member_suspended"
	Reinstated      bus.Type = "network.member_reinstated"
)

// DefaultCap is how many introductions one person gets in a network, at most.
const DefaultCap = 3

// Role is what a member is to a network.
type Role string

const (
	RoleOwner  Role = "owner"
	RoleMember Role = "member"
)

// Policy says who may join.
type Policy string

const (
	InviteOnly Policy = "invite_only"
	Open       Policy = "anyone"
)

// Network is a community.
type Network struct {
	ID, Title string
	Cap       int
}

// Service creates networks and changes who is in them. Its methods that take a
// transaction need none of the fields.
type Service struct {
	DB       *store.DB
	Accounts *account.Service
	// ClosedSignUp lets only networks that an admin or the operator made bring newcomers in.
	ClosedSignUp bool
	// Guesses limits how often one person tries a link code.
	Guesses *throttle.Limiter
	// IntentCounts returns how many intents each member shows in a network. It may be nil.
	IntentCounts func(ctx context.Context, from store.Querier, networkID string) (map[string]int, error)
	// Mail sends an owner's invitation, and reports whether it holds an agent key. It is nil on a server without mail.
	Mail func(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) (keyed bool, err error)

	bus *bus.Bus
}

func New(events *bus.Bus) *Service { return &Service{bus: events} }

var errOperatorOnly = fault.New(fault.Forbidden, "Only the operator can change a network.")

// lock comes before any check of who is in a network. It is one lock for all of
// them, since a sign-in link and a deleted account each span several.
func lock(ctx context.Context, tx *store.Tx) error { return tx.Lock(ctx, "networks") }

func (s *Service) write(ctx context.Context, change func(*store.Tx) error) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := lock(ctx, tx); err != nil {
			return err
		}
		return change(tx)
	})
}

// tell emits an event about a person in a network.
func (s *Service) tell(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, networkID, userID string) error {
	_, err := s.bus.Emit(ctx, tx, who, kind, userID, bus.Detail{"network": networkID})
	return err
}

// Ensure returns the operator's oldest network of that title, creating it if
// there is none, with its cap set. A user's network never counts, or anyone
// could catch a roster by guessing its title.
func (s *Service) Ensure(ctx context.Context, tx *store.Tx, who access.Actor, title string, limit int) (Network, error) {
	if who != access.System {
		return Network{}, errOperatorOnly
	}
	if limit < 1 {
		return Network{}, fault.New(fault.Invalid, "The cap on introductions must be at least 1, not %d.", limit)
	}
	if err := store.CheckText("The title", title); err != nil {
		return Network{}, err
	}
	if err := lock(ctx, tx); err != nil {
		return Network{}, err
	}
	id, err := query.New(tx).OperatorsNetwork(ctx, title)
	if errors.Is(err, sql.ErrNoRows) {
		id, err = s.insert(ctx, tx, who, Draft{Title: title, Cap: limit})
	} else if err == nil {
		err = s.setCap(ctx, tx, who, id, limit)
	}
	return Network{id, title, limit}, err
}

func (s *Service) insert(ctx context.Context, tx *store.Tx, who access.Actor, draft Draft) (string, error) {
	byAdmin, err := forAdmin(ctx, tx, who)
	if err != nil {
		return "", err
	}
	id := store.NewID()
	err = query.New(tx).InsertNetwork(ctx, query.InsertNetworkParams{
		ID: id, Title: draft.Title, Prompt: draft.Prompt, ImageUrl: draft.ImageURL, JoinPolicy: string(cmp.Or(draft.Policy, InviteOnly)),
		LinkCode: newCode(), ByOperator: who == access.System, ByAdmin: byAdmin,
		IntroductionCap: int64(cmp.Or(draft.Cap, DefaultCap)), CreatedAt: tx.Now,
	})
	if err != nil {
		return "", fmt.Errorf("create network: %w", err)
	}
	_, err = s.bus.Emit(ctx, tx, who, Created, id, nil)
	return id, err
}

// forAdmin reports whether who is the operator, an admin or an admin's agent.
func forAdmin(ctx context.Context, from store.Querier, who access.Actor) (bool, error) {
	if who.Kind == access.KindAgent {
		who = access.Person(who.Person)
	}
	return acl.IsAdmin(ctx, from, who)
}

func newCode() sql.NullString { return store.Null(strings.ToLower(rand.Text())) }

func (s *Service) setCap(ctx context.Context, tx *store.Tx, who access.Actor, id string, limit int) error {
	changed, err := query.New(tx).SetCap(ctx, query.SetCapParams{ID: id, IntroductionCap: int64(limit)})
	if err != nil || changed == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, CapChanged, id, bus.Detail{"cap": strconv.Itoa(limit)})
	return err
}

// Join makes a member of someone on a roster. Repeating it changes nothing.
func (s *Service) Join(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) error {
	if who != access.System {
		return errOperatorOnly
	}
	if err := query.New(tx).SetRosterEntry(ctx, query.SetRosterEntryParams{UserID: userID, NetworkID: networkID}); err != nil {
		return fmt.Errorf("record roster entry: %w", err)
	}
	return s.admit(ctx, tx, who, networkID, userID, RoleMember, Sharing{})
}

// admit makes a member of someone who is none, and uses up their invitation.
func (s *Service) admit(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string, role Role, sharing Sharing) error {
	queries := query.New(tx)
	added, err := queries.InsertMembership(ctx, query.InsertMembershipParams{
		UserID: userID, NetworkID: networkID, Role: string(role),
		Prompt: or(sharing.MemberPrompt, ""), AutoAssign: or(sharing.AutoAssign, true), CreatedAt: tx.Now,
	})
	if err != nil || added == 0 {
		return err
	}
	recountAtCommit(tx, networkID)
	if _, err := queries.DeleteInvitation(ctx, query.DeleteInvitationParams{UserID: userID, NetworkID: networkID}); err != nil {
		return fmt.Errorf("use invitation: %w", err)
	}
	_, err = s.bus.Emit(ctx, tx, who, Joined, userID, sharing.detail(networkID))
	return err
}

// or returns a value that was given, or else the fallback.
func or[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}

// Leave ends a membership, even the last owner's. Repeating it changes nothing.
func (s *Service) Leave(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) error {
	if !who.ActsFor(userID) {
		return errOperatorOnly
	}
	return s.drop(ctx, tx, who, networkID, userID)
}

func (s *Service) drop(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) error {
	removed, err := query.New(tx).DeleteMembership(ctx, query.DeleteMembershipParams{UserID: userID, NetworkID: networkID})
	if err != nil || removed == 0 {
		return err
	}
	recountAtCommit(tx, networkID)
	return s.tell(ctx, tx, who, Left, networkID, userID)
}

// List returns every network, oldest first. Like Members and Of, it checks no
// permission: it is for services, which do.
func List(ctx context.Context, from store.Querier) ([]Network, error) {
	rows, err := query.New(from).ListNetworks(ctx)
	if err != nil {
		return nil, fmt.Errorf("read networks: %w", err)
	}
	networks := make([]Network, len(rows))
	for i, row := range rows {
		networks[i] = Network{row.ID, row.Title, int(row.IntroductionCap)}
	}
	return networks, nil
}

// Members returns the ids of a network's members.
func Members(ctx context.Context, from store.Querier, networkID string) ([]string, error) {
	return query.New(from).ListMembers(ctx, networkID)
}

// Owners returns the ids of a network's owners.
func Owners(ctx context.Context, from store.Querier, networkID string) ([]string, error) {
	return query.New(from).ListOwners(ctx, networkID)
}

// Of returns the ids of a person's networks.
func Of(ctx context.Context, from store.Querier, userID string) ([]string, error) {
	return query.New(from).ListNetworksOf(ctx, userID)
}
