package document_test

import (
	"slices"

	"parley/internal/workspace/document"
)

// This file says who reads a document as the manual does, with no rules and no groups.

type place struct {
	id               string
	parent           *place
	private, sandbox bool
	members          []string
	// exceptions are the read rules on the room, for people and for agents.
	exceptions map[string]bool
}

type sheet struct {
	id, ownerID       string
	home              *place
	bound             bool
	visibility        document.Visibility
	named, restricted []string
}

// onlooker is a person, an agent of theirs, or the staff of a room.
type onlooker struct {
	id, person       string
	guest, sandboxed bool
	serves           *place
	admin            bool
}

type world struct{ places []*place }

func (p *place) root() *place {
	if p.parent == nil {
		return p
	}
	return p.parent.root()
}

// pen returns the outermost sandbox that a room is or lies in.
func (p *place) pen() (pen *place) {
	for ; p != nil; p = p.parent {
		if p.sandbox {
			pen = p
		}
	}
	return pen
}

func (w world) reads(o onlooker, s sheet) bool {
	if o.serves != nil {
		kept := slices.ContainsFunc(o.serves.members, func(id string) bool { return slices.Contains(s.restricted, id) })
		pen := o.serves.pen()
		return !kept && (pen == nil || s.home.pen() == pen) && w.opens(s, o.serves.id, false)
	}
	if !w.opens(s, o.person, o.admin) || o.guest && !w.opens(s, o.id, false) {
		return false
	}
	if o.sandboxed && !slices.ContainsFunc(w.places, func(p *place) bool {
		return slices.Contains(p.members, o.id) && p.pen() != nil && p.pen() == s.home.pen()
	}) {
		return false
	}
	if o.id == o.person || slices.Contains(s.named, o.id) {
		return true
	}
	// An owner's limit on an agent holds through private rooms too.
	for p := s.home; p != nil && !slices.Contains(s.restricted, o.id); p = p.parent {
		if allow, ruled := p.exceptions[o.id]; ruled {
			return allow
		}
	}
	return !slices.Contains(s.restricted, o.id)
}

// opens reports whether a document is open to one id. A room counts as a member of itself.
func (w world) opens(s sheet, id string, admin bool) bool {
	in := func(p *place) bool { return p.id == id || slices.Contains(p.members, id) }
	inAny := func(which func(*place) bool) bool {
		return slices.ContainsFunc(w.places, func(p *place) bool { return which(p) && in(p) })
	}
	switch {
	case slices.Contains(s.restricted, id):
		return false
	case s.visibility == document.Public, slices.Contains(s.named, id), inAny(func(p *place) bool { return slices.Contains(s.named, p.id) }):
		return true
	case s.ownerID == id && (s.home == nil || s.home.id != id):
		return true
	case s.visibility == document.Internal:
		return s.home != nil && (s.bound || s.ownerID == s.home.id) && in(s.home)
	case s.visibility == document.Project && inAny(func(p *place) bool { return p.root() == s.home.root() }):
		return true
	}
	for p := s.home; p != nil; p = p.parent {
		if allow, ruled := p.exceptions[id]; ruled {
			return allow
		} else if in(p) || p.private {
			return in(p)
		}
	}
	return admin
}
