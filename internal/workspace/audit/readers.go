package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/workspace/room"
)

// ReadersPerPage is the length of a page of an Access.
const ReadersPerPage = 50

// Listing asks for a page of who can read something.
type Listing struct {
	Object acl.Object `json:"object" minLength:"1" maxLength:"200" doc:"project:ID, room:ID, bureau:ID or document:ID"`
	Page   int        `json:"page,omitempty" minimum:"1" maximum:"1000000" doc:"Of 50 readers each"`
}

// Access is who can read a thing, as far as the asker may know.
type Access struct {
	Thing
	Readers  []Explanation `json:"readers" doc:"Those whom a rule or a room lets in, by name. Agents with every permission also reach what their owners do."`
	Total    int           `json:"total" doc:"On all pages"`
	Everyone bool          `json:"everyone" doc:"So can anyone with an account, unless a rule denies them"`
	Others   bool          `json:"others" doc:"So can some whom you do not know of"`
	Rules    []Grant       `json:"rules" doc:"Those on it, and then those that it inherits"`
	Manages  bool          `json:"manages" doc:"You may change its rules"`
	// Subjects are whom a form might offer.
	Subjects []Subject `json:"-"`
}

// Subject is a person, an agent, a bureau or a group.
type Subject struct {
	ID, Name string
	Group    bool
}

// Grant is one subject's rules on one object that have the same answer.
type Grant struct {
	SubjectID  string          `json:"subjectId"`
	Subject    string          `json:"subject"`
	On         Thing           `json:"on"`
	Allow      bool            `json:"allow"`
	Operations []acl.Operation `json:"operations"`
}

// WhoCan lists the readers of a thing that who may read.
func (s *Service) WhoCan(ctx context.Context, who access.Actor, listing Listing) (a Access, err error) {
	p, err := s.place(ctx, who, listing.Object)
	if err != nil {
		return a, err
	}
	a = Access{Thing: p.Thing, Readers: []Explanation{}}
	if a.Manages, err = p.may(ctx, acl.ManageACL, p.Object); err != nil {
		return a, err
	}
	anyone, err := p.judge(ctx, room.Participant{ID: "anyone", Kind: access.KindPerson}, acl.Read)
	if err != nil {
		return a, err
	}
	a.Everyone = anyone.Allow
	if err := p.listReaders(ctx, &a); err != nil {
		return a, err
	}
	a.Total = len(a.Readers)
	start := min(max(listing.Page-1, 0)*ReadersPerPage, a.Total)
	a.Readers = a.Readers[start:min(start+ReadersPerPage, a.Total)]
	if err := p.listGroups(ctx, &a); err != nil {
		return a, err
	}
	a.Rules, err = p.grants(ctx)
	return a, err
}

// candidates returns all whom a rule names, by themselves or by a group.
func (p *place) candidates(ctx context.Context) ([]string, error) {
	named, found := map[string]bool{}, map[string]bool{}
	for _, rule := range p.rules {
		if rule.Subject == acl.Everyone || named[rule.Subject] {
			continue
		}
		named[rule.Subject] = true
		if !strings.HasPrefix(rule.Subject, room.ProjectMark) {
			found[rule.Subject] = true
		}
		members, err := acl.Members(ctx, p.from, rule.Subject)
		if err != nil {
			return nil, err
		}
		for _, id := range members {
			found[id] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

func (p *place) listReaders(ctx context.Context, a *Access) error {
	ids, err := p.candidates(ctx)
	if err != nil {
		return err
	}
	names, err := p.Rooms.Names(ctx, p.from, ids...)
	if err != nil {
		return err
	}
	maps.Copy(p.names, names)
	for _, id := range ids {
		named, known, err := p.known(ctx, id)
		if err != nil {
			return err
		}
		if named.Kind == access.KindBureau { // as Names calls any room
			if r, err := room.Find(ctx, p.from, id); err != nil {
				return err
			} else if !known || r.Kind != room.Bureau || slices.Contains(p.holders, r.Object()) {
				continue
			}
		}
		if !known && a.Others {
			continue
		}
		verdict, err := p.judge(ctx, named, acl.Read)
		if err != nil {
			return err
		}
		if !known {
			a.Others = verdict.Allow
			continue
		}
		if verdict.Allow || a.Manages {
			a.Subjects = append(a.Subjects, Subject{ID: id, Name: named.Name})
		}
		if verdict.Allow {
			explained, err := p.explain(ctx, named, acl.Read, verdict)
			if err != nil {
				return err
			}
			a.Readers = append(a.Readers, explained)
		}
	}
	slices.SortStableFunc(a.Subjects, func(x, y Subject) int { return byName(x.Name, y.Name) })
	slices.SortStableFunc(a.Readers, func(x, y Explanation) int { return byName(x.Subject.Name, y.Subject.Name) })
	return nil
}

func byName(x, y string) int { return cmp.Compare(strings.ToLower(x), strings.ToLower(y)) }

// listGroups adds the rooms around the thing, its project, and everyone.
func (p *place) listGroups(ctx context.Context, a *Access) error {
	var groups []string
	for _, holder := range p.holders {
		groups = append(groups, holder.ID())
	}
	for _, id := range append(groups, p.room.ProjectGroup(), acl.Everyone) {
		if name, err := p.label(ctx, id); err != nil {
			return err
		} else if name != "" {
			a.Subjects = append(a.Subjects, Subject{id, name, true})
		}
	}
	return nil
}

// grants returns the rules on what the reader may read. Only whoever may remove the rule
// of a stranger sees it, and nobody that of a room which is hidden from them.
func (p *place) grants(ctx context.Context) ([]Grant, error) {
	type key struct {
		subject string
		object  acl.Object
		allow   bool
	}
	grants, at := []Grant{}, map[key]int{}
	for _, rule := range p.rules {
		if i, met := at[key{rule.Subject, rule.Object, rule.Allow}]; met {
			grants[i].Operations = append(grants[i].Operations, rule.Operation)
			continue
		}
		on, err := p.thing(ctx, rule.Object)
		if rule.Object == acl.Workspace {
			on = &Thing{Object: acl.Workspace, Title: "This server"}
		}
		if err != nil {
			return nil, err
		} else if on == nil {
			continue
		}
		if shown, err := p.shown(ctx, rule); err != nil {
			return nil, err
		} else if !shown {
			continue
		}
		name, err := p.label(ctx, rule.Subject)
		if err != nil {
			return nil, err
		}
		named, err := p.name(ctx, rule.Subject)
		if err != nil {
			return nil, err
		}
		isRoom := named.Kind == access.KindBureau || strings.HasPrefix(rule.Subject, room.ProjectMark)
		if manages, err := p.may(ctx, acl.ManageACL, rule.Object); err != nil {
			return nil, err
		} else if name != "" || manages && !isRoom {
			at[key{rule.Subject, rule.Object, rule.Allow}] = len(grants)
			grants = append(grants, Grant{rule.Subject, cmp.Or(name, "someone whom you do not know"), *on, rule.Allow, []acl.Operation{rule.Operation}})
		}
	}
	return grants, nil
}
