package notebook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/notebook/internal/query"
	"parley/internal/discovery/opportunity"
)

// book is one person's entries, locked for a change.
type book struct {
	*Service
	tx      *store.Tx
	who     access.Actor
	entries []Entry
}

func (s *Service) change(ctx context.Context, who access.Actor, change func(*book) error) error {
	if err := owners.Check(who); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		b, err := s.open(ctx, tx, who)
		if err != nil {
			return err
		}
		return change(b)
	})
}

// open also deletes what has faded, so that decay needs no write of its own.
func (s *Service) open(ctx context.Context, tx *store.Tx, who access.Actor) (*book, error) {
	// A rule changes cards, and a turn must see either the rule or nothing of it.
	if err := opportunity.Lock(ctx, tx); err != nil {
		return nil, err
	}
	entries, err := read(ctx, tx, tx.Now, who.Person)
	if err != nil {
		return nil, err
	}
	b := &book{s, tx, who, slices.Clone(entries[who.Person])}
	for _, e := range entries[who.Person] {
		if e.faded() {
			if err := b.remove(ctx, e); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// add saves a new entry, or reinforces the one that it repeats. At the cap, the weakest makes room.
func (b *book) add(ctx context.Context, e Entry) (Entry, error) {
	alike := slices.DeleteFunc(slices.Clone(b.entries), func(held Entry) bool { return held.Kind != e.Kind })
	repeats := func(held Entry) bool {
		return held.ID == e.ID || held.Counterpart == e.Counterpart && (e.Kind == Dossier || held.Question == e.Question && strings.EqualFold(held.Text, e.Text))
	}
	if i := slices.IndexFunc(alike, repeats); i >= 0 {
		held := alike[i]
		e.ID, e.Confidence = held.ID, max(e.Confidence, min(1, held.Confidence+reinforcement))
		e.Withholds = e.Withholds || held.Withholds            // saying a thing again lifts no rule
		if e.Source == Reflected && held.Source != Reflected { // its person's word wins
			held.Confidence = e.Confidence
			return b.save(ctx, held)
		}
		return b.save(ctx, e)
	}
	if len(alike) >= caps[e.Kind] {
		slices.Reverse(alike) // of equals, the oldest goes
		weakest := slices.MinFunc(alike, func(a, b Entry) int { return cmp.Compare(a.Confidence, b.Confidence) })
		if e.Kind == Rule || e.Source == Reflected && e.Confidence < weakest.Confidence {
			return e, errFull
		}
		if err := b.remove(ctx, weakest); err != nil {
			return e, err
		}
	}
	e.ID = store.NewID()
	return b.save(ctx, e)
}

func (b *book) save(ctx context.Context, e Entry) (Entry, error) {
	if e.Source == Dictated || e.Source == Reflected {
		e.Withholds = e.Kind == Rule
	}
	turns, err := json.Marshal(e.Turns)
	if err != nil {
		return e, err
	}
	err = query.New(b.tx).SaveEntry(ctx, query.SaveEntryParams{
		ID: e.ID, UserID: b.who.Person, Kind: string(e.Kind), Source: string(e.Source), Text: e.Text, Question: e.Question, Confidence: e.Confidence,
		Withholds: e.Withholds, CounterpartID: store.Null(e.Counterpart), NegotiationID: store.Null(e.Negotiation), Turns: string(turns), Now: b.tx.Now,
	})
	if err != nil {
		return e, fmt.Errorf("save a note: %w", err)
	}
	e.UpdatedAt = store.Time(b.tx.Now)
	detail := bus.Detail{}
	if e.Withholds && !slices.ContainsFunc(b.entries, func(held Entry) bool { return held.Withholds }) {
		detail[BeginsToWithhold] = "true"
	}
	b.drop(e)
	b.entries = slices.Insert(b.entries, 0, e)
	return e, b.emit(ctx, Saved, e, detail)
}

func (b *book) remove(ctx context.Context, e Entry) error {
	if err := query.New(b.tx).DeleteEntry(ctx, e.ID); err != nil {
		return fmt.Errorf("delete a note: %w", err)
	}
	b.drop(e)
	return b.emit(ctx, Removed, e, bus.Detail{})
}

func (b *book) drop(e Entry) {
	b.entries = slices.DeleteFunc(b.entries, func(held Entry) bool { return held.ID == e.ID })
}

func (b *book) emit(ctx context.Context, what bus.Type, e Entry, detail bus.Detail) error {
	detail["user"], detail["kind"] = b.who.Person, string(e.Kind)
	b.tx.Wake(b.who.Person)
	_, err := b.Bus.Emit(ctx, b.tx, b.who, what, e.ID, detail)
	return err
}
