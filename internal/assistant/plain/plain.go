// Package plain answers a chat when there is no language model. It reads what a
// message asks for, calls skills as a model would, and words their results.
package plain

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/skill"
)

// Discovery is what no tool gives of a person's intents.
type Discovery interface {
	// Live returns those that are active or paused, oldest first.
	Live(ctx context.Context, who access.Actor) ([]Intent, error)
	NetworkTitle(ctx context.Context, who access.Actor, id string) (string, error)
	// Asking reports whether the question about a vague text still waits. Dismiss ends it, if so.
	Asking(ctx context.Context, who access.Actor, questionID string) (bool, error)
	Dismiss(ctx context.Context, who access.Actor, questionID string) error
	// Fellows returns, by id, the names of the fellow members that hold a text.
	Fellows(ctx context.Context, who access.Actor, text string) (map[string]string, error)
}

// Agent is the agent that needs no model.
type Agent struct {
	Reader  *Reader
	Intents Discovery
	// Origin goes before each link, which may be read outside the web app.
	Origin string
}

// note is what one answer leaves for the next message.
type note struct {
	// Numbered holds the ids of each list, as it was last shown, and under Search that of the last search.
	Numbered map[Kind][]string `json:"numbered,omitempty"`

	// The rest holds for the very next message only.

	// Offered are the calls that a yes makes.
	Offered []model.Call `json:"offered,omitempty"`
	// Choosing is the request that waits to hear which one.
	Choosing Kind `json:"choosing,omitempty"`
	// Vague waits to hear what is sought or offered.
	Vague *vague `json:"vague,omitempty"`
	// Touched are the intents that "it" means, and Posted those that "undo" takes back.
	Touched []string `json:"touched,omitempty"`
	Posted  []string `json:"posted,omitempty"`
}

// step is one go at a turn. It starts from the message each time, and finds
// the results of the calls that earlier steps asked for.
type step struct {
	*Agent
	context.Context
	chat.Scene
	calls       []chat.Call
	before, now note
}

// needs ends a step with calls for the chat to run.
type needs []model.Call

func (needs) Error() string { return "the step needs calls" }

// refusal ends a turn with the reason that a skill gave.
type refusal string

func (r refusal) Error() string { return string(r) }

// Step is the hook chat.Service.Local.
func (a *Agent) Step(ctx context.Context, scene chat.Scene) (model.Reply, error) {
	s := &step{Agent: a, Context: ctx, Scene: scene}
	last := scene.Entries[len(scene.Entries)-1].Turn
	start := slices.IndexFunc(scene.Entries, func(e chat.Entry) bool { return e.Turn == last })
	for _, entry := range scene.Entries[start:] {
		s.calls = append(s.calls, entry.Calls...)
	}
	s.before = noteIn(scene.Entries[:start])
	s.now.Numbered = s.before.Numbered

	text, err := s.answer(scene.Entries[start])
	if calls, ok := errors.AsType[needs](err); ok {
		return model.Reply{Message: model.Message{Calls: calls}}, nil
	} else if why, ok := errors.AsType[refusal](err); ok {
		text = outline.Escape(string(why))
	} else if err != nil {
		return model.Reply{}, err
	}
	left, err := json.Marshal(s.now)
	return model.Reply{Message: model.Message{Text: text, Echo: left}}, err
}

// noteIn returns the note of the last answer. A model leaves none, and so numbers mean nothing after one.
func noteIn(entries []chat.Entry) note {
	for _, entry := range slices.Backward(entries) {
		if entry.Kind != chat.Reply || len(entry.Calls) > 0 {
			continue
		}
		var left note
		_ = json.Unmarshal([]byte(entry.Note), &left) // it may be empty
		if entry.Turn != entries[len(entries)-1].Turn {
			left = note{Numbered: left.Numbered}
		}
		if left.Numbered != nil {
			return left
		}
		left.Numbered = map[Kind][]string{}
		return left
	}
	return note{Numbered: map[Kind][]string{}}
}

func (s *step) answer(first chat.Entry) (string, error) {
	if first.Kind == chat.Outcome && first.State != chat.Approved {
		return "All right, nothing has changed.", nil
	}
	if made := slices.DeleteFunc(slices.Clone(s.calls), func(c chat.Call) bool { return reports[c.Name] == nil }); len(made) > 0 || first.Kind == chat.Outcome {
		return s.report(made)
	}
	request, err := s.Reader.Read(s, first.Text)
	if err != nil {
		return "", err
	}
	if text, followed, err := s.followUp(first.Text, request); followed || err != nil {
		return text, err
	}
	if guessed := request.Loose && slices.Contains([]Kind{Intents, Introductions, Memories, Summary, Help}, request.Kind); guessed || request.Kind == Other {
		if text := s.elsewhere(scan(first.Text)); text != "" {
			return text, nil
		}
	}
	return s.serve(request)
}

// These are kept out of the phrasings, where they would draw in such wishes as "I need a room".
var (
	workspace   = setOf("room rooms document documents doc docs project projects bureau bureaus task tasks brief")
	snoozing    = setOf("snooze snoozed unsnooze")
	never       = setOf("never")
	pairing     = setOf("introduce pair match")
	addressBook = setOf("contacts")
)

