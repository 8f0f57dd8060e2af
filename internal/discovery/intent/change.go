package intent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

var (
	errEnded  = fault.New(fault.Conflict, "This intent has ended, and cannot change. Create a new one.")
	errBeyond = fault.New(fault.Forbidden, "This agent is limited to one network, and that change would reach outside it.")
)

// change runs work on one of who's intents, and returns the intent as work leaves it.
func (s *Service) change(ctx context.Context, who access.Actor, id string, work func(*store.Tx, *View) error) (v View, err error) {
	err = s.write(ctx, who.Person, func(tx *store.Tx) error {
		if v, err = get(ctx, tx, who, id); err != nil {
			return err
		}
		return work(tx, &v)
	})
	return v, err
}

// changeable refuses a change to the intent itself, which shows in all its networks.
func (v View) changeable() error {
	if v.beyond {
		return errBeyond
	}
	if !v.Live() {
		return errEnded
	}
	return nil
}

// save stores an intent and emits kind, followed by each of there in each of its networks.
func (s *Service) save(ctx context.Context, tx *store.Tx, who access.Actor, v *View, kind bus.Type, why bus.Detail, there ...bus.Type) (bus.Cause, error) {
	v.UpdatedAt, v.Summary = store.Time(tx.Now), Summarise(v.Text)
	row := query.SaveIntentParams{
		ID: v.ID, Text: v.Text, Side: string(v.Side), Fingerprint: v.statement().Fingerprint(), State: strings.ToLower(string(v.Status)),
		Room: int64(v.Room), Incognito: v.Incognito, Pinned: v.pinned, ByRoster: v.ByRoster, Finding: v.found.stored(), Now: tx.Now,
	}
	if v.ArchivedAt != nil {
		row.ArchivedAt = v.ArchivedAt.UnixMilli()
	}
	if err := query.New(tx).SaveIntent(ctx, row); err != nil {
		return bus.Cause{}, fmt.Errorf("save intent: %w", err)
	}
	if len(there) > 0 {
		if err := query.New(tx).MarkChanged(ctx, query.MarkChangedParams{IntentID: v.ID, ChangedAt: tx.Now}); err != nil {
			return bus.Cause{}, fmt.Errorf("save intent: %w", err)
		}
	}
	detail := bus.Detail{"user": v.UserID}
	maps.Copy(detail, why)
	cause, err := s.bus.Emit(ctx, tx, who, kind, v.ID, detail)
	for _, networkID := range v.Networks {
		for _, kind := range there {
			if err == nil {
				_, err = s.bus.Emit(bus.Because(ctx, cause), tx, who, kind, v.ID, in(v.UserID, networkID))
			}
		}
	}
	return cause, err
}

func (s *Service) edit(ctx context.Context, tx *store.Tx, who access.Actor, v *View, next Statement, incognito bool) error {
	if next == v.statement() && incognito == v.Incognito {
		return nil
	}
	there := []bus.Type{Changed}
	if next.Side != v.Side { // no search would revisit those of the old side
		there = []bus.Type{Withdrawn, Shared}
	}
	if incognito && !v.Incognito || next.Text != v.Text {
		there = append(there, Retracted)
	}
	v.ByRoster = v.ByRoster && next == v.statement()
	material, detail := next.Fingerprint() != v.statement().Fingerprint(), bus.Detail{}
	if material {
		detail["material"] = "true"
	}
	v.Text, v.Side, v.Incognito = next.Text, next.Side, incognito
	cause, err := s.save(ctx, tx, who, v, Edited, detail, there...)
	if err != nil || !material {
		return err
	}
	s.refining.Add(tx, worded{v.UserID, v.ID, cause})
	return s.Questions.LapseAbout(bus.Because(ctx, cause), tx, v.UserID, v.ID)
}

func (s *Service) end(ctx context.Context, tx *store.Tx, who access.Actor, v *View, status Status) error {
	v.Status = status
	cause, err := s.save(ctx, tx, who, v, Ended, nil)
	for _, networkID := range v.Networks {
		if err == nil {
			_, err = s.withdraw(bus.Because(ctx, cause), tx, who, v.ID, in(v.UserID, networkID))
		}
	}
	if v.Networks = []string{}; err != nil {
		return err
	}
	return s.Questions.LapseAbout(bus.Because(ctx, cause), tx, v.UserID, v.ID)
}

// Target names an intent.
type Target struct {
	IntentID string `json:"intentId" minLength:"1" maxLength:"100"`
}

// MostRoom bounds Edit.Room, as its tag does.
const MostRoom = 20

// Edit changes those parts of an intent that it gives.
type Edit struct {
	Target
	Text      string `json:"description,omitempty" maxLength:"4000" doc:"Its whole new text"`
	Incognito *bool  `json:"incognito,omitempty" doc:"Turning it on expires the open introductions that quote it"`
	Side      Side   `json:"side,omitempty" enum:"seeks,offers,peer" doc:"To correct a side that was misread"`
	Room      *int   `json:"room,omitempty" minimum:"0" maximum:"20" doc:"How many people it is for, open and accepted introductions together. 0 leaves that to each network's cap."`
}

