package opportunity

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/account"
	"parley/internal/people/direct"
	"parley/internal/people/safety"
)

// Role is what a person is in an introduction.
type Role string

const (
	RoleSeeker   Role = "seeker"
	RoleProvider Role = "provider"
	RolePeer     Role = "peer"
)

// Party is one of the two people.
type Party struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	Avatar      string     `json:"avatar"`
	Role        Role       `json:"role"`
	ConsentedAt *time.Time `json:"consentedAt"`
}

// Introducer is who brought the two together. Their ID is empty once their account is gone.
type Introducer struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Avatar string `json:"avatar"`
	Note   string `json:"note,omitempty"`
}

// View is an opportunity as one of its two people sees it.
type View struct {
	ID       string   `json:"opportunityId"`
	Network  string   `json:"networkId"`
	Status   Status   `json:"status"`
	Relation Relation `json:"relation"`
	Score    float64  `json:"score"`
	// Reason is the Card, after a word on the Introducer if there is one.
	Reason     string      `json:"reason"`
	Card       string      `json:"-"`
	Introducer *Introducer `json:"introducer,omitempty"`
	Tier       string      `json:"tier,omitempty" enum:"local,model" doc:"Which judge found it. One made by hand has none"`
	// Intent is the viewer's own, and is empty if their bio was the evidence.
	Intent string `json:"intentId,omitempty"`
	Me     Party  `json:"me"`
	Other  Party  `json:"counterpart"`
	// Sought means that the viewer's search found it, so the reason names them first.
	Sought bool `json:"-"`
	// Awaited means that it waits for the viewer's answer.
	Awaited        bool      `json:"awaitsYou"`
	ConversationID string    `json:"conversationId,omitempty"`
	CreatedAt      time.Time `json:"createdAt"`
	UpdatedAt      time.Time `json:"updatedAt"`
}

// Headline says in a line where the introduction stands.
func (v View) Headline() string {
	switch {
	case v.Status == Accepted:
		return "You and " + v.Other.Name + " both said yes"
	case v.Status != Pending:
		return "The introduction to " + v.Other.Name + " has ended"
	case !v.Awaited:
		return "Waiting for " + v.Other.Name
	case v.Other.ConsentedAt != nil:
		return v.Other.Name + " would like to meet you"
	}
	return "Meet " + v.Other.Name
}

// Stage is where an introduction stands for one of its two people.
type Stage string

const (
	YourMove  Stage = "yours"
	TheirMove Stage = "waiting"
	Connected Stage = "connected"
	Past      Stage = "past"
)

func stageOf(status Status, awaited bool) Stage {
	switch {
	case awaited:
		return YourMove
	case status == Pending:
		return TheirMove
	case status == Accepted:
		return Connected
	}
	return Past
}

// Stage returns where it stands for the viewer.
func (v View) Stage() Stage { return stageOf(v.Status, v.Awaited) }

// CountAwaited returns how many introductions wait for who's answer, in one query.
func (s *Service) CountAwaited(ctx context.Context, who access.Actor) (int, error) {
	visible, err := Visible(ctx, s.db.Read(), who)
	return len(slices.DeleteFunc(visible, func(o Opportunity) bool { return !o.Awaits(who.Person) })), err
}

// Filter narrows a list. Its zero value lets everything through.
type Filter struct {
	Statuses []Status
	// Intent matches only the viewer's own.
	Network, Intent string
	Awaited         bool
	Stage           Stage
	// Except holds ids to leave out.
	Except map[string]bool
	// BestFirst orders by score. Otherwise the newest comes first.
	BestFirst     bool
	Offset, Limit int
}

// Visible returns all the opportunities that who may see, in no order.
func Visible(ctx context.Context, from store.Querier, who access.Actor) ([]Opportunity, error) {
	all, err := decode(query.New(from).ListAgreed(ctx, who.Person))
	return slices.DeleteFunc(all, func(o Opportunity) bool { return !o.shownTo(who) }), err
}

// Acquainted reports whether who knows of another person through an
// introduction, or has a conversation with them.
func Acquainted(ctx context.Context, from store.Querier, who access.Actor, otherID string) (bool, error) {
	if _, err := direct.With(ctx, from, who, otherID); !fault.Is(err, fault.NotFound) {
		return err == nil, err
	}
	visible, err := Visible(ctx, from, who)
	return slices.ContainsFunc(visible, func(o Opportunity) bool { return o.Other(who.Person) == otherID }), err
}

