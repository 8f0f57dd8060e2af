package pool

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/pool/internal/query"
)

// The states of an axis.
const (
	inReserve = "reserve"
	asked     = "asked"
	settled   = "settled"
)

// held is an axis as it is stored.
type held struct {
	Axis
	ID    string `json:"id"`
	State string `json:"state"`
	// Chosen is the side that its person prefers, if any.
	Chosen *int `json:"chosen,omitempty"`
	// Fold is the sentence that waits to be added to the intent.
	Fold string `json:"fold,omitempty"`
}

// person is someone who is or was in a pool.
type person struct {
	mined bool
	// sides has no entry for an axis on which nobody has tried to place them.
	sides   map[string]int
	changed bool
}

// record is an intent, and all that is stored of its pool.
type record struct {
	query.GetIntentRow
	id string
	// mined is the fingerprint that the rest belongs to. It is empty until the first mining.
	mined    string
	axes     []held
	question string
	foldAt   int64
	people   map[string]*person
}

func (r *record) active() bool { return r.State == "active" }

func (r *record) ended() bool { return !r.active() && r.State != "paused" }

func (r *record) in(state string) []held {
	return slices.DeleteFunc(slices.Clone(r.axes), func(a held) bool { return a.State != state })
}

func (r *record) keepOnlySettled() { r.axes = r.in(settled) }

// sideOf returns Unplaced for a stranger too.
func (r *record) sideOf(userID string, axis held) (side int, tried bool) {
	if p := r.people[userID]; p != nil {
		if side, tried = p.sides[axis.ID]; tried {
			return side, true
		}
	}
	return Unplaced, false
}

// edit returns a person's entry, which save then stores.
func (r *record) edit(userID string) *person {
	if r.people[userID] == nil {
		r.people[userID] = &person{sides: map[string]int{}}
	}
	r.people[userID].changed = true
	return r.people[userID]
}

// load reads an intent that is gone as one that has ended.
func load(ctx context.Context, from store.Querier, intentID string) (r *record, err error) {
	queries := query.New(from)
	r = &record{id: intentID, people: map[string]*person{}}
	var row query.Pool
	if r.GetIntentRow, err = queries.GetIntent(ctx, intentID); err == nil {
		row, err = queries.GetPool(ctx, intentID)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return r, nil
	} else if err != nil {
		return nil, fmt.Errorf("read pool: %w", err)
	}
	r.mined, r.question, r.foldAt = row.Fingerprint, row.QuestionID, row.FoldAt
	people, err := queries.ListPeople(ctx, intentID)
	for _, one := range people {
		p := &person{mined: one.Mined}
		r.people[one.UserID], err = p, errors.Join(err, json.Unmarshal([]byte(one.Sides), &p.sides))
	}
	return r, errors.Join(err, json.Unmarshal([]byte(row.Axes), &r.axes))
}

// lock loads a record for a change. It takes the lock of the person's intents, which a fold needs next.
func lock(ctx context.Context, tx *store.Tx, userID, intentID string) (*record, error) {
	if err := intent.Lock(ctx, tx, userID); err != nil {
		return nil, err
	}
	return load(ctx, tx, intentID)
}

func (r *record) save(ctx context.Context, tx *store.Tx) error {
	axes, _ := json.Marshal(r.axes) // strings and numbers, as are the sides
	err := query.New(tx).SavePool(ctx, query.SavePoolParams{
		IntentID: r.id, UserID: r.UserID, Fingerprint: r.mined, Axes: string(axes), QuestionID: r.question, FoldAt: r.foldAt,
	})
	for id, p := range r.people {
		if p.changed && err == nil {
			sides, _ := json.Marshal(p.sides)
			err = query.New(tx).SavePerson(ctx, query.SavePersonParams{IntentID: r.id, UserID: id, Mined: p.mined, Sides: string(sides)})
		}
	}
	return err
}

// recordsOf returns a person's intents that have been mined.
func recordsOf(ctx context.Context, from store.Querier, userID string) ([]*record, error) {
	ids, err := query.New(from).ListPools(ctx, userID)
	records := make([]*record, len(ids))
	for i, id := range ids {
		if records[i], err = load(ctx, from, id); err != nil {
			return nil, err
		}
	}
	return records, err
}

// Preference is a side that a person chose, and that now orders their radar.
type Preference struct {
	IntentID string `json:"intentId"`
	Prefers  string `json:"prefers"`
}

// Preferences returns all of a person's. It checks no permission: it is for services, which do.
func (s *Service) Preferences(ctx context.Context, who access.Actor) ([]Preference, error) {
	records, err := recordsOf(ctx, s.DB.Read(), who.Person)
	all := []Preference{}
	for _, r := range records {
		for _, axis := range r.axes {
			if axis.Chosen != nil {
				all = append(all, Preference{r.id, axis.Sides[*axis.Chosen]})
			}
		}
	}
	return all, err
}
