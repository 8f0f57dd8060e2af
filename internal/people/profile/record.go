package profile

import (
	"context"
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
	now      time.Time
}

func (s *Service) read(ctx context.Context, from store.Querier, userID string) (record, error) {
	user, err := account.Details(ctx, from, userID)
	if err != nil {
		return record{}, err
	}
	rows, err := query.New(from).ListPremises(ctx, userID)
	if err != nil {
		return record{}, fmt.Errorf("read premises: %w", err)
	}
	premises := make([]Premise, len(rows))
	for i, row := range rows {
		premises[i] = Premise{
			row.ID, row.Text, Tier(row.Tier), Status(row.Status), row.Source, row.Volatile,
			bound(row.ValidFrom), bound(row.ValidUntil), store.Time(row.CreatedAt),
		}
	}
	return record{user, premises, store.Time(s.DB.Now())}, nil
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

// live returns the premises that hold, or will.
func (r *record) live() []Premise {
	return slices.DeleteFunc(slices.Clone(r.premises), func(p Premise) bool { return !p.live() })
}

// change lets edit work on who's record, and stores what it changed.
func (s *Service) change(ctx context.Context, who access.Actor, edit func(*record) error) (after record, err error) {
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "profile "+who.Person); err != nil {
			return err
		}
		before, err := s.read(ctx, tx, who.Person)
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
		err := query.New(tx).SavePremise(ctx, query.SavePremiseParams{
			ID: p.ID, UserID: who.Person, Ordinal: int64(i), Text: p.Text, Tier: string(p.Tier), Status: string(p.Status), Source: p.Source,
			Volatile: p.Volatile, ValidFrom: unbound(p.ValidFrom), ValidUntil: unbound(p.ValidUntil), Now: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("store premise: %w", err)
		}
	}
	_, err := s.Bus.Emit(ctx, tx, who, account.Updated, who.Person, bus.Detail{"changed": "premises"})
	return err
}
