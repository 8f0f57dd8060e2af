package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/people/account"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Question asks whether someone may do something, and why.
type Question struct {
	Object    acl.Object    `json:"object" minLength:"1" maxLength:"200" doc:"project:ID, room:ID, bureau:ID or document:ID"`
	SubjectID string        `json:"subjectId,omitempty" maxLength:"100" doc:"A person, an agent or a bureau. By default you."`
	Email     string        `json:"email,omitempty" maxLength:"254" doc:"A person's, in place of subjectId"`
	Operation acl.Operation `json:"operation,omitempty" enum:"read,write,delete,use,create,deploy,manage_acl,admin" doc:"By default read"`
}

// Explanation is the access check's own verdict, in words.
type Explanation struct {
	Subject  room.Participant `json:"subject"`
	Allowed  bool             `json:"allowed"`
	Sentence string           `json:"sentence" doc:"Plain text"`
	Rule     *acl.Rule        `json:"rule,omitempty" doc:"The rule that decided, if you may know of it"`
}

// place is a thing with the rules that reach it.
type place struct {
	*reader
	Thing
	// path is the thing and what it inherits from, hidden or not. holders are the rooms that it lies in.
	path, holders []acl.Object
	closed        bool
	rules         []acl.Rule
	// granted are those in charge of the thing, and those whose rules the reader answers for.
	granted map[string]bool
}

func (s *Service) place(ctx context.Context, who access.Actor, object acl.Object) (p *place, err error) {
	p = &place{reader: s.reader(s.DB.Read(), who), granted: map[string]bool{}}
	if p.Thing, err = p.need(ctx, object); err != nil {
		return nil, err
	}
	if p.path, p.closed, err = p.viewer.Path(ctx, object); err != nil {
		return nil, err
	}
	rooms, err := room.Path(ctx, p.from, p.room.ID)
	if err != nil {
		return nil, err
	}
	for _, holder := range rooms {
		p.holders = append(p.holders, holder.Object())
	}
	for _, on := range p.path {
		rules, err := acl.On(ctx, p.from, on)
		if err != nil {
			return nil, err
		}
		manages, err := p.may(ctx, acl.ManageACL, on)
		if err != nil {
			return nil, err
		}
		for _, rule := range rules {
			if on != acl.Workspace || rule.Operation != acl.Use { // which is about skills
				p.rules = append(p.rules, rule)
				p.granted[rule.Subject] = p.granted[rule.Subject] || rule.Allow && (manages || on == object && rule.Operation == acl.Admin)
			}
		}
	}
	return p, nil
}

// known returns a person, an agent or a bureau, and whether the reader may know of them.
func (p *place) known(ctx context.Context, id string) (room.Participant, bool, error) {
	named, err := p.name(ctx, id)
	if err != nil || id == acl.Everyone || strings.HasPrefix(id, room.ProjectMark) {
		return named, false, err
	}
	if p.granted[id] && named.Kind != access.KindBureau {
		return named, true, nil
	}
	known, err := p.knows(ctx, id)
	return named, known, err
}

// Explain answers for a thing that who may read, about someone whom they know of.
func (s *Service) Explain(ctx context.Context, who access.Actor, q Question) (Explanation, error) {
	p, err := s.place(ctx, who, q.Object)
	if err != nil {
		return Explanation{}, err
	}
	id, operation := cmp.Or(q.SubjectID, who.ID), cmp.Or(q.Operation, acl.Read)
	if verbs[operation] == "" {
		return Explanation{}, fault.New(fault.Invalid, "%q is no operation.", operation)
	}
	if q.Email != "" {
		address, err := account.ParseEmail(q.Email)
		if err != nil {
			return Explanation{}, err
		}
		if id, err = account.IDByEmail(ctx, p.from, address); err != nil {
			return Explanation{}, err
		}
	}
	named, known, err := p.known(ctx, id)
	if err != nil || !known || id == "" {
		return Explanation{}, cmp.Or(err, errNoSubject)
	}
	verdict, err := p.judge(ctx, named, operation)
	if err != nil {
		return Explanation{}, err
	}
	return p.explain(ctx, named, operation, verdict)
}

const (
	// idle is the ground for an agent that is inactive or has no key.
	idle acl.Ground = "idle"
	// roomOwned lets those in charge of a room manage its own documents, even closed ones.
	roomOwned acl.Ground = "room_owned"
)

func (p *place) judge(ctx context.Context, named room.Participant, operation acl.Operation) (acl.Verdict, error) {
	actor, err := p.actor(ctx, named)
	if fault.Is(err, fault.Conflict) {
		return acl.Verdict{Ground: idle}, nil
	} else if err != nil {
		return acl.Verdict{}, err
	}
	viewer, err := p.viewer.As(ctx, actor)
	if err != nil {
		return acl.Verdict{}, err
	}
	verdict, err := viewer.Judge(ctx, operation, p.Object)
	if err != nil || verdict.Ground != acl.ByDefault || p.isRoom() || operation == acl.Read {
		return verdict, err
	}
	if _, err := document.Get(ctx, p.from, actor, p.Object.ID(), operation); err == nil {
		return acl.Verdict{Allow: true, Ground: roomOwned}, nil
	} else if !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.Forbidden) {
		return verdict, err
	}
	return verdict, nil
}

