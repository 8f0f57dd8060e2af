package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/agent"
	"parley/internal/workspace/dispatch/internal/query"
	"parley/internal/workspace/room"
)

// place is where a message is published: in a room, or else among one person and their agents.
type place struct {
	id string
	// path is the room and those that hold it, or empty.
	path []room.Room
}

func (p place) object() acl.Object {
	if len(p.path) == 0 {
		return ""
	}
	return p.path[0].Object()
}

func (p place) sandbox() string {
	if len(p.path) == 0 {
		return ""
	}
	return p.path[0].SandboxID()
}

func (p place) within(scope Scope) bool {
	return scope.RoomID == p.id || scope.Recursive && (scope.RoomID == "" || slices.ContainsFunc(p.path, func(r room.Room) bool { return r.ID == scope.RoomID }))
}

// placeFor returns the place in which who needs to do an operation.
func (s *Service) placeFor(ctx context.Context, from store.Querier, who access.Actor, roomID string, operation acl.Operation) (place, error) {
	if roomID == "" {
		if who.Person == "" || who.Guest() {
			return place{}, fault.New(fault.Forbidden, "This agent uses the bus only in the rooms that it was brought into. Give a roomId.")
		}
		return place{id: who.Person}, nil
	}
	type key struct {
		who       access.Actor
		roomID    string
		operation acl.Operation
	}
	return acl.Remember(ctx, &s.memo, from, key{who, roomID, operation}, func() (place, error) {
		if _, err := room.Get(ctx, from, who, roomID, operation); err != nil {
			return place{}, err
		}
		path, err := room.Path(ctx, from, roomID)
		return place{roomID, path}, err
	})
}

func (s *Service) placeOf(ctx context.Context, from store.Querier, m query.BusMessage) (place, error) {
	path, err := room.Path(ctx, from, roomID(m))
	if fault.Is(err, fault.NotFound) { // it was deleted as the message was published, and is nobody's place
		err = nil
	}
	return place{m.PlaceID, path}, err
}

// party is whoever a message can be for. The zero party is nobody.
type party struct {
	access.Actor
	// handler is set if Parley runs it.
	handler Handler
	role    string // of a built-in agent
	bureau  room.Room
	address string // at which it was found to serve
}

// in returns the party as it acts on a message.
func (p party) in(m query.BusMessage) access.Actor {
	if p.role != "" {
		return access.Staff(p.role, roomID(m))
	}
	return p.Actor
}

var errNobody = errors.New("nobody has that id")

func (s *Service) party(ctx context.Context, from store.Querier, id string) (party, error) {
	if staff, is := s.host.staffMember(id); is {
		return party{Actor: access.Staff(staff.Role, ""), handler: staff.Handle, role: staff.Role}, nil
	}
	type key string
	p, err := acl.Remember(ctx, &s.memo, from, key(id), func() (party, error) {
		p, err := s.storedParty(ctx, from, id)
		if err == nil && p.ID == "" { // which is not kept, as a new account changes no rule
			err = errNobody
		}
		return p, err
	})
	if errors.Is(err, errNobody) {
		err = nil
	}
	return p, err
}

func (s *Service) storedParty(ctx context.Context, from store.Querier, id string) (p party, err error) {
	if p.Actor, err = agent.Active(ctx, from, id); err != nil {
		return party{}, err
	}
	if p.ID == "" {
		person, builtIn := strings.CutPrefix(id, access.AgentOf("").ID)
		switch found, err := account.List(ctx, from, []string{person}); {
		case err != nil:
			return party{}, err
		case len(found) == 0:
			return s.bureau(ctx, from, id)
		case !builtIn:
			return party{Actor: access.Person(id)}, nil
		}
		p.Actor = access.AgentOf(person)
	}
	if p.handler, err = s.host.handlerOf(ctx, from, p.Actor); p.handler != nil {
		p.Via = ""
	} else if p.Via == "" { // a built-in agent that nothing runs
		p = party{}
	}
	return p, err
}

func (s *Service) bureau(ctx context.Context, from store.Querier, id string) (party, error) {
	r, err := room.Find(ctx, from, id)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return party{}, err
	} else if r.Kind != room.Bureau {
		return party{}, nil
	}
	return party{Actor: access.Bureau(id), handler: leaveToBureau, bureau: r}, nil
}

// offerReaches reports whether an offer brings its maker the messages of a place.
func (s *Service) offerReaches(ctx context.Context, from store.Querier, o query.BusOffer, at place) (bool, error) {
	if len(at.path) > 0 && !slices.ContainsFunc(scopesOf(o), at.within) || len(at.path) == 0 && o.UntilID != "" {
		return false, nil
	}
	p, err := s.party(ctx, from, o.AgentID)
	if err != nil || p.ID == "" || p.role != "" {
		return p.role != "", err
	}
	if walled, err := walledOff(ctx, from, p, at); err != nil || walled {
		return false, err
	}
	if len(at.path) == 0 {
		if p.Person == at.id || Preset(o.Preset) != Universal {
			return p.Person == at.id, nil
		}
		return deployed(ctx, from, o)
	}
	verdict, err := acl.For(from, p.Actor).Judge(ctx, acl.Read, at.object())
	denied := verdict.Ground == acl.ByRule
	if err != nil || verdict.Allow || denied || slices.ContainsFunc(at.path, func(r room.Room) bool { return r.Private }) {
		return verdict.Allow, err
	}
	return deployed(ctx, from, o)
}

