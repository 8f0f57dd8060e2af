package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/dispatch/internal/query"
	"parley/internal/workspace/room"
)

// Scope is where an offer holds. The empty RoomID is the workspace.
type Scope struct {
	RoomID    string `json:"roomId" maxLength:"100"`
	Recursive bool   `json:"recursive,omitempty" doc:"In all that lies in it, too"`
}

// Preset is a usual list of scopes.
type Preset string

const (
	// Universal is Workspace, and for a deployed agent also the messages that anyone publishes in no room.
	Universal Preset = "universal"
	Workspace Preset = "workspace"
	// Project is the whole tree of Offer.RoomID.
	Project Preset = "project"
	// ForTask is the room of Offer.MessageID, until that message settles.
	ForTask Preset = "task"
)

// Offer says what an agent or a bureau serves, and where. A scope gives no right to read a room.
type Offer struct {
	AgentID   string   `json:"agentId,omitempty" maxLength:"100" doc:"An agent of yours, or a bureau that you are in charge of. By default the caller."`
	Roles     []string `json:"roles,omitempty" maxItems:"32"`
	Skills    []string `json:"skills,omitempty" maxItems:"32"`
	Scopes    []Scope  `json:"scopes,omitempty" maxItems:"64" doc:"In place of a preset"`
	Preset    Preset   `json:"preset,omitempty" enum:"universal,workspace,project,task" doc:"By default workspace"`
	RoomID    string   `json:"roomId,omitempty" maxLength:"100" doc:"For the preset project"`
	MessageID string   `json:"messageId,omitempty" maxLength:"100" doc:"For the preset task"`
	Deploy    bool     `json:"deploy,omitempty" doc:"An admin lets it serve rooms that it cannot read, save private ones and sandboxes"`
}

