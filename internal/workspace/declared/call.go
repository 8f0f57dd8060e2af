package declared

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

// CallSkill is the one way in that can ask a person.
const CallSkill = "call_declared_skill"

// typePrefix and a skill's name are the type of its messages.
const typePrefix = "task."

// Call asks for a declared skill's work.
type Call struct {
	RoomID        string           `json:"roomId,omitempty" maxLength:"100"`
	Skill         string           `json:"skill" minLength:"1" maxLength:"64"`
	Input         map[string]any   `json:"input,omitempty"`
	ChainID       string           `json:"chainId,omitempty" maxLength:"100" doc:"A chain to continue, such as that of the step that the skill is allowed after"`
	RecipientID   string           `json:"recipientId,omitempty" maxLength:"100" doc:"By default the first who is ready"`
	Chooser       dispatch.Chooser `json:"chooser,omitempty" enum:"evaluator,room,acceptance" doc:"Sends it to all who serve it, and says what picks the best result"`
	DeclarationID string           `json:"declarationId,omitempty" maxLength:"100" doc:"Refuse the call if the skill has since been replaced"`
}

var (
	errMissing  = fault.New(fault.NotFound, "No skill of that name is declared here.")
	errReplaced = fault.New(fault.Conflict, "That skill has been replaced since. Read it again, and call it anew.")
)

// termsOf is the first half of a call: all that the gate must know before it may ask a person.
func (s *Service) termsOf(ctx context.Context, who access.Actor, call *Call) (none skill.Terms, err error) {
	from := s.DB.Read()
	if call.RoomID != "" {
		_, err = room.Get(ctx, from, who, call.RoomID, acl.Write)
	} else if who.Guest() {
		err = fault.New(fault.Forbidden, "This agent calls skills only in the rooms that it was brought into. Give a roomId.")
	}
	if err != nil {
		return none, err
	}
	d, err := Find(ctx, from, call.RoomID, call.Skill)
	switch {
	case err != nil:
		return none, err
	case d.ID == "":
		return none, errMissing
	case call.DeclarationID != "" && call.DeclarationID != d.ID:
		return none, errReplaced
	}
	call.DeclarationID = d.ID
	terms, err := s.terms(ctx, from, who, d, call.RoomID, call.Input)
	if err == nil && call.ChainID != "" && call.ChainID != bus.CauseOf(ctx).ChainID {
		terms.Cause, err = latestSeen(ctx, from, who, call.ChainID)
	}
	if call.RoomID != "" {
		terms.Suggest = func(ctx context.Context, tx *store.Tx) error {
			_, _, err := s.Rooms.Announce(ctx, tx, who, call.RoomID, suggestion(*call))
			return err
		}
	}
	return terms, err
}

// terms checks a call's input and its room, and returns the rest for the gate to enforce.
func (s *Service) terms(ctx context.Context, from store.Querier, who access.Actor, d Skill, roomID string, input map[string]any) (none skill.Terms, err error) {
	if misfits := d.Input.misfits(input); misfits != "" {
		return none, fault.New(fault.Invalid, "The input does not fit %s: %s.", d.Name, misfits)
	}
	level, err := access.ParseAutonomy(d.Autonomy)
	if err != nil {
		return none, err
	}
	if d.Confined() {
		if r, err := room.Find(ctx, from, roomID); err != nil && !fault.Is(err, fault.NotFound) {
			return none, err
		} else if !r.Sandbox {
			return none, fault.New(fault.Forbidden, "%s runs only in a room that is a sandbox, whoever calls it.", d.Name)
		}
		level = access.AutoWithinPolicy // the room is the sandbox, and the route keeps the work in it
	}
	terms := skill.Terms{
		Definition: skill.Definition{Name: d.Name, Needs: access.Ruled, Autonomy: level},
		Follows:    func(ctx context.Context) (bool, error) { return follows(ctx, from, who, roomID, d.AllowedAfter) },
	}
	for _, step := range d.AllowedAfter {
		terms.AllowedAfter = append(terms.AllowedAfter, bus.Type(step))
	}
	return terms, nil
}