// List returns a page of what who may see, and how many there are in all.
func (s *Service) List(ctx context.Context, who access.Actor, filter Filter) (views []View, total int, err error) {
	found, err := Visible(ctx, s.db.Read(), who)
	if err != nil {
		return nil, 0, err
	}
	found = slices.DeleteFunc(found, func(o Opportunity) bool {
		return len(filter.Statuses) > 0 && !slices.Contains(filter.Statuses, o.Status) ||
			filter.Network != "" && filter.Network != o.Network ||
			filter.Intent != "" && filter.Intent != o.IntentOf(who.Person) ||
			filter.Stage != "" && filter.Stage != stageOf(o.Status, o.Awaits(who.Person)) ||
			filter.Awaited && !o.Awaits(who.Person) || filter.Except[o.ID]
	})
	var factors map[string]float64
	if filter.BestFirst && s.Weigh != nil && len(found) > 1 {
		if factors, err = s.Weigh(ctx, who); err != nil {
			return nil, 0, err
		}
	}
	weight := func(o Opportunity) float64 { return o.Score * cmp.Or(factors[o.ID], 1) }
	slices.SortFunc(found, func(a, b Opportunity) int {
		if filter.BestFirst && weight(a) != weight(b) {
			return cmp.Compare(weight(b), weight(a))
		}
		return cmp.Or(cmp.Compare(b.AgreedAt, a.AgreedAt), cmp.Compare(a.ID, b.ID))
	})
	page := cut(found, filter.Offset, filter.Limit)
	views = make([]View, len(page))
	for i, o := range page {
		if views[i], err = view(ctx, s.db.Read(), who, o); err != nil {
			return nil, 0, err
		}
	}
	return views, len(found), nil
}

// Get returns the opportunity, of those that who may see, whose id starts with prefix.
func (s *Service) Get(ctx context.Context, who access.Actor, prefix string) (View, error) {
	return get(ctx, s.db.Read(), who, prefix)
}

func get(ctx context.Context, from store.Querier, who access.Actor, prefix string) (View, error) {
	visible, err := Visible(ctx, from, who)
	if err != nil {
		return View{}, err
	}
	o, err := store.ByPrefix(visible, func(o Opportunity) string { return o.ID }, prefix, "introduction")
	if err != nil {
		return View{}, err
	}
	return view(ctx, from, who, o)
}

func view(ctx context.Context, from store.Querier, who access.Actor, o Opportunity) (v View, err error) {
	v = View{
		ID: o.ID, Network: o.Network, Status: o.Status, Relation: o.Relation, Score: o.Score, Reason: o.Reason, Sought: o.Seeker == who.Person,
		Intent: o.IntentOf(who.Person), Awaited: o.Awaits(who.Person), CreatedAt: store.Time(o.CreatedAt), UpdatedAt: store.Time(o.UpdatedAt),
		Card: o.Reason, Tier: o.Tier,
	}
	if o.Introducer != "" {
		if v.Introducer, err = o.introducer(ctx, from, who.Person); err != nil {
			return v, err
		}
		v.Reason = strings.TrimSpace(v.Introducer.says() + " " + v.Card)
	}
	if v.Me, err = o.party(ctx, from, who.Person); err != nil {
		return v, err
	}
	if v.Other, err = o.party(ctx, from, o.Other(who.Person)); err != nil || o.Status != Accepted {
		return v, err
	}
	two, err := direct.With(ctx, from, who, v.Other.ID)
	v.ConversationID = two.ID
	return v, err
}

// introducer leaves out the note of one whom the viewer has blocked.
func (o Opportunity) introducer(ctx context.Context, from store.Querier, viewerID string) (*Introducer, error) {
	person, err := account.Details(ctx, from, o.Introducer)
	if fault.Is(err, fault.NotFound) {
		return &Introducer{Name: "A former member"}, nil
	}
	blocked, blockedErr := safety.HasBlocked(ctx, from, viewerID, o.Introducer)
	if blocked {
		o.Note = ""
	}
	return &Introducer{o.Introducer, person.Name, person.Avatar, o.Note}, cmp.Or(err, blockedErr)
}

func (i Introducer) says() string {
	if i.Note == "" {
		return i.Name + " introduced you."
	}
	return i.Name + " introduced you, and wrote: “" + i.Note + "”"
}

func (o Opportunity) roleOf(userID string) Role {
	switch {
	case o.Relation != Helps:
		return RolePeer
	case userID == o.Seeker:
		return RoleSeeker
	}
	return RoleProvider
}

func (o Opportunity) party(ctx context.Context, from store.Querier, userID string) (Party, error) {
	person, err := account.Details(ctx, from, userID)
	return Party{userID, person.Name, person.Avatar, o.roleOf(userID), store.OptionalTime(o.consentOf(userID))}, err
}
