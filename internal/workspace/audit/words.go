package audit

import (
	"cmp"
	"context"
	"strings"

	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/skill"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Own says whether people see an event of theirs that no readable object shows them.
type Own int

const (
	// Never is for what may be done in someone's name without their knowing, such as ending
	// an introduction that they never saw. Even the bare fact would tell them something.
	Never Own = iota
	// InPerson shows it to the person who did it, and OrAgent also if their agent did.
	InPerson
	OrAgent
	// OrUser is OrAgent, and shows it whole to the person whom its "user" names.
	OrUser
)

// Wording is how one type of event is told.
type Wording struct {
	// Did follows the actor's name. {it} is the event's object, {subject} its subject,
	// {member} the name of its "member" or "recipient", {skill} its "skill" and {type} its "type".
	Did string
	Own Own
}

// Word sets the wording of a type of event, while wiring. One without any is told by its name, and only by its object.
func (s *Service) Word(kind bus.Type, wording Wording) {
	if s.wordings == nil {
		s.wordings = map[bus.Type]Wording{}
	}
	s.wordings[kind] = wording
}

var wordings = map[bus.Type]Wording{
	account.Created:        {"made an account", InPerson},
	account.Updated:        {"changed their profile", OrAgent},
	network.Created:        {"made a network", OrAgent},
	network.RosterUploaded: {"uploaded a roster", OrAgent},
	// An agent's messages include its turns with candidates whom its owner never saw.
	conversation.MessagePosted: {"wrote a message", InPerson},
	skill.Called:               {"used {subject}", OrAgent},
	skill.ApprovalAsked:        {"asked for approval to use {skill}", OrAgent},
	acl.RuleSet:                {"changed the access rules of {it}", InPerson},

	room.Opened:   {"opened {it}", OrAgent},
	room.Changed:  {"changed the settings of {it}", Never},
	room.Deleting: {"deleted {it}", Never},
	room.Invited:  {"invited {member} to {it}", OrAgent},
	room.Joined:   {"brought {member} into {it}", Never},
	room.Left:     {"took {member} out of {it}", Never},
	room.Posted:   {"wrote in {it}", OrAgent},

	document.Created:        {"made {it}", OrAgent},
	document.VersionCreated: {"saved a new version of {it}", InPerson},
	document.SectionWritten: {"wrote a part of {it}", Never},
	document.SectionDeleted: {"removed a section of {it}", Never},
	document.Proposed:       {"proposed a change to {it}", OrAgent},
	document.Approved:       {"approved a change to {it}", InPerson},
	document.Rejected:       {"rejected a change to {it}", InPerson},
	document.Shared:         {"changed who sees {it}", OrAgent},
	document.Bound:          {"moved {it}", OrAgent},
	document.Deleted:        {"deleted {it}", Never},

	dispatch.Published: {"sent a {type} message in {it}", OrUser},
	dispatch.Claimed:   {"picked up a {type} message in {it}", OrUser},
	dispatch.Reached:   {"began work on a {type} message in {it}", OrUser},
	dispatch.Completed: {"answered a {type} message in {it}", OrUser},
	dispatch.Failed:    {"gave no result for a {type} message in {it}", OrUser},
	dispatch.Choosing:  {"asked for the best result of a {type} message in {it}", OrUser},
	dispatch.Judged:    {"judged a result of a {type} message in {it}", OrUser},
	dispatch.Retried:   {"sent a {type} message again in {it}", OrUser},
}

func (s *Service) wording(event bus.Event) Wording {
	switch self := event.Detail["member"] == event.ActorID; {
	case event.Type == room.Joined && self:
		return Wording{"joined {it}", InPerson}
	case event.Type == room.Left && self:
		return Wording{"left {it}", InPerson}
	case event.Type == document.Rejected && event.Detail["state"] == string(document.StateWithdrawn):
		return Wording{"withdrew a change to {it}", OrAgent}
	case event.Type == document.SectionWritten && event.Detail[bus.Digest] == "":
		return Wording{"erased a part of {it}, as its author’s account was deleted", Never}
	case event.Type == dispatch.Published && event.Detail["type"] == dispatch.Mention:
		return Wording{"called on {member} in {it}", Never}
	case event.Type == dispatch.Claimed && event.Detail["type"] == dispatch.Mention:
		return Wording{"picked up the call in {it}", OrAgent}
	case event.Type == dispatch.Completed && event.Detail["type"] == dispatch.Mention:
		return Wording{"answered the call in {it}", OrAgent}
	case event.Type == dispatch.Settled:
		return Wording{"closed a {type} message in {it} as " + event.Detail["state"], OrUser}
	case event.Type == skill.ApprovalSettled && event.Detail["state"] != "lapsed": // a block also makes one lapse
		return Wording{event.Detail["state"] + " the use of {skill}", InPerson}
	}
	if wording, known := s.wordings[event.Type]; known {
		return wording
	} else if wording, known := wordings[event.Type]; known {
		return wording
	}
	return Wording{Did: "recorded “" + strings.NewReplacer(".", " ", "_", " ").Replace(string(event.Type)) + "” in {it}"}
}

func (r *reader) sentence(ctx context.Context, event bus.Event, told Event, how sight) (string, error) {
	it, member := phrase(acl.Object(event.Detail[bus.Object]), told.About), "someone"
	if id := cmp.Or(event.Detail["member"], event.Detail["recipient"]); id != "" && how == whole {
		named, err := r.name(ctx, id)
		if err != nil {
			return "", err
		}
		member = named.Name
	}
	did := r.wording(event).Did
	if event.Detail[bus.Object] == "" {
		did = strings.Replace(did, " in {it}", "", 1)
	}
	did = strings.NewReplacer("{it}", it, "{member}", member, "{subject}", event.Subject, "{skill}", event.Detail["skill"], "{type}", event.Detail["type"]).Replace(did)
	return told.Actor.Name + " " + did + ".", nil
}

// phrase names an object by its title, or else by its kind.
func phrase(object acl.Object, thing *Thing) string {
	switch {
	case thing != nil:
		return "“" + thing.Title + "”"
	case object == acl.Workspace:
		return "this server"
	case object.Kind() == "agent":
		return "an agent"
	}
	return "a " + object.Kind()
}
