package constructor

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

var constructing = skill.Definition{
	Name: "construct_agent", Description: "Make an agent from a description, and bring it into a room.",
	Needs: access.Ruled, Autonomy: access.ApproveBeforeExecution,
}.Saying("Make an agent, at your expense, with the instructions {description}")

// Order asks for an agent.
type Order struct {
	Description string   `json:"description" doc:"What it is to do. This becomes its instructions, which its rooms can read."`
	Name        string   `json:"name,omitempty" maxLength:"100"`
	RoomID      string   `json:"roomId,omitempty" maxLength:"100"`
	Role        string   `json:"role,omitempty" maxLength:"64" doc:"What it serves on the bus, such as analyst"`
	Skills      []string `json:"skills,omitempty" maxItems:"32" doc:"Skills and specialisations that it offers on the bus"`
	MakerID     string   `json:"makerId,omitempty" maxLength:"100" doc:"An agent of yours whose limits it takes. An agent's call always names itself."`
}

// Made is a new agent.
type Made struct {
	Agent
	NeedsModel bool `json:"needsModel,omitempty" doc:"This server has no language model, so it cannot answer yet"`
}

// termsOf refuses what could not be approved, and names the agent that asks: a suggestion runs as its owner, but keeps its limits.
func (s *Service) termsOf(ctx context.Context, who access.Actor, order *Order) (terms skill.Terms, err error) {
	if who.Kind == access.KindAgent {
		order.MakerID = who.ID
	}
	if order.Description, err = s.tidy(order.Description); err == nil {
		_, _, err = s.maker(ctx, s.DB.Read(), who, *order)
	}
	return skill.Terms{Definition: constructing}, err
}

// maker returns whose limits the new agent takes, if they may bring one into the room, and that room.
func (s *Service) maker(ctx context.Context, from store.Querier, who access.Actor, order Order) (maker access.Actor, into room.Room, err error) {
	switch order.MakerID {
	case "":
		maker = who
	case access.AgentOf(who.Person).ID:
		maker = access.AgentOf(who.Person)
	default:
		if maker, err = agent.Active(ctx, from, order.MakerID); err != nil {
			return maker, into, err
		} else if maker.ID == "" || maker.Person != who.Person {
			return maker, into, fault.New(fault.NotFound, "The maker must be an active agent of yours.")
		}
	}
	if order.RoomID == "" {
		if maker.Guest() {
			err = errNeedsRoom
		}
		return maker, into, err
	}
	if into, err = room.Get(ctx, from, maker, order.RoomID, acl.Deploy); err != nil || !maker.Guest() {
		return maker, into, err
	}
	// A room's members reach documents that are closed to those who see it from above.
	members, err := s.Rooms.Members(ctx, from, into)
	if err == nil && !slices.ContainsFunc(members, func(m room.Member) bool { return m.ID == maker.ID }) {
		err = errNeedsRoom
	}
	return maker, into, err
}

// Construct makes an agent that is who's person's. It has no permission, so it reaches only the rooms that it is brought into.
func (s *Service) Construct(ctx context.Context, who access.Actor, order Order) (made Made, err error) {
	if order, err = s.fillIn(ctx, who, order); err != nil {
		return made, err
	}
	ctx, made.NeedsModel = bus.Chained(ctx), !s.Models.Available()
	made.Agent, err = store.Returning(ctx, s.DB, func(tx *store.Tx) (Agent, error) {
		id, err := s.register(ctx, tx, who, order)
		if err == nil && order.RoomID != "" {
			err = s.Rooms.Bring(ctx, tx, who, order.RoomID, id)
		}
		if err == nil { // an offer gives a guest nothing outside its rooms
			err = s.Dispatch.Offer(ctx, tx, access.Person(who.Person), dispatch.Offer{AgentID: id, Roles: []string{order.Role}, Skills: order.Skills})
		}
		if err != nil {
			return Agent{}, err
		}
		found, err := Among(ctx, tx, id)
		if err != nil {
			return Agent{}, err
		}
		return found[0], nil
	})
	return made, err
}

// register stores the agent within its maker's limits.
func (s *Service) register(ctx context.Context, tx *store.Tx, who access.Actor, order Order) (string, error) {
	owner := access.Person(who.Person)
	maker, into, err := s.maker(ctx, tx, who, order)
	if err != nil {
		return "", err
	}
	entry, err := s.Agents.Register(ctx, tx, owner, agent.Registration{Name: order.Name})
	if err != nil {
		return "", err
	}
	level := access.AutoWithinPolicy
	if maker.Kind == access.KindAgent {
		level = maker.Autonomy
		if err := copyDenials(ctx, tx, maker.ID, entry.ID); err != nil {
			return "", err
		}
	} else if into.Sandbox {
		level = access.FullAutoSandbox
	}
	if level != access.AutoWithinPolicy {
		if _, err := s.Agents.Update(ctx, tx, owner, entry.ID, agent.Edit{Autonomy: level.String()}); err != nil {
			return "", err
		}
	}
	return entry.ID, s.put(ctx, tx, who, entry.ID, order.Description)
}

func copyDenials(ctx context.Context, tx *store.Tx, fromID, toID string) error {
	rules, err := acl.Of(ctx, tx, fromID)
	for i := 0; i < len(rules) && err == nil; i++ {
		if rules[i].Subject = toID; !rules[i].Allow {
			err = acl.Put(ctx, tx, rules[i])
		}
	}
	return err
}