// Update edits the intent that it names, and no other.
func (s *Service) Update(ctx context.Context, who access.Actor, edit Edit) (View, error) {
	if edit.Text == "" && edit.Incognito == nil && edit.Side == "" && edit.Room == nil {
		return View{}, fault.New(fault.Invalid, "Give a description, or incognito, side or room.")
	}
	v, err := get(ctx, s.DB.Read(), who, edit.IntentID)
	var (
		next  Statement
		found *Finding
	)
	if err == nil && edit.Text != "" {
		next, found, err = s.reword(ctx, who, v, edit.Text)
	}
	if err != nil {
		return View{}, err
	}
	v, err = s.change(ctx, who, v.ID, func(tx *store.Tx, v *View) error {
		if err := v.changeable(); err != nil {
			return err
		}
		if edit.Room != nil && *edit.Room != v.Room {
			v.Room = *edit.Room
			if _, err := s.save(ctx, tx, who, v, Edited, nil, Changed); err != nil {
				return err
			}
		}
		if edit.Text != "" {
			v.found = found
		}
		next := Statement{cmp.Or(next.Text, v.Text), cmp.Or(edit.Side, next.Side, v.Side)}
		return s.edit(ctx, tx, who, v, next, *cmp.Or(edit.Incognito, &v.Incognito))
	})
	if err != nil {
		return View{}, err
	}
	return s.explained(ctx, who, v)
}

// reword verifies the new text of an intent.
func (s *Service) reword(ctx context.Context, who access.Actor, v View, text string) (next Statement, found *Finding, err error) {
	var asked Side
	if v.Side == Offers { // or a bare "Piano lessons" would turn into a request
		asked = Offers
	}
	reading, err := s.read(ctx, who, Draft{Text: text, NetworkID: who.Network, rewording: true}, asked)
	switch {
	case err != nil:
		return next, nil, err
	case len(reading.Ended) > 0:
		return next, nil, fault.New(fault.Invalid, "That takes something back. Say only what holds now, or archive the intent.")
	case len(reading.Statements) == 0:
		return next, nil, tooVague("", nil)
	case len(reading.Statements) > 1:
		return next, nil, fault.New(fault.Invalid, "That reads as %d intents. Keep one here, and post the rest as new ones.", len(reading.Statements))
	}
	next = reading.Statements[0]
	if found = reading.Found[next]; found != nil {
		next.Text = strings.TrimSpace(text) // a model does not cut an edit
	}
	before := Reading{}
	if v.found != nil {
		before.Statements = []Statement{{v.Text, v.found.Side}}
	} else {
		before, err = s.Judge.Verify(ctx, Answer{v.Text, asked})
	}
	if len(before.Statements) == 1 && before.Statements[0].Side == next.Side {
		next.Side = v.Side // which its person may have corrected
	}
	return next, found, err
}

// StatusChange pauses or resumes an intent.
type StatusChange struct {
	Target
	Status Status `json:"status" enum:"ACTIVE,PAUSED"`
}

// Result is an intent after a change that may have been made already.
type Result struct {
	IntentID string `json:"intentId"`
	Text     string `json:"description"`
	Intent   View   `json:"intent"`
	Changed  bool   `json:"changed"`
}

// SetStatus pauses an intent, which keeps its introductions, or resumes it.
func (s *Service) SetStatus(ctx context.Context, who access.Actor, to StatusChange) (Result, error) {
	changed := false
	v, err := s.change(ctx, who, to.IntentID, func(tx *store.Tx, v *View) error {
		if err := v.changeable(); err != nil || v.Status == to.Status {
			return err
		}
		kind := Resumed
		if v.Status, changed = to.Status, true; v.Status == StatusPaused {
			kind = Paused
		}
		_, err := s.save(ctx, tx, who, v, kind, nil, Changed)
		return err
	})
	return Result{v.ID, v.Text, v, changed}, err
}

// Fulfil ends an intent that has been met. Repeating it changes nothing.
func (s *Service) Fulfil(ctx context.Context, who access.Actor, target Target) (Result, error) {
	changed := false
	v, err := s.change(ctx, who, target.IntentID, func(tx *store.Tx, v *View) error {
		if changed = v.Status != StatusFulfilled; !changed {
			return nil
		}
		if err := v.changeable(); err != nil {
			return err
		}
		return s.end(ctx, tx, who, v, StatusFulfilled)
	})
	return Result{v.ID, v.Text, v, changed}, err
}

// Archive ends an intent and takes it off its person's list. Repeating it changes nothing.
func (s *Service) Archive(ctx context.Context, who access.Actor, target Target) (Result, error) {
	changed := false
	v, err := s.change(ctx, who, target.IntentID, func(tx *store.Tx, v *View) error {
		if v.beyond {
			return errBeyond
		}
		if changed = v.ArchivedAt == nil; !changed {
			return nil
		}
		v.ArchivedAt = store.OptionalTime(tx.Now)
		if v.Live() {
			v.Status = StatusExpired
		}
		return s.end(ctx, tx, who, v, v.Status)
	})
	return Result{v.ID, v.Text, v, changed}, err
}
