package plain

import (
	"encoding/json"
	"regexp"
	"strings"

	"parley/internal/assistant/chat"
	"parley/internal/core/outline"
)

// changed holds what any of the skills below returns.
type changed struct {
	IntentID, Description, Text string
	Changed, Added              bool
	Status, ConversationID      string
	Counterpart                 struct{ Name string }
	Intent                      Intent
	Message, DiscoveryRunID     string
	Answered                    bool
	found
}

// reports word the result of each skill that this agent changes things with.
var reports = map[string]func(*step, changed) string{
	"create_intent": func(*step, changed) string { return "" }, // see reportCreation
	"delete_intent": func(_ *step, c changed) string { return "I have taken back " + quote(c.Description) + "." },
	"update_intent": func(_ *step, c changed) string {
		return quote(c.Description) + " is incognito now: I match it, and nobody else sees its words."
	},
	"set_intent_status": func(s *step, c changed) string {
		if s.now.Touched = append(s.now.Touched, c.IntentID); c.Intent.Status == paused {
			return quote(c.Description) + " is paused. Its introductions stay, and no new ones start."
		}
		return quote(c.Description) + " is active."
	},
	"update_opportunity": func(s *step, c changed) string {
		switch name := outline.Escape(c.Counterpart.Name); c.Status {
		case "accepted":
			return "You and " + name + " both said yes. " + s.link("Say hello", "/chat/"+c.ConversationID)
		case "rejected":
			return "You have passed on " + name + "."
		default:
			return "You have said yes to " + name + ". Your conversation opens when they do too."
		}
	},
	"discover_opportunities":  (*step).reportSearch,
	"cancel_discovery_run":    itsMessage,
	"introduce_people":        itsMessage,
	"decide_suggestion":       itsMessage,
	"answer_pending_question": func(*step, changed) string { return "Thanks. Say “show my radar” to see it as it stands now." },
	"save_memory": func(_ *step, c changed) string {
		if !c.Added {
			return "I remember that already."
		}
		return "I will remember: " + quote(c.Text)
	},
	"remove_memory": func(_ *step, c changed) string { return "I have forgotten " + quote(c.Text) + "." },
}

func itsMessage(_ *step, c changed) string { return outline.Escape(c.Message) }

// report says what came of changes. It goes by their results alone, so it serves for one that was approved later too.
func (s *step) report(made []chat.Call) (string, error) {
	if len(made) == 0 { // a model asked for it, before it became unavailable
		made = s.calls
	}
	said := make([]string, len(made))
	for i, one := range made {
		var (
			out changed
			err error
		)
		_ = json.Unmarshal(one.Result.Data, &out) // there is none in a shared place
		switch lost := out.Description+out.Text+out.Status == "" && !out.Answered; {
		case one.Result.Waiting:
			said[i] = s.awaiting(one)
		case one.Name == "create_intent" && !s.Shared:
			said[i], err = s.reportCreation(one)
		case !one.Result.Success:
			said[i] = failure(one)
		case lost || reports[one.Name] == nil:
		default:
			said[i] = reports[one.Name](s, out)
		}
		if err != nil {
			return "", err
		} else if said[i] == "" {
			said[i] = "Done."
		}
	}
	return strings.Join(said, "\n\n"), nil
}

// awaiting names whom an answer is for, from the list that it was picked from.
func (s *step) awaiting(made chat.Call) string {
	var decision struct{ OpportunityID, Status string }
	if _ = json.Unmarshal([]byte(made.Arguments), &decision); decision.OpportunityID != "" { // they were written here
		waiting, _, _ := s.introductions() // without it, the approval still names them
		if found := withIDs(waiting, []string{decision.OpportunityID}); len(found) > 0 {
			if decision.Status == "rejected" {
				return "To pass on **" + outline.Escape(found[0].name) + "**, I need your approval."
			}
			return "To accept the introduction to **" + outline.Escape(found[0].name) + "**, I need your approval."
		}
	}
	return "That needs your approval first."
}

// toolAdvice is a sentence of a refusal that tells a model which tool to use.
var toolAdvice = regexp.MustCompile(`\. [^.“"]*\b[a-z]+_[a-z_]+\b[^.]*\.$`)

func failure(made chat.Call) string {
	return outline.Escape(toolAdvice.ReplaceAllString(made.Result.Error, "."))
}

func (a *Agent) link(label, path string) string { return "[" + label + "](" + a.Origin + path + ")" }

func quote(text string) string { return "“" + outline.Escape(brief(text)) + "”" }

func brief(text string) string { return outline.Clip(text, 239) }
