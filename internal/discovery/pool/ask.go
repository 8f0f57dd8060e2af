package pool

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/discovery/pool/internal/query"
	"parley/internal/discovery/question"
	"parley/internal/people/profile"
)

const (
	leastValue  = 0.2
	leastOnSide = 2
	reserves    = 2

	// A question is pushed above pushValue, which each dismissal in a row multiplies by wariness.
	pushValue, wariness  = 0.6, 1.15
	pushPool, pushesADay = 8, 2
)

// ask puts the best of the reserves to the person, and keeps the next two.
func (s *Service) ask(ctx context.Context, seen *record, pool members) error {
	waiting := seen.in(inReserve)
	if seen.question != "" || len(waiting) == 0 || len(pool) < leastPool {
		return nil
	}
	premises, err := profile.Assertions(ctx, s.DB.Read(), []string{seen.UserID})
	if err != nil {
		return err
	}
	known := append([]string{seen.Text}, premises[seen.UserID]...)
	for _, axis := range seen.in(settled) {
		known = append(known, axis.gist())
	}
	values := map[string]float64{}
	for _, axis := range waiting {
		near, err := s.Nearness(ctx, axis.gist(), known)
		if err != nil {
			return err
		}
		if !slices.Contains(known, axis.gist()) { // which needs no encoder
			values[axis.ID] = pool.separation(seen, axis) * (1 - float64(max(0, slices.Max(near))))
		}
	}
	return s.change(ctx, seen, func(tx *store.Tx, r *record) error {
		if r.question != "" {
			return nil
		}
		best := slices.DeleteFunc(r.in(inReserve), func(a held) bool { return values[a.ID] < leastValue })
		slices.SortStableFunc(best, func(a, b held) int { return cmp.Compare(values[b.ID], values[a.ID]) })
		if len(best) > 0 {
			if err := s.put(ctx, tx, r, &best[0], values[best[0].ID], len(pool)); err != nil {
				return err
			}
		}
		r.axes = append(r.in(settled), best[:min(len(best), 1+reserves)]...)
		return r.save(ctx, tx)
	})
}

// gist is what an axis is compared by.
func (a Axis) gist() string {
	return strings.ToLower(strings.Join(slices.Sorted(slices.Values(a.Sides)), " or "))
}

// separation is the entropy of an axis's split, from 0 to 1, times its coverage to the power of 1.5. Both go by score.
func (m members) separation(r *record, axis held) float64 {
	var all, placed, entropy float64
	scores, counts := make([]float64, len(axis.Sides)), make([]int, len(axis.Sides))
	for _, o := range m {
		all += o.Score
		if side, _ := r.sideOf(o.Provider, axis); side != Unplaced {
			scores[side], counts[side], placed = scores[side]+o.Score, counts[side]+1, placed+o.Score
		}
	}
	if slices.Min(counts) < leastOnSide || slices.Min(scores) <= 0 {
		return 0
	}
	for _, score := range scores {
		entropy -= score / placed * math.Log2(score/placed)
	}
	return entropy / math.Log2(float64(len(scores))) * math.Pow(placed/all, 1.5)
}

// label is a side as its button shows it.
func label(side string) string {
	first, size := utf8.DecodeRuneInString(side)
	return string(unicode.ToUpper(first)) + side[size:]
}

// Question words an axis for its person.
func (a Axis) Question() question.Question {
	q := question.Question{Kind: question.Pool, Title: a.Title, Prompt: a.Prompt + " Your answer reorders your radar, and is added to the intent."}
	for _, side := range a.Sides {
		q.Options = append(q.Options, question.Option{Label: label(side), Description: "These come first, and your intent adds “" + sentence(side) + "”"})
	}
	both := question.Option{Label: "Both", Description: "Nothing changes."}
	if len(a.Sides) > 2 {
		both.Label = "Any of these"
	}
	q.Options = append(q.Options, both)
	return q
}

// put asks an axis, unless the intent has questions enough.
func (s *Service) put(ctx context.Context, tx *store.Tx, r *record, axis *held, value float64, size int) error {
	const longest = 79
	who, q := access.AgentOf(r.UserID), axis.Question()
	q.Person, q.SourceID, q.Intent, q.Prompt = r.UserID, r.id, r.id, "For “"+outline.Clip(r.Text, longest)+"”: "+q.Prompt
	networks, err := query.New(tx).ListNetworks(ctx, r.id)
	if err != nil {
		return err
	}
	if len(networks) == 1 { // otherwise the answer would reach beyond an agent that is limited to one
		q.Network = networks[0]
	}
	id, err := s.Questions.Ask(ctx, tx, who, q)
	if errors.Is(err, question.ErrEnough) {
		return nil
	} else if err != nil {
		return err
	}
	r.question, axis.State = id, asked
	if worth, err := worthPushing(ctx, tx, r.UserID, value, size); err != nil || !worth {
		return err
	}
	if err := query.New(tx).InsertPush(ctx, query.InsertPushParams{QuestionID: id, UserID: r.UserID, PushedAt: tx.Now}); err != nil {
		return err
	}
	_, err = s.Bus.Emit(ctx, tx, who, Pushed, id, bus.Detail{"user": r.UserID})
	return err
}

func worthPushing(ctx context.Context, tx *store.Tx, userID string, value float64, size int) (bool, error) {
	replies, repliesErr := query.New(tx).ListLastReplies(ctx, userID)
	today, todayErr := query.New(tx).CountPushes(ctx, query.CountPushesParams{UserID: userID, PushedAt: tx.Now - (24 * time.Hour).Milliseconds()})
	dismissals := slices.Index(append(replies, question.Answered), question.Answered)
	return size >= pushPool && today < pushesADay && value > pushValue*math.Pow(wariness, float64(dismissals)), errors.Join(repliesErr, todayErr)
}
