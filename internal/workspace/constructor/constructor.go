// Package constructor makes agents from a description. Each is an entry of the registry
// with no key and no permission, which Parley runs with the description as its instructions.
package constructor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/workspace/constructor/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
	"parley/internal/workspace/staff"
)

// Instructed is the event of an agent getting its instructions, or new ones. Its subject is the agent.
const Instructed bus.Type = "agent.instructed"

// DefaultLength is how many characters instructions can have on a server that sets no limit.
const DefaultLength = 8000

// Service makes agents and runs them.
type Service struct {
	DB       *store.DB
	Bus      *bus.Bus
	Agents   *agent.Service
	Rooms    *room.Service
	Dispatch *dispatch.Service
	Staff    *staff.Service
	Models   *model.Service
	// Length bounds instructions, in characters.
	Length int
}

// Agent is a constructed agent, as those who work with it see it.
type Agent struct {
	ID           string   `json:"agentId"`
	OwnerID      string   `json:"ownerId"`
	Name         string   `json:"name"`
	Instructions string   `json:"instructions"`
	Roles        []string `json:"roles"`
	Skills       []string `json:"skills"`
	Autonomy     string   `json:"autonomy"`
	Active       bool     `json:"active"`
}

// Among returns those of some agents that are constructed, oldest first. It checks no permission.
func Among(ctx context.Context, from store.Querier, ids ...string) ([]Agent, error) {
	rows, err := query.New(from).Among(ctx, store.List(ids))
	if err != nil {
		return nil, fmt.Errorf("read constructed agents: %w", err)
	}
	agents := make([]Agent, len(rows))
	for i, row := range rows {
		offers, err := dispatch.OffersOf(ctx, from, row.ID)
		if err != nil {
			return nil, err
		}
		agents[i] = Agent{row.ID, row.OwnerID.String, row.Name, row.Instructions, []string{}, []string{}, access.Autonomy(row.Autonomy).String(), row.Active}
		for _, offer := range offers {
			agents[i].Roles, agents[i].Skills = append(agents[i].Roles, offer.Roles...), append(agents[i].Skills, offer.Skills...)
		}
	}
	return agents, nil
}

// List returns the constructed agents that are members of a room, or with no room those of who's person.
func (s *Service) List(ctx context.Context, who access.Actor, roomID string) ([]Agent, error) {
	from := s.DB.Read()
	if roomID == "" {
		if who.Guest() {
			return nil, errNeedsRoom
		}
		ids, err := query.New(from).OwnedBy(ctx, store.Null(who.Person))
		if err != nil {
			return nil, fmt.Errorf("read constructed agents: %w", err)
		}
		return Among(ctx, from, ids...)
	}
	r, err := room.Get(ctx, from, who, roomID, acl.Read)
	if err != nil {
		return nil, err
	}
	members, err := s.Rooms.Members(ctx, from, r)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(members))
	for i, member := range members {
		ids[i] = member.ID
	}
	return Among(ctx, from, ids...)
}

// Export returns a person's constructed agents. They are erased with the registry's entries.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	return s.List(ctx, who, "")
}

var errNeedsRoom = fault.New(fault.Forbidden, "This agent reaches only the rooms that it was brought into. Give the roomId of one.")

func (s *Service) tidy(instructions string) (string, error) {
	instructions = strings.TrimSpace(strings.ReplaceAll(instructions, "\r\n", "\n"))
	if instructions == "" {
		return "", fault.New(fault.Invalid, "Describe what the agent is to do.")
	} else if len([]rune(instructions)) > s.Length {
		return "", fault.New(fault.Invalid, "An agent's instructions can have at most %d characters. Put the rest in a document of its room.", s.Length)
	}
	return instructions, store.CheckText("The description", instructions)
}

// Instruct replaces the instructions of one of who's agents.
func (s *Service) Instruct(ctx context.Context, tx *store.Tx, who access.Actor, agentID, instructions string) error {
	if err := credential.Lock(ctx, tx, who.Person); err != nil {
		return err
	}
	found, err := Among(ctx, tx, agentID)
	if err != nil {
		return err
	} else if !slices.ContainsFunc(found, func(a Agent) bool { return who.ActsFor(a.OwnerID) }) {
		return fault.New(fault.NotFound, "You have constructed no such agent.")
	}
	if instructions, err = s.tidy(instructions); err != nil {
		return err
	}
	return s.put(ctx, tx, who, agentID, instructions)
}

func (s *Service) put(ctx context.Context, tx *store.Tx, who access.Actor, agentID, instructions string) error {
	if err := query.New(tx).Put(ctx, query.PutParams{AgentID: agentID, Instructions: instructions}); err != nil {
		return fmt.Errorf("store an agent's instructions: %w", err)
	}
	_, err := s.Bus.Emit(ctx, tx, who, Instructed, agentID, bus.Detail{"user": who.Person})
	return err
}

// Skills returns those of the constructor.
func (s *Service) Skills() []*skill.Skill {
	type (
		place struct {
			RoomID string `json:"roomId,omitempty" maxLength:"100" doc:"With none, your own"`
		}
		agentList struct {
			Agents []Agent `json:"agents"`
		}
		instruction struct {
			AgentID      string `json:"agentId" maxLength:"100"`
			Instructions string `json:"instructions"`
		}
	)
	return []*skill.Skill{
		skill.DefineWithTerms(constructing, s.termsOf, s.Construct),
		skill.Define(skill.Definition{Name: "list_constructed_agents", Description: "List a room's constructed agents, with their instructions.", Needs: access.Ruled},
			func(ctx context.Context, who access.Actor, in place) (agentList, error) {
				found, err := s.List(ctx, who, in.RoomID)
				return agentList{found}, err
			}),
		skill.Define(skill.Definition{Name: "instruct_agent", Description: "Replace the instructions of an agent that you constructed.", Needs: access.Human, Autonomy: access.ManualOnly},
			func(ctx context.Context, who access.Actor, in instruction) (skill.Done, error) {
				return skill.Done{Message: "Saved."}, s.DB.Write(ctx, func(tx *store.Tx) error { return s.Instruct(ctx, tx, who, in.AgentID, in.Instructions) })
			}),
	}
}
