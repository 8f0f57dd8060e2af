package staff

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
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

// answerOn is an answer that may come with proposed edits to one document.
func (c call) answerOn(ctx context.Context, d document.View, job string, material []model.Message) (dispatch.Finish, error) {
	const (
		mostEdits = 5
		proposing = ` Put your answer in reply: brief, in Markdown, and empty if you have nothing to add. Only if you are asked to change the document, ` +
			`also give edits, for a person to approve. An edit has the id of a section with its whole new body, or no id and the heading and body of a new section.`
		schema = `{"type":"object","required":["reply","edits"],"additionalProperties":false,"properties":{"reply":{"type":"string"},"edits":{"type":"array","items":` +
			`{"type":"object","required":["sectionId","heading","body"],"additionalProperties":false,` +
			`"properties":{"sectionId":{"type":"string"},"heading":{"type":"string"},"body":{"type":"string"}}}}}}`
	)
	type section struct {
		ID      string `json:"sectionId"`
		Heading string `json:"heading"`
		Body    string `json:"body"`
	}
	sections, _ := c.editable(d, wording(c.Text))
	shown := make([]section, len(sections))
	for i, s := range sections {
		shown[i] = section{s.ID, s.Heading, s.Body}
	}
	answer, err := askFor[struct {
		Reply string    `json:"reply"`
		Edits []section `json:"edits"`
	}](ctx, c, "room", job+proposing, schema, append(material, model.Untrusted("The sections of the document that you may edit", shown))...)
	if err != nil {
		return nil, err
	} else if len(answer.Edits) > mostEdits {
		return nil, unable(fmt.Sprintf("I can propose at most %d edits at once.%s Ask for less.", mostEdits, unchanged))
	}
	var changes []document.Change
	for _, edit := range answer.Edits {
		edit.Body = withoutHeading(edit.Body, edit.Heading)
		change := document.Change{DocumentID: d.ID, Action: document.EditSection, BaseVersion: d.Version, SectionID: edit.ID, Markdown: &edit.Body}
		if edit.ID == "" {
			change.Action, change.Heading = document.AddSection, &edit.Heading
		} else if !slices.ContainsFunc(shown, func(s section) bool { return s.ID == edit.ID }) {
			return nil, errRubbish
		}
		changes = append(changes, change)
	}
	return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
		note := ""
		if proposals, err := c.submit(ctx, tx, changes); err != nil {
			return dispatch.Result{}, err
		} else if len(proposals) > 0 {
			note = "\n\nWhat I propose [waits for a person to approve](" + d.URL + ")."
		}
		return dispatch.Result{Text: strings.TrimSpace(outline.Clip(answer.Reply, room.MostMessage-1-len(note)) + note)}, nil
	}, nil
}
