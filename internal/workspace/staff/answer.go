package staff

import (
	"context"
	"encoding/json"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

// Instructions say how an agent answers.
type Instructions struct {
	// Text is from the agent's maker. Whoever can call on the agent may come to read it.
	Text string
	// Shape, if set, is the schema of an object, which becomes the result's data.
	Shape *model.Tool
	// Proposes lets an answer without a Shape come with edits to the document that the message means.
	Proposes bool
	// Payer, if set, is the person at whose expense it answers, whoever asks.
	Payer string
}

const (
	silence   = "(silence)"
	answering = `You are an agent that someone has brought into the room. Answer the request, from what you are shown. ` +
		`You have no tools, and know nothing of anyone beyond the room: if asked for either, say so.`
	inProse = ` Be brief, and write Markdown. If you have nothing to add, answer exactly ` + silence + `.`
)

// Answer is the work of a dispatch.Handler that answers in a room. It makes one call of the model, on the
// message and on what both the room and the agent may read, at the expense of the person who asked.
func (s *Service) Answer(ctx context.Context, who access.Actor, delivery dispatch.Delivery, how Instructions) (dispatch.Finish, error) {
	return s.handler(func(c call, ctx context.Context) (dispatch.Finish, error) { return c.answer(ctx, how) })(ctx, who, delivery)
}

func (c call) answer(ctx context.Context, how Instructions) (dispatch.Finish, error) {
	if !c.Models.Available() {
		return nil, unable(noModel + "The secretary, the planner, the formatter and the auditor work without one.")
	}
	c.payerID = how.Payer
	material, err := c.surroundings(ctx)
	if err != nil {
		return nil, err
	}
	job := answering
	if how.Text != "" {
		job += " Your maker's instructions say what your job is."
		material = append(material, model.Message{Role: model.User, Text: "Your maker's instructions:\n" + how.Text})
	}
	if how.Shape == nil && how.Proposes {
		if d, _, err := c.meant(ctx); err == nil {
			return c.answerOn(ctx, d, job, material)
		} else if !fault.Is(err, fault.Invalid) {
			return nil, err
		}
	}
	if how.Shape == nil {
		job += inProse
	}
	text, err := c.ask(ctx, "room", job, how.Shape, material...)
	if err != nil || text == silence {
		return nil, err
	} else if how.Shape == nil {
		return say(outline.Clip(text, room.MostMessage-1)), nil
	}
	var result dispatch.Result
	if json.Unmarshal([]byte(text), &result.Data) != nil {
		return nil, errRubbish
	}
	return dispatch.Reply(result), nil
}

// IsPersonal is the dispatch.Hosts of people's built-in agents.
func IsPersonal(_ context.Context, _ store.Querier, agent access.Actor) (bool, error) {
	return agent.ID == access.AgentOf(agent.Person).ID, nil
}

// AnswerPersonal is their Handler. In a room, such an agent knows nothing of its person.
func (s *Service) AnswerPersonal(ctx context.Context, who access.Actor, delivery dispatch.Delivery) (dispatch.Finish, error) {
	return s.Answer(ctx, who, delivery, Instructions{})
}