// elsewhere points to the page for what a message is about, if this agent cannot do it.
func (s *step) elsewhere(said words) string {
	const cannot = "Without a language model I cannot "
	switch {
	case said.has(workspace):
		return cannot + "work in rooms or documents for you. " + s.link("Rooms", "/rooms") + " has your projects, bureaus and tasks, and " +
			s.link("Documents", "/documents") + " has what you can read. In a room’s chat, the secretary, the planner, the formatter and the auditor need no model."
	case said.has(snoozing), said.has(never) && said.has(pairing):
		return cannot + "do that, so nothing has changed. You can do it under " + s.link("Snooze and never-pair", "/introductions/limits") + "."
	case said.has(addressBook):
		return cannot + "keep your address book. " + s.link("Contacts", "/contacts") + " lists, adds and imports people."
	}
	return ""
}

// followUp takes a message as the answer to what was last asked, if it is one.
func (s *step) followUp(message string, request Request) (text string, followed bool, err error) {
	switch asked := s.before; {
	case request.Kind == No && asked.Vague != nil:
		return "All right, I have dropped it.", true, s.Intents.Dismiss(s, s.Who, asked.Vague.Question)
	case request.Kind == Yes && !request.Unsure && len(asked.Offered) > 0:
		return "", true, needs(asked.Offered)
	case asked.Vague != nil && (request.Kind == Wish || request.Loose && !asks(message)):
		return s.clarify(message, request)
	case asked.Choosing != "" && (request.Loose || request.Kind == Other) && !strings.HasSuffix(message, "?") && !scan(message).has(negations):
		return s.choose(Request{Kind: asked.Choosing, About: message, Loose: true})
	}
	return "", false, nil
}

func (s *step) serve(request Request) (text string, err error) {
	switch request.Kind {
	case Wish:
		return s.post(request)
	case Undo:
		return s.undo(request)
	case Accept, Pass, Pause, Resume, Hide, Forget, Approve, Drop:
		request.Loose = false
		text, _, err = s.choose(request)
		return text, err
	case Intents:
		return s.listIntents()
	case Introductions:
		return s.listIntroductions()
	case Radar:
		return s.showRadar()
	case Answer:
		return s.answerRadar(request)
	case Search:
		return s.search(request)
	case Progress, Cancel:
		return s.lastSearch(request)
	case Introduce:
		return s.introduce(request)
	case Remember:
		return s.change(request.Unsure, "Shall I remember "+quote(request.About)+"?", call("save_memory", arguments{"text": request.About}))
	case Memories:
		return s.listMemories(request.About)
	case Weather:
		return s.weather(request.About)
	case Summary:
		return s.summary()
	case Help:
		return "Here is what I can do:\n\n" + abilities, nil
	case Greeting:
		return "Hello! Tell me what you seek or offer, or ask for your **introductions**.", nil
	case Thanks:
		return "You are welcome.", nil
	case No:
		return "All right.", nil
	case Yes:
		return "I am not sure what that yes is for. A request for approval is answered on its card, or in " + s.link("your inbox", "/inbox") + ".", nil
	}
	return notFollowed, nil
}

const (
	abilities = "- Find people: “I need a plumber in Lisbon”, or “I teach piano”. Add “keep it private” to stay incognito.\n" +
		"- Introductions: “show my introductions”, “accept 1”, “pass on Bo”\n" +
		"- Radar: “show my radar”, “search again”, “introduce Bo to Cy”\n" +
		"- Intents: “show my intents”, “pause 2”, “resume the piano one”\n" +
		"- Memory: “remember that I am vegetarian”, “what do you remember?”, “forget 1”\n" +
		"- Your day: “daily summary”, “weather in Porto”"
	notFollowed = "I did not follow that. Open conversation needs a language model, but I can do these without one:\n\n" + abilities
)

type arguments = map[string]any

func call(name string, with arguments) model.Call {
	encoded, _ := json.Marshal(with) // plain values
	return model.Call{Name: name, Arguments: string(encoded)}
}

// look returns in out what a skill that changes nothing gives. The first time, it ends the step to have that called.
func (s *step) look(name string, with arguments, out any) error {
	wanted := call(name, with)
	for _, made := range s.calls {
		switch {
		case made.Name != name || made.Arguments != wanted.Arguments:
		case made.Result.Success:
			return json.Unmarshal(made.Result.Data, out)
		case strings.HasPrefix(made.Result.Error, skill.ErrNoTool.Error()):
			return refusal("That is switched off on this server.")
		default:
			return refusal(made.Result.Error)
		}
	}
	return needs{wanted}
}

// change makes calls, or if unsure asks first. A later step reports on them.
func (s *step) change(unsure bool, question string, calls ...model.Call) (string, error) {
	if !unsure {
		return "", needs(calls)
	}
	s.now.Offered = calls
	return question + " Say **yes** or **no**.", nil
}
