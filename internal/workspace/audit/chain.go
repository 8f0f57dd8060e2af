package audit

import (
	"cmp"
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/room"
)

// Event is an event as one reader may know it. Its detail is left out, as it may name what they may not.
type Event struct {
	ID       string           `json:"id"`
	ChainID  string           `json:"chainId"`
	ParentID string           `json:"parentId,omitempty" doc:"The event that caused it, if you may see that"`
	Type     bus.Type         `json:"type"`
	Actor    room.Participant `json:"actor"`
	At       time.Time        `json:"at"`
	Hash     string           `json:"hash"`
	Sentence string           `json:"sentence" doc:"Plain text"`
	About    *Thing           `json:"about,omitempty"`
	Text     string           `json:"text,omitempty" doc:"What was written, up to 2,000 characters"`
	Erased   bool             `json:"erased,omitempty" doc:"Its text has been deleted"`
	Altered  bool             `json:"altered,omitempty" doc:"It or its text no longer fits the hashes"`
}

// mostText is how much of what was written an Event holds, in characters.
const mostText = 2000

// Page asks for part of a chain.
type Page struct {
	ChainID string `json:"chainId" minLength:"1" maxLength:"100"`
	After   string `json:"after,omitempty" maxLength:"100" doc:"The next of an earlier page"`
	Limit   int    `json:"limit,omitempty" minimum:"1" maximum:"200" doc:"By default 100"`
}

// Chain is a page of a chain, oldest first.
type Chain struct {
	Events   []Event `json:"events"`
	Next     string  `json:"next,omitempty" doc:"Pass it as after, for more"`
	Verified bool    `json:"verified" doc:"The chain so far, and the texts shown, fit their hashes"`
}

var errNoChain = fault.New(fault.NotFound, "There is no such chain.")

// Chain returns the events of a chain that who may see. One of which they may see nothing is missing.
func (s *Service) Chain(ctx context.Context, who access.Actor, page Page) (Chain, error) {
	r, limit := s.reader(s.DB.Read(), who), cmp.Or(page.Limit, 100)
	chain, seen := Chain{Events: []Event{}, Verified: true}, map[string]bool{}
	// Each page starts from the top, since its place must be no number that would count hidden events.
	for link, err := range s.Bus.Walk(ctx, page.ChainID) {
		if err != nil {
			return Chain{}, err
		}
		chain.Verified = chain.Verified && link.Intact
		how, err := r.sees(ctx, link.Event)
		if err != nil {
			return Chain{}, err
		} else if how == hidden {
			continue
		}
		if len(chain.Events) == limit {
			chain.Next = chain.Events[limit-1].ID
			break
		}
		if page.After == "" || seen[page.After] {
			event, err := r.tell(ctx, link, how)
			if err != nil {
				return Chain{}, err
			}
			if seen[link.ParentID] {
				event.ParentID = link.ParentID
			}
			chain.Events, chain.Verified = append(chain.Events, event), chain.Verified && !event.Altered
		}
		seen[link.ID] = true
	}
	if len(seen) == 0 {
		return Chain{}, errNoChain
	} else if page.After != "" && !seen[page.After] {
		return Chain{}, fault.New(fault.Invalid, "This chain has no such event to go on from. Read it from its start.")
	}
	return chain, nil
}

// sight is how much of an event a reader gets.
type sight int

const (
	hidden sight = iota
	// own is the bare fact of something that the reader did.
	own
	whole
)

func (r *reader) sees(ctx context.Context, event bus.Event) (sight, error) {
	object := acl.Object(event.Detail[bus.Object])
	if object != "" {
		if reads, err := r.may(ctx, acl.Read, object); err != nil || reads {
			return whole, err
		}
	}
	wording := r.wording(event)
	if wording.Own == Never || r.who.Person == "" || r.who.Guest() {
		return hidden, nil
	}
	if wording.Own == OrUser && object == "" && event.Detail["user"] == r.who.Person {
		return whole, nil
	}
	actor, err := r.name(ctx, event.ActorID)
	switch {
	case actor.ID != r.who.Person && (actor.OwnerID != r.who.Person || wording.Own == InPerson):
		return hidden, err
	case object != "" && r.who.Kind == access.KindAgent && actor.ID != r.who.ID: // its owner may have shut it out of there
		return hidden, err
	}
	return own, err
}

func (r *reader) tell(ctx context.Context, link bus.Link, how sight) (event Event, err error) {
	event = Event{ID: link.ID, ChainID: link.ChainID, Type: link.Type, At: store.Time(link.At), Hash: link.Hash, Altered: !link.Intact}
	if event.Actor, err = r.name(ctx, link.ActorID); err != nil {
		return event, err
	}
	object := acl.Object(link.Detail[bus.Object])
	if how == whole && object != "" {
		if event.About, err = r.thing(ctx, object); err != nil {
			return event, err
		}
	}
	if event.Sentence, err = r.sentence(ctx, link.Event, event, how); err != nil {
		return event, err
	}
	if how == own && (object != "" || link.ActorID != r.who.ID) {
		return event, nil
	}
	text, had, err := r.Bus.TextOf(ctx, r.from, link.Event)
	if had && err == nil {
		event.Text, event.Erased = outline.Clip(text.Body, mostText), text == bus.Text{}
		event.Altered = event.Altered || !event.Erased && text.Digest() != link.Detail[bus.Digest]
	}
	return event, err
}
