// Package staff is the agents that Parley runs in rooms: the built-in ones that serve every
// room, and the way in which any hosted agent answers from what a room may read.
package staff

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/workspace/audit"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Service holds what the agents work with.
type Service struct {
	DB        *store.DB
	Bus       *bus.Bus
	Rooms     *room.Service
	Dispatch  *dispatch.Service
	Bureaus   *bureau.Service
	Documents *document.Service
	Audit     *audit.Service
	Models    *model.Service
	// Origin is where people reach the server.
	Origin string
}

// Members returns the built-in agents.
func (s *Service) Members() []dispatch.Staff {
	return []dispatch.Staff{
		{Role: bureau.Secretary, Name: "Secretary", Handle: s.handler(call.record)},
		{Role: bureau.Planner, Name: "Planner", Handle: s.handler(call.plan)},
		{Role: "editor", Name: "Editor", Handle: s.handler(call.edit)},
		{Role: dispatch.Evaluator, Name: "Evaluator", Handle: s.handler(call.evaluate)},
		{Role: "formatter", Name: "Formatter", Handle: s.handler(call.format)},
		{Role: "auditor", Name: "Auditor", Handle: s.handler(call.audit)},
	}
}

// call is one message in an agent's hands.
type call struct {
	*Service
	who access.Actor
	dispatch.Message
	judging *dispatch.Message
	payerID string
}

func (c call) mentioned() bool { return c.Type == dispatch.Mention }

// given returns a string in the message's data.
func (c call) given(key string) string {
	value, _ := c.Data[key].(string) // any other type is as good as none
	return value
}

// handler makes a refusal plain and final: it is the reply to a mention, and declines any other message, which
// may then go to another agent. Trying again would only spend more. Refusals are told to the room, so they quote nobody.
func (s *Service) handler(work func(call, context.Context) (dispatch.Finish, error)) dispatch.Handler {
	return func(ctx context.Context, who access.Actor, delivery dispatch.Delivery) (dispatch.Finish, error) {
		c := call{s, who, delivery.Message, delivery.Judging, ""}
		finish, err := work(c, ctx)
		if refusal, is := errors.AsType[*fault.Error](err); is && c.mentioned() {
			return say(refusal.Message), nil
		} else if err != nil || finish == nil {
			return nil, final(err)
		}
		return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
			result, err := finish(ctx, tx)
			return result, final(err)
		}, nil
	}
}

func final(err error) error {
	if refusal, is := errors.AsType[*fault.Error](err); is {
		return dispatch.Decline(refusal.Message)
	}
	return err
}

func say(text string) dispatch.Finish { return dispatch.Reply(dispatch.Result{Text: text}) }

// unable is a refusal that says what would help.
func unable(sentence string) error { return fault.New(fault.Invalid, "%s", sentence) }

const noModel = "That needs a language model, and this server has none. "