// suggestion shows the input as code, so that nothing in it becomes a link or a mention.
func suggestion(call Call) string {
	const most = 4000
	input, _ := json.MarshalIndent(call.Input, "    ", "  ") // it came as JSON
	if len(call.Input) == 0 {
		input = []byte("{}")
	}
	return fmt.Sprintf("I suggest calling `%s` with:\n\n    %s\n\nIt waits for my owner’s yes or no in their [inbox](/inbox). Anyone else here can [call it themselves](/rooms/%s/skills/%s).",
		call.Skill, outline.Clip(string(input), most), call.RoomID, call.Skill)
}

// passedKey holds the id of the declaration under whose terms the gate has let a call through.
type passedKey struct{}

func (s *Service) call(ctx context.Context, who access.Actor, call Call) (dispatch.Message, error) {
	return s.Dispatch.Send(context.WithValue(ctx, passedKey{}, call.DeclarationID), who, dispatch.Draft{
		RoomID: call.RoomID, Type: typePrefix + call.Skill, Skill: call.Skill, Data: call.Input, RecipientID: call.RecipientID, Chooser: call.Chooser,
	})
}

// CheckInput holds every message to the skill that it names, whichever way it came.
func (s *Service) CheckInput(ctx context.Context, from store.Querier, who access.Actor, draft dispatch.Draft) error {
	if err := checkType(ctx, from, draft); err != nil {
		return err
	}
	d, err := Find(ctx, from, draft.RoomID, draft.Skill)
	passed, called := ctx.Value(passedKey{}).(string)
	switch {
	case err != nil:
		return err
	case called && passed != d.ID:
		return errReplaced
	case d.ID == "":
		return nil
	case !called && who.Approved: // that yes was to something else, and lifts only the agent's own level
		who.Approved, who.Autonomy = false, max(who.Autonomy, access.AutoWithinPolicy)
	}
	terms, err := s.terms(ctx, from, who, d, draft.RoomID, draft.Data)
	if err != nil {
		return err
	}
	waits, err := s.Gate.Weigh(ctx, from, who, terms)
	if err == nil && waits != 0 {
		return fault.New(fault.Forbidden, "%s is at %s here, so it needs a person. A person can call it, and an agent can ask its owner with %s.", d.Name, waits, CallSkill)
	}
	return err
}

// checkType keeps a message from passing for the call of a skill that it does not name.
func checkType(ctx context.Context, from store.Querier, draft dispatch.Draft) error {
	implied, is := strings.CutPrefix(draft.Type, typePrefix)
	if !is || implied == draft.Skill {
		return nil
	}
	d, err := Find(ctx, from, draft.RoomID, implied)
	if d.ID != "" {
		return fault.New(fault.Invalid, "The type %s is that of a declared skill. Name %s as the skill, or choose another type.", draft.Type, implied)
	}
	return err
}

// CheckResult refuses a result that does not fit its skill as it is declared now.
func (s *Service) CheckResult(ctx context.Context, from store.Querier, _ access.Actor, message dispatch.Message, result dispatch.Result) error {
	d, err := Find(ctx, from, message.RoomID, message.Skill)
	if err != nil || d.ID == "" {
		return err
	}
	if misfits := d.Output.misfits(result.Data); misfits != "" {
		return fault.New(fault.Invalid, "The result's data does not fit %s: %s. The task is still yours, so correct it and send it again.", d.Name, misfits)
	}
	return nil
}

// Route says who serves a skill in a room.
func (s *Service) Route(ctx context.Context, from store.Querier, roomID, name string) (dispatch.Route, error) {
	d, err := Find(ctx, from, roomID, name)
	if fault.Is(err, fault.NotFound) { // the room has just been deleted
		err = nil
	}
	return dispatch.Route{Role: d.Role, Specialisations: d.Specialisations, Confined: d.Confined()}, err
}
