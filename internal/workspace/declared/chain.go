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
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/declared/internal/query"
	"parley/internal/workspace/dispatch"
)

// findSeen returns the latest event of a chain that who may see and that fits, or the zero Event.
// Hidden ones do not count, or a refusal would tell of them.
func findSeen(ctx context.Context, from store.Querier, who access.Actor, chainID string, fits func(bus.Event) (bool, error)) (none bus.Event, err error) {
	rows, err := query.New(from).Chain(ctx, chainID)
	if err != nil {
		return none, fmt.Errorf("read a chain: %w", err)
	}
	viewer := acl.For(from, who)
	for _, row := range rows {
		event := bus.Event{ID: row.ID, Type: bus.Type(row.Type), Subject: row.SubjectID}
		if err := json.Unmarshal([]byte(row.Detail), &event.Detail); err != nil {
			return none, fmt.Errorf("read an event: %w", err)
		}
		// A bus message in no room is its person's.
		seen := strings.HasPrefix(row.Type, "bus.") && who.Person != "" && event.Detail["user"] == who.Person && !who.Guest()
		if object := event.Detail[bus.Object]; object != "" {
			verdict, err := viewer.Judge(ctx, acl.Read, acl.Object(object))
			if err != nil {
				return none, err
			}
			seen = verdict.Allow
		}
		if !seen {
			continue
		}
		if is, err := fits(event); err != nil || is {
			return event, err
		}
	}
	return none, nil
}

// latestSeen returns the place from which who continues a chain.
func latestSeen(ctx context.Context, from store.Querier, who access.Actor, chainID string) (bus.Cause, error) {
	event, err := findSeen(ctx, from, who, chainID, func(bus.Event) (bool, error) { return true, nil })
	if err == nil && event.ID == "" {
		err = fault.New(fault.NotFound, "There is no such chain in the rooms and documents that you may read.")
	}
	return bus.Cause{ChainID: chainID, EventID: event.ID}, err
}

// follows reports whether the chain of ctx holds one of the steps.
func follows(ctx context.Context, from store.Querier, who access.Actor, roomID string, steps []string) (bool, error) {
	for _, step := range steps {
		d, err := Find(ctx, from, roomID, strings.TrimPrefix(step, typePrefix))
		if err != nil {
			return false, err
		}
		event, err := findSeen(ctx, from, who, bus.CauseOf(ctx).ChainID, func(event bus.Event) (bool, error) {
			switch {
			case IsEventType(step):
				return string(event.Type) == step, nil
			case event.Type != dispatch.Published:
				return false, nil
			case d.ID != "":
				return completes(ctx, from, event, d)
			}
			return stands(ctx, from, event, step, roomID)
		})
		if err != nil || event.ID != "" {
			return err == nil, err
		}
	}
	return false, nil
}

func messageOf(ctx context.Context, from store.Querier, published bus.Event) (dispatch.Message, error) {
	m, err := dispatch.Find(ctx, from, published.Subject)
	if fault.Is(err, fault.NotFound) {
		err = nil
	}
	return m, err
}

// completes reports whether a message was a call of that very skill, and has its result. One of
// the same name that was declared elsewhere, or not yet, never had to pass this one's terms.
func completes(ctx context.Context, from store.Querier, published bus.Event, d Skill) (bool, error) {
	if published.Detail["address"] != "skill:"+d.Name {
		return false, nil
	}
	m, err := messageOf(ctx, from, published)
	if err != nil || m.State != dispatch.Done || m.CreatedAt.Before(d.since) {
		return false, err
	}
	called, err := Find(ctx, from, m.RoomID, d.Name)
	return called.ID == d.ID, err
}

// stands reports whether a message is a step that no skill is declared for: it has that type, was published in this
// room or one that holds it, is neither canceled nor dead, and is from someone whom no rule denies a skill of that name.
func stands(ctx context.Context, from store.Querier, published bus.Event, step, roomID string) (bool, error) {
	if published.Detail["type"] != step {
		return false, nil
	}
	m, err := messageOf(ctx, from, published)
	if err != nil || m.ID == "" || m.State == dispatch.Canceled || m.State == dispatch.Dead {
		return false, err
	}
	within, err := places(ctx, from, roomID)
	if err != nil || m.RoomID != roomID && !slices.Contains(within[1:], m.RoomID) {
		return false, err
	}
	sender, err := agent.Active(ctx, from, m.SenderID)
	if err != nil {
		return false, err
	} else if person, builtIn := strings.CutPrefix(m.SenderID, access.AgentOf("").ID); builtIn {
		sender = access.AgentOf(person)
	} else if sender.ID == "" { // rules know anyone else by their id alone
		sender = access.Person(m.SenderID)
	}
	return acl.Allowed(ctx, from, sender, acl.Use, acl.Skill(strings.TrimPrefix(step, typePrefix)))
}

// eventFamilies start the types of Parley's own events. Anyone can give a message such a type, so only the event counts.
var eventFamilies = []string{
	"access_rule", "agent", "approval", "bureau", "bus", "channel", "chat", "connection", "contact", "conversation", "daily_summary", "discovery", "document", "google",
	"intent", "memory", "message", "network", "never_pair", "notebook", "opportunity", "pool", "profile", "question", "radar", "report", "room", "skill", "user",
}

// IsEventType reports whether a step of allowed_after names an event, and not a message.
func IsEventType(step string) bool {
	family, _, dotted := strings.Cut(step, ".")
	return dotted && slices.Contains(eventFamilies, family)
}