var namePattern = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,63}$`)

func checkName(what, name string) error {
	if !namePattern.MatchString(name) {
		return fault.New(fault.Invalid, "A %s is 1 to 64 small letters, digits, dots, dashes and underscores, and starts with a letter.", what)
	}
	return nil
}

func addressesOf(roles, skills []string) (addresses []string, err error) {
	for prefix, names := range map[string][]string{rolePrefix: roles, skillPrefix: skills} {
		for _, name := range names {
			if err := checkName(prefix[:len(prefix)-1], name); err != nil {
				return nil, err
			}
			addresses = append(addresses, prefix+name)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}

// Offer replaces an agent's or a bureau's lasting offer, or its offer for one task. One with no role and no skill withdraws it.
func (s *Service) Offer(ctx context.Context, tx *store.Tx, who access.Actor, offer Offer) error {
	if offer.AgentID == "" {
		offer.AgentID = who.ID
	}
	addresses, err := addressesOf(offer.Roles, offer.Skills)
	if err != nil {
		return err
	}
	by, err := s.offerer(ctx, tx, who, offer.AgentID)
	if err != nil {
		return err
	}
	if err := s.resolve(ctx, tx, who, &offer); err != nil {
		return err
	}
	if err := tx.Lock(ctx, "offers "+by.ID); err != nil {
		return err
	}
	deployer, err := deployerOf(ctx, tx, who, offer, addresses)
	if err != nil {
		return err
	}
	queries := query.New(tx)
	if err := queries.DeleteOffer(ctx, query.DeleteOfferParams{AgentID: by.ID, UntilID: offer.MessageID}); err != nil {
		return fmt.Errorf("replace an offer: %w", err)
	}
	scopes, _ := json.Marshal(offer.Scopes) // strings and booleans always marshal
	for _, address := range addresses {
		err := queries.InsertOffer(ctx, query.InsertOfferParams{
			AgentID: by.ID, UntilID: offer.MessageID, Address: address, OwnerID: by.Person,
			Preset: string(offer.Preset), Scopes: string(scopes), DeployerID: deployer, Hosted: by.handler != nil,
		})
		if err != nil {
			return fmt.Errorf("store an offer: %w", err)
		}
	}
	s.reachChanged(tx)
	_, err = s.bus.Emit(ctx, tx, who, Offered, by.ID, bus.Detail{"preset": string(offer.Preset), "deployer": deployer})
	return err
}

// reachChanged drops what is known of whom messages reach, and has every poller look again.
func (s *Service) reachChanged(tx *store.Tx) {
	acl.Changed(tx)
	tx.Wake(anyTopic)
}

// offerer returns whom an offer is for, if who may make it.
func (s *Service) offerer(ctx context.Context, from store.Querier, who access.Actor, id string) (party, error) {
	by, err := s.party(ctx, from, id)
	if err != nil {
		return by, err
	}
	switch {
	case by.Kind == access.KindBureau && who.ID != id:
		_, err = room.Get(ctx, from, who, id, acl.ManageACL)
		return by, err
	case by.Kind == access.KindBureau, by.Kind == access.KindAgent && who.ID == id:
		return by, nil
	case by.Kind == access.KindAgent && !who.Guest():
		if own, err := agent.Owns(ctx, from, who.Person, id); err != nil || own || who.Kind == access.KindSystem {
			return by, err
		}
	}
	return by, fault.New(fault.NotFound, "An offer is for an active agent of yours, or a bureau that you are in charge of. Name it as agentId.")
}

// resolve turns an offer's preset into scopes.
func (s *Service) resolve(ctx context.Context, tx *store.Tx, who access.Actor, offer *Offer) error {
	if offer.Preset == "" && len(offer.Scopes) == 0 {
		offer.Preset = Workspace
	}
	if (offer.Preset != "") == (len(offer.Scopes) > 0) || (offer.Preset == Project) != (offer.RoomID != "") || (offer.Preset == ForTask) != (offer.MessageID != "") {
		return fault.New(fault.Invalid, "Give scopes or a preset. The preset project takes a roomId, and task a messageId.")
	}
	switch offer.Preset {
	case Universal, Workspace:
		offer.Scopes = []Scope{{Recursive: true}}
	case Project:
		r, err := room.Get(ctx, tx, who, offer.RoomID, acl.Read)
		offer.Scopes = []Scope{{r.RootID(), true}}
		return err
	case ForTask:
		m, err := s.lockFor(ctx, tx, who, offer.MessageID, acl.Read)
		if err != nil {
			return err
		} else if State(m.State).Settled() || m.Object == "" {
			return fault.New(fault.Conflict, "The preset task needs a message that is in a room, and is not yet settled.")
		}
		offer.Scopes, m.HasOffers = []Scope{{RoomID: m.PlaceID}}, true
		return save(ctx, tx, m)
	case "":
		for _, scope := range offer.Scopes {
			if _, err := room.Get(ctx, tx, who, scope.RoomID, acl.Read); err != nil && scope != (Scope{Recursive: true}) {
				return err
			}
		}
	default:
		return fault.New(fault.Invalid, "A preset is universal, workspace, project or task.")
	}
	return nil
}

// deployerOf returns the admin who vouches for an offer. An agent that repeats its own stays deployed, unless it offers more.
func deployerOf(ctx context.Context, from store.Querier, who access.Actor, offer Offer, addresses []string) (string, error) {
	if offer.Deploy {
		if admin, err := acl.IsAdmin(ctx, from, who); err != nil {
			return "", err
		} else if !admin {
			return "", fault.New(fault.Forbidden, "Only an admin, in person, can deploy an agent.")
		} else if offer.Preset != Universal && offer.Preset != Workspace {
			return "", fault.New(fault.Invalid, "Deploying takes the preset universal or workspace.")
		}
		return who.ID, nil
	}
	earlier, err := query.New(from).OffersOf(ctx, offer.AgentID)
	earlier = slices.DeleteFunc(earlier, func(o query.BusOffer) bool {
		return o.DeployerID == "" || Preset(o.Preset) != offer.Preset || !slices.Contains(addresses, o.Address)
	})
	if who.ID != offer.AgentID || len(earlier) == 0 || len(earlier) < len(addresses) {
		return "", err
	}
	return earlier[0].DeployerID, nil
}

func scopesOf(o query.BusOffer) (scopes []Scope) {
	_ = json.Unmarshal([]byte(o.Scopes), &scopes) // a broken row covers nothing
	return scopes
}

// offersOf gathers rows, which are in order of agent and message, into offers.
func offersOf(rows []query.BusOffer) []Offer {
	offers := []Offer{}
	for i, o := range rows {
		if i == 0 || o.AgentID != rows[i-1].AgentID || o.UntilID != rows[i-1].UntilID {
			offers = append(offers, Offer{AgentID: o.AgentID, Scopes: scopesOf(o), Preset: Preset(o.Preset), MessageID: o.UntilID, Deploy: o.DeployerID != ""})
		}
		if last := &offers[len(offers)-1]; named(o.Address, rolePrefix) != "" {
			last.Roles = append(last.Roles, named(o.Address, rolePrefix))
		} else {
			last.Skills = append(last.Skills, named(o.Address, skillPrefix))
		}
	}
	return offers
}

// OffersOf returns the offers of an agent or a bureau. It checks no permission.
func OffersOf(ctx context.Context, from store.Querier, agentID string) ([]Offer, error) {
	rows, err := query.New(from).OffersOf(ctx, agentID)
	return offersOf(rows), err
}