var verbs = map[acl.Operation]string{
	acl.Read: "read this", acl.Write: "write in this", acl.Delete: "delete this", acl.Use: "use this", acl.Create: "add to this",
	acl.Deploy: "bring agents into this", acl.ManageACL: "decide who can reach this", acl.Admin: "run this",
}

var grounds = map[acl.Ground]string{
	acl.NotBroughtIn:   "it lacks some permissions, so it reaches only what it was brought into",
	acl.OutsideSandbox: "it reaches nothing outside its sandbox",
	idle:               "it is inactive or has no key",
}

func (p *place) explain(ctx context.Context, named room.Participant, operation acl.Operation, verdict acl.Verdict) (Explanation, error) {
	e := Explanation{Subject: named, Allowed: verdict.Allow}
	var why string
	if verdict.Ground == acl.ByRule {
		var err error
		if why, err = p.because(ctx, named, verdict.Rule); err != nil {
			return e, err
		} else if why != "" {
			e.Rule = &verdict.Rule
		}
	}
	if verdict.Ground == roomOwned {
		if home, err := p.thing(ctx, p.room.Object()); err != nil {
			return e, err
		} else if home != nil {
			why = " because it belongs to " + phrase(home.Object, home) + ", where they can"
		}
	}
	// A rule that the reader may not know of reads as none would.
	switch {
	case verdict.Allow:
		e.Sentence = named.Name + " can " + verbs[operation] + why + "."
	case why != "" || grounds[verdict.Ground] != "":
		e.Sentence = named.Name + " cannot " + verbs[operation] + ": " + cmp.Or(why, grounds[verdict.Ground]) + "."
	default:
		e.Sentence = named.Name + " cannot " + verbs[operation] + ": nothing gives them that right."
		if top := p.path[len(p.path)-1]; p.closed {
			if thing, err := p.thing(ctx, top); err != nil {
				return e, err
			} else if thing != nil {
				e.Sentence += " Rights from above do not reach " + phrase(top, thing) + ", not even an admin’s."
			}
		}
	}
	return e, nil
}

// because words the rule that decided, or returns "" if it lies on, or names, what the reader may not know of.
func (p *place) because(ctx context.Context, named room.Participant, rule acl.Rule) (string, error) {
	on, err := p.thing(ctx, rule.Object)
	if err != nil || on == nil && rule.Object != acl.Workspace {
		return "", err
	}
	if shown, err := p.shown(ctx, rule); err != nil || !shown {
		return "", err
	}
	group, err := p.group(ctx, rule.Subject)
	if err != nil {
		return "", err
	}
	whom := "them"
	if rule.Subject != named.ID {
		if whom, err = p.label(ctx, rule.Subject); err != nil || whom == "" {
			return "", err
		}
	}
	where := p.relative(rule.Object, on)
	if !rule.Allow {
		return "a rule on " + inside(where) + " denies that to " + whom, nil
	}
	lead := " "
	if named.OwnerID != "" && rule.Subject != acl.Everyone {
		lead = " because its owner can, "
	}
	switch {
	case rule.Operation == acl.Admin && rule.Object == acl.Workspace:
		return lead + "as an admin of this server", nil
	case rule.Operation == acl.Admin:
		return lead + "as someone in charge of " + where, nil
	case group == nil || rule.Subject == named.ID:
		return lead + "since a rule on " + inside(where) + " allows " + whom, nil
	}
	role := "as a member of "
	if strings.HasPrefix(rule.Subject, room.ProjectMark) {
		role = "as someone who works in "
	}
	if role += p.relative(group.Object, group); rule.Object != p.Object && rule.Object != group.Object {
		role += ", by a rule on " + where
	}
	return lead + role, nil
}

// shown keeps a denial that names someone between them and whoever may lift it.
func (p *place) shown(ctx context.Context, rule acl.Rule) (bool, error) {
	if rule.Allow || rule.Subject == acl.Everyone || rule.Subject == p.who.ID || rule.Subject == p.who.Person {
		return true, nil
	}
	if group, err := p.group(ctx, rule.Subject); err != nil || group != nil {
		return err == nil, err
	}
	if named, err := p.name(ctx, rule.Subject); err != nil || named.OwnerID == p.who.ID {
		return err == nil, err
	}
	return p.may(ctx, acl.ManageACL, rule.Object)
}

// relative names an object as it stands to this one.
func (p *place) relative(object acl.Object, thing *Thing) string {
	switch {
	case object == p.Object:
		return "it"
	case slices.Contains(p.holders, object):
		return phrase(object, thing) + holds
	}
	return phrase(object, thing)
}

const holds = ", which holds it"

// inside closes a clause that a sentence goes on from.
func inside(where string) string {
	if strings.HasSuffix(where, holds) {
		return where + ","
	}
	return where
}

// label names a rule's subject, or returns "" for one that the reader may not know of.
func (p *place) label(ctx context.Context, subject string) (string, error) {
	if subject == acl.Everyone {
		return "everyone", nil
	}
	if group, err := p.group(ctx, subject); err != nil {
		return "", err
	} else if group != nil && strings.HasPrefix(subject, room.ProjectMark) {
		return "all who work in " + phrase(group.Object, group), nil
	} else if group != nil {
		return "the members of " + phrase(group.Object, group), nil
	}
	named, known, err := p.known(ctx, subject)
	if !known {
		return "", err
	}
	return named.Name, err
}
