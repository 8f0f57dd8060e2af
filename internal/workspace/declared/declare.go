package declared

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/workspace/declared/internal/query"
	"parley/internal/workspace/room"
)

// hold returns the object of a place that who is in charge of, and keeps its skills as they are until the transaction ends.
func hold(ctx context.Context, tx *store.Tx, who access.Actor, roomID string) (acl.Object, error) {
	if roomID != "" {
		r, err := room.Hold(ctx, tx, who, roomID, acl.ManageACL)
		return r.Object(), err
	}
	if admin, err := acl.IsAdmin(ctx, tx, who); err != nil {
		return "", err
	} else if !admin {
		return "", fault.New(fault.Forbidden, "Only an admin can change the skills of the whole workspace. Give the roomId of a room that you are in charge of.")
	}
	return acl.Workspace, tx.Lock(ctx, "declared skills")
}

// Declare stores all the skills of a text or none, each in place of the room's own of that name.
func (s *Service) Declare(ctx context.Context, who access.Actor, roomID, text string) ([]Skill, error) {
	declarations, unreadable := Parse(text, s.Limits)
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (stored []Skill, err error) {
		object, err := hold(ctx, tx, who, roomID)
		if err != nil {
			return nil, err
		} else if unreadable != nil {
			return nil, unreadable
		}
		ctx := bus.Chained(ctx)
		for _, d := range declarations {
			put, err := s.put(ctx, tx, who, roomID, object, d)
			if err != nil {
				return nil, err
			}
			stored = append(stored, put)
		}
		held, err := query.New(tx).In(ctx, store.List([]string{roomID}))
		if len(held) > s.Limits.PerRoom {
			err = fault.New(fault.Conflict, "At most %d skills can be declared in one place. Remove one first.", s.Limits.PerRoom)
		}
		return stored, err
	})
}

func (s *Service) put(ctx context.Context, tx *store.Tx, who access.Actor, roomID string, object acl.Object, d Declaration) (Skill, error) {
	if s.Gate.Skill(d.Name) != nil || s.Dispatch.BuiltIn(d.Name) || d.Name == skill.UseRemote.Name || strings.Contains(d.Name, skill.RemoteMark) {
		return Skill{}, atLine(d.line, "the name %s is Parley's own, as is any with two underscores in a row. Choose another", d.Name)
	}
	earlier, err := Find(ctx, tx, roomID, d.Name)
	if err != nil {
		return Skill{}, err
	}
	above, err := places(ctx, tx, roomID)
	if err != nil {
		return Skill{}, err
	} else if earlier.ID != "" && slices.Contains(above[:len(above)-1], earlier.RoomID) {
		return Skill{}, atLine(d.line, "the name %s is taken, for this room and more. Choose another, or replace that skill where it was declared", d.Name)
	}
	if earlier.ID != "" && earlier.Description == d.Description && encoded(earlier.Terms) == encoded(d.Terms) {
		return earlier, nil // so that declaring a file again lapses nothing
	}
	made := Skill{ID: store.NewID(), RoomID: roomID, Declaration: d, UpdatedAt: store.Time(tx.Now)}
	err = query.New(tx).Put(ctx, query.PutParams{
		RoomID: roomID, Name: d.Name, ID: made.ID, Description: d.Description, Terms: encoded(d.Terms), AuthorID: who.Person, Now: tx.Now,
	})
	if err != nil {
		return Skill{}, fmt.Errorf("declare a skill: %w", err)
	}
	return made, s.changed(ctx, tx, who, Declared, object, made)
}

func encoded(terms Terms) string {
	text, _ := json.Marshal(terms) // plain values
	return string(text)
}

// Remove deletes a skill from the place where it was declared.
func (s *Service) Remove(ctx context.Context, tx *store.Tx, who access.Actor, roomID, name string) error {
	object, err := hold(ctx, tx, who, roomID)
	if err != nil {
		return err
	}
	named, err := skillsOf(query.New(tx).Named(ctx, name))
	if err != nil {
		return err
	}
	gone := outermost(named, []string{roomID}, name)
	if gone.ID == "" {
		return fault.New(fault.NotFound, "No skill of that name was declared here.")
	}
	if err := query.New(tx).Delete(ctx, query.DeleteParams{RoomID: roomID, Name: name}); err != nil {
		return fmt.Errorf("remove a skill: %w", err)
	}
	return s.changed(ctx, tx, who, Removed, object, gone)
}

// changed records a change, and ends the approvals that were asked under terms which no longer hold.
func (s *Service) changed(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, object acl.Object, d Skill) error {
	cause, err := s.Bus.Emit(ctx, tx, who, kind, d.ID, bus.Detail{bus.Object: string(object), "skill": d.Name})
	if err != nil {
		return err
	}
	people, err := query.New(tx).WhoIsAsked(ctx, CallSkill)
	for i := 0; i < len(people) && err == nil; i++ {
		var failed error
		err = skill.LapseIf(bus.Because(ctx, cause), tx, s.Bus, people[i], func(name string, arguments map[string]any) bool {
			if name != CallSkill || arguments["skill"] != d.Name || failed != nil {
				return false
			}
			roomID, _ := arguments["roomId"].(string)
			now, err := Find(ctx, tx, roomID, d.Name)
			if !fault.Is(err, fault.NotFound) {
				failed = err
			}
			return now.ID != arguments["declarationId"]
		})
		if failed != nil {
			return failed
		}
	}
	return err
}

// OnRoomDeleting removes a room's skills.
func (s *Service) OnRoomDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).DeleteIn(ctx, event.Subject)
}

// OnAccountDeleting erases a person's descriptions. The terms stay, since others count on them.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).EraseAuthored(ctx, event.Subject)
}

// Export returns the skills that a person declared last.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	return skillsOf(query.New(s.DB.Read()).Authored(ctx, who.Person))
}
