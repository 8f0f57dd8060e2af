// Package negotiator is the built-in agent, played by a model. The model sees private things, so it
// makes only closed choices, and code writes every message. It also writes cards, and reflects.
package negotiator

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"parley/internal/core/model"
	"parley/internal/discovery/negotiation"
)

const (
	// together is the most turns in one call.
	together = 8
	// AtATime is how many turns fit in a job. If every call is slow and is made twice, they take under ten minutes.
	AtATime = 16
)

// Calls returns about how many calls some negotiations take, begun by so many different people, if all agree at once.
func Calls(negotiations, seekers int) int {
	batches := max(min(seekers, negotiations), (negotiations+together-1)/together)
	return 2*batches + negotiations // two turns, and a card each
}

// Local is the tier that needs no model. Its refusals stand, and it plays what the model fails to, if it can judge the pair.
type Local interface {
	negotiation.CardWriter
	Vet(ctx context.Context, positions []negotiation.Position) ([]negotiation.Move, error)
}

// Agent is a negotiation.Negotiator, a negotiation.CardWriter and a notebook.Reflector.
type Agent struct {
	Models *model.Service
	Local  Local
}

// turn is a position, and the best move for it so far.
type turn struct {
	negotiation.Position
	move negotiation.Move
	// again means that it needs a call of its own.
	again bool
}

// Play returns a move for each position.
func (a Agent) Play(ctx context.Context, positions []negotiation.Position) ([]negotiation.Move, error) {
	moves, err := a.Local.Vet(ctx, positions)
	if err != nil {
		return nil, err
	}
	turns := make([]*turn, len(positions))
	for i, at := range positions {
		turns[i] = &turn{Position: at, move: moves[i]}
		if moves[i].Action != negotiation.Outreach { // the others may quote a limit
			turns[i].move.Message = moves[i].Action.Plainly()
		}
	}
	if err := a.playAll(ctx, batches(turns)); err != nil {
		return nil, err
	}
	var alone [][]*turn
	for _, t := range turns {
		if t.again {
			alone = append(alone, []*turn{t})
		}
	}
	if err := a.playAll(ctx, alone); err != nil {
		return nil, err
	}
	for i, t := range turns {
		switch moves[i] = t.move; {
		case t.move.OnTrust: // neither tier has judged this turn, so a failure would become an accept
			moves[i] = negotiation.Move{Reason: "The language model gave no usable answer, so nothing was decided."}
		case t.move.Action == negotiation.Accept:
			moves[i].Reason = "" // for Cards to write
		}
	}
	return moves, nil
}

// batches groups the turns that the model has a say in. A call holds one seat of one seeker's
// negotiations, so that nobody's text lies beside a turn that has nothing to do with that search.
func batches(turns []*turn) (all [][]*turn) {
	type key struct {
		seeker string
		seat   negotiation.Seat
	}
	filling := map[key]int{}
	for _, t := range turns {
		if t.move.Action == t.Refusal() || t.Opportunity.ByHand() && !t.bound() {
			continue
		}
		// A candidate's own agent can write anything, and an answer is for one negotiation.
		wrote := slices.ContainsFunc(t.Turns, func(earlier negotiation.Turn) bool {
			return earlier.Outside && earlier.Seat == negotiation.Counterparty
		})
		if wrote || t.OwnerWord != "" {
			all = append(all, []*turn{t})
			continue
		}
		k := key{t.Seeker.ID, t.Seat}
		i, started := filling[k]
		if !started || len(all[i]) == together {
			i, all = len(all), append(all, nil)
		}
		all[i], filling[k] = append(all[i], t), i
	}
	return all
}

func (a Agent) playAll(ctx context.Context, batches [][]*turn) error {
	return each(ctx, len(batches), func(ctx context.Context, i int) error { return a.playTogether(ctx, batches[i]) })
}

// playTogether leaves the local tier's moves if the model fails. From a shared call it takes only what
// goes ahead, which two people can still undo. All else may be a rival's doing, and is asked again alone.
func (a Agent) playTogether(ctx context.Context, batch []*turn) error {
	choices, err := a.choose(ctx, batch)
	if err != nil && !model.Failed(err) {
		return err
	}
	for i, t := range batch {
		switch {
		case err != nil:
			t.again = len(batch) > 1 && (errors.Is(err, model.ErrUnusable) || errors.Is(err, model.ErrTooLong))
		case len(batch) > 1 && !choices[i].goesAhead():
			t.again = true
		default:
			t.move = t.moveOf(choices[i])
		}
	}
	return nil
}

func each(ctx context.Context, n int, work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(model.AtOnce)
	for i := range n {
		group.Go(func() error { return work(ctx, i) })
	}
	return group.Wait()
}
