package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/store"
)

// local reports whether the local tier answers the rest of the turn.
func (r *run) local() bool { return !r.hasModel() || r.now().noticed(ModelFailed) }

func (r *run) steps() int {
	steps := r.spent
	for _, entry := range r.now() {
		if entry.Kind == Reply {
			steps++
		}
	}
	return steps
}

// step adds one entry to the turn, and reports whether that ended it.
func (r *run) step(ctx context.Context) (over bool, err error) {
	if r.steps() >= r.Limits.Steps {
		return true, r.abandon(ctx, AtLimit, fmt.Sprintf("I stopped at the limit of %d steps for one message. Tell me if I should go on.", r.Limits.Steps))
	}
	if r.local() {
		return r.stepLocally(ctx)
	}
	reply, taken, err := r.takeEarly(ctx)
	if !taken {
		if r.long() && r.steps()+1 < r.Limits.Steps {
			return false, r.compact(ctx)
		}
		var request model.Request
		if request, err = r.request(ctx); err != nil {
			return false, err
		}
		reply, err = r.complete(ctx, request)
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	} else if err == nil {
		return r.keep(ctx, reply)
	}
	r.tell(Piece{Kind: Reset})
	if errors.Is(err, model.ErrTooLong) && r.room > smallestRoom {
		r.spent, r.room = r.spent+1, r.room/2
		if len(r.turns) > 1 && r.steps()+1 < r.Limits.Steps {
			return false, r.compact(ctx)
		}
		return false, nil
	}
	return r.fallBack(ctx, err)
}

// complete asks the model, and passes its text on as it comes.
func (r *run) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	thread, turn := r.thread.ID, r.row.ID
	request.OnText = func(text string) { r.feeds.tellWhile(ctx, thread, Piece{Turn: turn, Kind: Text, Text: text}, r.outbox) }
	request.OnReset = func() { r.feeds.tellWhile(context.Background(), thread, Piece{Turn: turn, Kind: Reset}, r.outbox) }
	return r.Models.Complete(ctx, r.who, "chat", request)
}

// fallBack says why the model did not answer.
func (r *run) fallBack(ctx context.Context, cause error) (over bool, err error) {
	why := "The language model did not answer."
	if refusal, ok := errors.AsType[*fault.Error](cause); ok {
		why = refusal.Message
	} else if errors.Is(cause, model.ErrTooLong) {
		why = "That is too long for the language model."
	} else {
		r.Log.WarnContext(ctx, "the model failed in a chat", "error", cause)
	}
	if r.Local == nil {
		return true, r.abandon(ctx, Failed, why)
	}
	if len(r.now()) > 1 { // the local tier would do the steps so far again
		return true, r.abandon(ctx, Failed, why+" I stopped partway, and what I did until then stands.")
	}
	r.spent = 0
	return false, r.notice(ctx, ModelFailed, why+" I will do what I can without it.")
}

func (r *run) stepLocally(ctx context.Context) (over bool, err error) {
	const unset = "This server has no language model, which open conversation needs."
	if r.Local == nil {
		return true, r.abandon(ctx, Failed, unset)
	}
	if r.long() {
		return false, r.compact(ctx)
	}
	if !r.hasModel() && r.thread.SinceID == "" && !slices.ContainsFunc(r.turns, func(t turn) bool { return t.noticed(NoModel) }) {
		return false, r.notice(ctx, NoModel, unset+" I will do what I can without one.")
	}
	reply, err := r.Local(ctx, Scene{Who: r.who, Shared: r.thread.Shared, Entries: slices.Concat(r.turns...)})
	if err != nil {
		return false, err
	}
	return r.keep(ctx, reply)
}

// keep stores a reply. One without calls ends the turn.
func (r *run) keep(ctx context.Context, reply model.Reply) (over bool, err error) {
	entry := Entry{Turn: r.row.ID, Kind: Reply, Text: reply.Text, echo: string(reply.Echo), local: r.local(), exposed: r.memory != "" || r.offeredRemote}
	if entry.local {
		entry.Note, entry.echo = entry.echo, ""
	}
	for _, call := range reply.Calls {
		if call.ID == "" || slices.ContainsFunc(entry.Calls, func(c Call) bool { return c.ID == call.ID }) {
			call.ID = store.NewID()
		}
		entry.Calls = append(entry.Calls, Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments, echo: string(call.Echo)})
	}
	over = len(entry.Calls) == 0
	if reply.Cut {
		entry.Text += "\n\n(The model ran out of room, so this answer is cut short.)"
	} else if over && strings.TrimSpace(entry.Text) == "" {
		entry = Entry{Turn: r.row.ID, Kind: Notice, State: Failed, Text: "The language model gave an empty answer. Try again."}
	}
	return over, r.add(ctx, entry, over)
}
