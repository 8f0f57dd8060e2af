// Package staff is the agents that Parley runs in rooms: the built-in ones that serve every
// room, and the way in which any hosted agent answers from what a room may read.
package staff

import (
	"context"
	"errors"
	"slices"
	"strings"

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
	member := func(role, name string, work func(call, context.Context) (dispatch.Finish, error), help string) dispatch.Staff {
		return dispatch.Staff{Role: role, Name: name, Handle: s.handler(courteous(work, help))}
	}
	return []dispatch.Staff{
		member(bureau.Secretary, "Secretary", call.record, "I write the plan or the minutes as a document. Try `@secretary take the minutes`, or give me a list."),
		member(bureau.Planner, "Planner", call.plan, "I share out work among the members. Try `@planner split this`, with a list of steps under it."),
		member("editor", "Editor", call.edit, "With a language model, I propose changes to a document. Try `@editor make the brief shorter`."),
		member(dispatch.Evaluator, "Evaluator", call.evaluate, "With a language model, I pick the best of several. Try `@evaluator which is best?`, with a list under it."),
		member("formatter", "Formatter", call.format, "I tidy a document’s Markdown, and export it. Try `@formatter tidy the brief`, or `@formatter the brief as a PDF`."),
		member("auditor", "Auditor", call.audit, "I write up who changed a document, and at whose request. Try `@auditor who changed the brief?`"),
	}
}

// courteous does no work for a mention that asks for none. Thanks get silence, and a greeting or a call for help gets the help.
func courteous(work func(call, context.Context) (dispatch.Finish, error), help string) func(call, context.Context) (dispatch.Finish, error) {
	return func(c call, ctx context.Context) (dispatch.Finish, error) {
		said := strings.Fields(wording(c.Text))
		only := func(telling, others string) bool {
			return slices.ContainsFunc(said, among(telling)) && !slices.ContainsFunc(said, func(word string) bool { return !among(telling + " " + others)(word) })
		}
		switch {
		case !c.mentioned():
		case only("thanks thank cheers great perfect lovely nice", "ok okay you many so very much a lot for that this it s is looks good job work one"):
			return nil, nil
		case only("hello hi hey help what who how", "there please can could do does are is you your i me use this it work job for with"):
			return say(help), nil
		}
		return work(c, ctx)
	}
}

// among tests for one of some words, which spaces part.
func among(words string) func(string) bool {
	return func(word string) bool { return strings.Contains(" "+words+" ", " "+word+" ") }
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
