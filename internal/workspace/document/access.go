package document

import (
	"context"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/room"
)

// Visibility is who sees a document without being named in its access block.
type Visibility string

const (
	// Internal is its owner, and the room to which it is bound.
	Internal Visibility = "internal"
	// Bureau is its room's members and those above them. They can write too.
	Bureau Visibility = "bureau"
	// Project adds, as readers, the members of every room in the project.
	Project Visibility = "project"
	// Public adds everyone on the server.
	Public Visibility = "public"
)

// visibilities runs from the narrowest.
var visibilities = []Visibility{Internal, Bureau, Project, Public}

// ownerIn returns whoever holds admin on a document, or else its room.
func ownerIn(rules []acl.Rule, d Document) string {
	owners := subjects(rules, acl.Admin, true)
	if len(owners) == 0 {
		return d.RoomID
	}
	return owners[max(0, slices.Index(owners, d.makerID))]
}

// subjects returns those whose rule for an operation has that answer, in order.
func subjects(rules []acl.Rule, operation acl.Operation, allow bool) (found []string) {
	for _, rule := range rules {
		if rule.Operation == operation && rule.Allow == allow {
			found = append(found, rule.Subject)
		}
	}
	slices.Sort(found)
	return found
}

// standing is how a document's rules read as an owner and a visibility.
type standing struct {
	rules      []acl.Rule
	ownerID    string
	visibility Visibility
}

func standingOf(ctx context.Context, viewer *acl.Viewer, d Document) (standing, error) {
	rules, err := viewer.Rules(ctx, d.Object())
	if err != nil {
		return standing{}, err
	}
	path, _, err := viewer.Path(ctx, d.Object())
	readers, visibility := subjects(rules, acl.Read, true), Internal
	switch {
	case slices.Contains(readers, acl.Everyone):
		visibility = Public
	case slices.ContainsFunc(readers, func(id string) bool { return strings.HasPrefix(id, room.ProjectMark) }):
		visibility = Project
	case len(path) > 1:
		visibility = Bureau
	}
	return standing{rules, ownerIn(rules, d), visibility}, err
}

// privateTo reports whether nobody reaches the document but a person and their agents.
func (st standing) privateTo(ctx context.Context, from store.Querier, personID string) (bool, error) {
	if st.visibility != Internal || personID == "" || st.ownerID != personID {
		return false, nil
	}
	for _, rule := range st.rules {
		if rule.Allow && rule.Subject != personID {
			if own, err := agent.Owns(ctx, from, personID, rule.Subject); err != nil || !own {
				return false, err
			}
		}
	}
	return true, nil
}

// Rights are what one reader may do with a document.
type Rights struct {
	Write   bool `json:"write" doc:"Your changes land at once"`
	Propose bool `json:"propose"`
	Review  bool `json:"review" doc:"You can approve and reject proposals"`
	Share   bool `json:"share"`
	Delete  bool `json:"delete"`

	// writer means that the rules allow writing, though an agent's change may still be a proposal.
	writer bool
}

func rightsOf(ctx context.Context, from store.Querier, who access.Actor, d Document) (r Rights, err error) {
	viewer := acl.For(from, who)
	writes, err := viewer.Judge(ctx, acl.Write, d.Object())
	if err != nil {
		return r, err
	}
	// A reader may propose, unless a rule keeps them from writing.
	r = Rights{Write: writes.Allow, Propose: writes.Allow || writes.Ground == acl.ByDefault, Review: writes.Allow && who.Kind == access.KindPerson, writer: writes.Allow}
	if r.Share, err = may(ctx, from, viewer, who, d, acl.ManageACL); err != nil {
		return r, err
	}
	if r.Delete, err = may(ctx, from, viewer, who, d, acl.Delete); err != nil {
		return r, err
	}
	// Built-in agents have one id in every room.
	own := d.makerID == who.ID && !d.touched && (who.Room == "" || who.Room == d.RoomID || who.Kind == access.KindBureau)
	if r.Write && automated(who) && !who.Sandboxed() && !own {
		st, err := standingOf(ctx, viewer, d)
		if err != nil {
			return r, err
		}
		r.Write, err = st.privateTo(ctx, from, who.Person)
		return r, err
	}
	return r, nil
}

// Block is who is named in a document's rules.
type Block struct {
	Readers      []room.Participant `json:"readers"`
	Writers      []room.Participant `json:"writers"`
	Restrictions []room.Participant `json:"restrictions" doc:"They cannot read it, whatever its visibility"`
	ReadOnly     []room.Participant `json:"readOnly" doc:"They cannot write or propose, whatever its visibility"`
}

func (s *Service) block(ctx context.Context, st standing) (*Block, error) {
	var named []string
	for _, rule := range st.rules {
		if id := rule.Subject; id != st.ownerID && id != acl.Everyone && !strings.HasPrefix(id, room.ProjectMark) {
			named = append(named, id)
		}
	}
	slices.Sort(named)
	names, err := s.Rooms.Names(ctx, s.DB.Read(), named...)
	block := &Block{[]room.Participant{}, []room.Participant{}, []room.Participant{}, []room.Participant{}}
	for _, id := range slices.Compact(named) {
		has := func(operation acl.Operation, allow bool) bool {
			return slices.ContainsFunc(st.rules, func(r acl.Rule) bool { return r.Subject == id && r.Operation == operation && r.Allow == allow })
		}
		switch {
		case has(acl.Read, false):
			block.Restrictions = append(block.Restrictions, names[id])
		case has(acl.Write, false):
			block.ReadOnly = append(block.ReadOnly, names[id])
		case has(acl.Write, true) || has(acl.Admin, true):
			block.Writers = append(block.Writers, names[id])
		case has(acl.Read, true):
			block.Readers = append(block.Readers, names[id])
		}
	}
	return block, err
}