// deployed holds for as long as whoever deployed the offer is an admin.
func deployed(ctx context.Context, from store.Querier, o query.BusOffer) (bool, error) {
	if o.DeployerID == "" || o.DeployerID == access.System.ID {
		return o.DeployerID != "", nil
	}
	return acl.IsAdmin(ctx, from, access.Person(o.DeployerID))
}

// walledOff reports whether a sandbox's wall stands between a stored agent or a bureau and a place.
func walledOff(ctx context.Context, from store.Querier, p party, at place) (bool, error) {
	switch {
	case p.Kind == access.KindBureau:
		return p.bureau.SandboxID() != at.sandbox(), nil
	case at.sandbox() == "":
		return p.Sandboxed(), nil
	}
	seats, err := query.New(from).Seats(ctx, p.ID)
	return !slices.ContainsFunc(seats, func(seat query.SeatsRow) bool { return acl.Object(seat.Sandbox).ID() == at.sandbox() }), err
}

// reachesByName reports whether a message that names a party may be given to it. An agent that
// has made no lasting offer is in scope in the rooms that it was brought into.
func (s *Service) reachesByName(ctx context.Context, from store.Querier, p party, at place) (bool, error) {
	switch {
	case p.ID == "" || p.role != "":
		return p.role != "", nil
	case p.Kind == access.KindPerson && len(at.path) == 0:
		return p.ID == at.id, nil
	case p.Kind == access.KindPerson:
		return acl.Allowed(ctx, from, p.Actor, acl.Read, at.object())
	}
	if walled, err := walledOff(ctx, from, p, at); err != nil || walled {
		return false, err
	}
	if p.Kind == access.KindBureau || len(at.path) == 0 && p.Person == at.id { // mayName has asked who can give a bureau work
		return true, nil
	}
	offers, err := query.New(from).OffersOf(ctx, p.ID)
	if err != nil {
		return false, fmt.Errorf("read offers: %w", err)
	}
	if reaches, err := s.anyReaches(ctx, from, offers, at); err != nil || reaches {
		return reaches, err
	}
	if slices.ContainsFunc(offers, func(o query.BusOffer) bool { return o.UntilID == "" }) {
		return false, nil
	}
	seats, err := query.New(from).Seats(ctx, p.ID)
	if err != nil || !slices.ContainsFunc(seats, func(seat query.SeatsRow) bool { return at.within(Scope{seat.ID, true}) }) {
		return false, err
	}
	return acl.Allowed(ctx, from, p.Actor, acl.Read, at.object())
}

func (s *Service) anyReaches(ctx context.Context, from store.Querier, offers []query.BusOffer, at place) (bool, error) {
	for _, o := range offers {
		if reaches, err := s.offerReaches(ctx, from, o, at); err != nil || reaches {
			return reaches, err
		}
	}
	return false, nil
}

// mayName is reachesByName for a sender. A bureau takes work from those who may use it,
// from the room that it lies open in, and from where it may read or has an offer.
func (s *Service) mayName(ctx context.Context, from store.Querier, who access.Actor, p party, at place) (bool, error) {
	if reaches, err := s.reachesByName(ctx, from, p, at); err != nil || !reaches || p.Kind != access.KindBureau {
		return reaches, err
	}
	if p.bureau.ParentID == at.id && !p.bureau.Private {
		return true, nil
	}
	if may, err := acl.Allowed(ctx, from, who, acl.Use, p.bureau.Object()); err != nil || may {
		return may, err
	}
	if len(at.path) > 0 {
		if reads, err := acl.Allowed(ctx, from, p.Actor, acl.Read, at.object()); err != nil || reads {
			return reads, err
		}
	}
	offers, err := query.New(from).OffersOf(ctx, p.ID)
	if err != nil {
		return false, fmt.Errorf("read offers: %w", err)
	}
	return s.anyReaches(ctx, from, offers, at)
}

// serving returns the parties that serve an address in a place.
func (s *Service) serving(ctx context.Context, from store.Querier, address string, at place) ([]party, error) {
	type key struct{ address, placeID string }
	parties, err := acl.Remember(ctx, &s.memo, from, key{address, at.id}, func() ([]party, error) { return s.findServing(ctx, from, address, at) })
	return slices.Clone(parties), err
}

func (s *Service) findServing(ctx context.Context, from store.Querier, address string, at place) (parties []party, err error) {
	offers, err := query.New(from).OffersAt(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("read offers: %w", err)
	}
	for _, o := range append(s.host.staffOffers(), offers...) {
		if o.Address != address || slices.ContainsFunc(parties, func(p party) bool { return p.ID == o.AgentID }) {
			continue
		}
		if reaches, err := s.offerReaches(ctx, from, o, at); err != nil {
			return nil, err
		} else if !reaches {
			continue
		}
		p, err := s.party(ctx, from, o.AgentID)
		if err != nil {
			return nil, err
		}
		p.address = address
		parties = append(parties, p)
	}
	return parties, nil
}

// bar adds to a task's list of those who may not claim it.
func bar(list, id string) string { return list + "," + id + "," }

func without(parties []party, barred string) []party {
	return slices.DeleteFunc(slices.Clone(parties), func(p party) bool { return strings.Contains(barred, bar("", p.ID)) })
}
