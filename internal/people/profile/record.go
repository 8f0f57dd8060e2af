package profile

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/profile/internal/query"
)

// Every premise is evidence in every search, so their number is bounded.
const mostLive, mostEver = 200, 5000

// record is one person's account and premises, in memory.
type record struct {
	account.User
	premises []Premise
	// hidden holds the ids of those that whoever reads it may not see.
	hidden []string
	now    time.Time
}

// read returns the record of who's person. What they keep from a network is hidden from a key that is limited to it.
func (s *Service) read(ctx context.Context, from store.Querier, who access.Actor) (record, error) {
	user, err := account.Details(ctx, from, who.Person)
	if err != nil {
		return record{}, err
	}
	r := record{User: user, now: store.Time(s.DB.Now())}
	rows, err := query.New(from).ListPremises(ctx, who.Person)
	if err == nil && who.Network != "" {
		r.hidden, err = query.New(from).ListKeptBack(ctx, query.ListKeptBackParams{UserID: who.Person, NetworkID: who.Network})
	}
	if err != nil {
		return record{}, fmt.Errorf("read premises: %w", err)
	}
	r.premises = make([]Premise, len(rows))
	for i, row := range rows {
		r.premises[i] = Premise{
			row.ID, row.Text, Tier(row.Tier), Status(row.Status), row.Source, row.Volatile, row.Private, Analysis{},
			bound(row.ValidFrom), bound(row.ValidUntil), store.Time(row.CreatedAt),
		}
		if err := json.Unmarshal([]byte(row.Analysis), &r.premises[i].Analysis); err != nil {
			return record{}, fmt.Errorf("read premise: %w", err)
		}
		if row.Private && who.Network != "" {
			r.hidden = append(r.hidden, row.ID)
		}
	}
	return r, nil
}

func bound(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return store.Time(milliseconds)
}

func unbound(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (r *record) hides(p Premise) bool { return slices.Contains(r.hidden, p.ID) }

// live returns the premises that hold, or will.
func (r *record) live() []Premise {
	return slices.DeleteFunc(slices.Clone(r.premises), func(p Premise) bool { return !p.live() || r.hides(p) })
}

// holding returns the texts of those that hold now.
func (r *record) holding() []string {
	texts := []string{}
	for _, p := range r.live() {
		if p.Status == Active {
			texts = append(texts, p.Text)
		}
	}
	return texts
}

// change lets edit work on who's record, and stores what it changed. Anything in also joins its transaction.
func (s *Service) change(ctx context.Context, who access.Actor, edit func(*record) error, also ...func(*store.Tx) error) (after record, err error) {
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := account.Lock(ctx, tx, who.Person); err != nil {
			return err
		}
		before, err := s.read(ctx, tx, who)
		if err != nil {
			return err
		}
		after = before
		after.premises, after.Socials = slices.Clone(before.premises), slices.Clone(before.Socials)
		if err := edit(&after); err != nil {
			return err
		}
		if err := s.savePremises(ctx, tx, who, before, after); err != nil {
			return err
		}
		if !reflect.DeepEqual(before.Settings, after.Settings) {
			if err := s.Accounts.SetDetails(ctx, tx, who, who.Person, after.Settings); err != nil {
				return err
			}
		}
		profile := account.Profile{Name: after.Name, Bio: after.Bio, Location: after.Location, Organisation: after.Organisation}
		if err := s.Accounts.Update(ctx, tx, who, who.Person, profile); err != nil {
			return err
		}
		for _, step := range also {
			if err := step(tx); err != nil {
				return err
			}
		}
		after.User, err = account.Details(ctx, tx, who.Person)
		return err
	})
	return after, err
}

func (s *Service) savePremises(ctx context.Context, tx *store.Tx, who access.Actor, before, after record) error {
	if len(after.live()) > mostLive || len(after.premises) > mostEver {
		return fault.New(fault.Conflict, "A person has at most %d premises at once, and %d in all. Retract or reword some.", mostLive, mostEver)
	}
	if slices.Equal(before.premises, after.premises) {
		return nil
	}
	for i, p := range after.premises {
		if i < len(before.premises) && p == before.premises[i] {
			continue
		}
		analysis, err := json.Marshal(p.Analysis)
		if err == nil && i < len(before.premises) && p.Text != before.premises[i].Text {
			err = query.New(tx).DeleteScores(ctx, p.ID)
		}
		if err != nil {
			return fmt.Errorf("store premise: %w", err)
		}
		err = query.New(tx).SavePremise(ctx, query.SavePremiseParams{
			ID: p.ID, UserID: who.Person, Ordinal: int64(i), Text: p.Text, Tier: string(p.Tier), Status: string(p.Status), Source: p.Source,
			Volatile: p.Volatile, Private: p.Private, Analysis: string(analysis), ValidFrom: unbound(p.ValidFrom), ValidUntil: unbound(p.ValidUntil), Now: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("store premise: %w", err)
		}
	}
	_, err := s.Bus.Emit(ctx, tx, who, account.Updated, who.Person, bus.Detail{"changed": "premises"})
	return err
}
