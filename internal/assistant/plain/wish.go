package plain

import (
	"encoding/json"
	"slices"
	"strings"

	"parley/internal/assistant/chat"
	"parley/internal/core/model"
	"parley/internal/core/outline"
)

// Intent is what the tools show of one.
type Intent struct {
	ID        string   `json:"id"`
	Summary   string   `json:"summary"`
	Side      string   `json:"side"`
	Status    string   `json:"status"`
	Incognito bool     `json:"incognito"`
	Networks  []string `json:"networkIds"`
}

const (
	active = "ACTIVE"
	paused = "PAUSED"
)

var sides = map[string]string{"seeks": "Seeking", "offers": "Offering", "peer": "Looking for company", "limit": "Ruled out"}

// vague is a wish or an offer that named nothing.
type vague struct {
	Question  string `json:"question,omitempty"`
	Offers    bool   `json:"offers,omitempty"`
	Incognito bool   `json:"incognito,omitempty"`
}

type draft struct {
	Text      string `json:"description"`
	Incognito bool   `json:"incognito"`
}

func (s *step) post(wish Request) (string, error) {
	question := "Shall I post " + quote(wish.About) + " for people in your networks to find?"
	if wish.Incognito {
		question = "Shall I post " + quote(wish.About) + " incognito?"
	}
	if !wish.Incognito && mayBeSecret(wish.About) {
		question = "To keep the words private, send it again starting with “Privately”. " + question
	}
	if wish.Loose {
		question = "I am not sure that this is something you seek or offer, and open conversation needs a language model. " + question
	}
	return s.change(wish.Unsure, question, call("create_intent", arguments{"description": wish.About, "incognito": wish.Incognito}))
}

var personal = setOf("i me you your it that this not no")

// clarify takes a message as the thing that a vague text meant, unless its question was answered elsewhere.
func (s *step) clarify(message string, request Request) (text string, followed bool, err error) {
	asked := s.before.Vague
	if asked.Question != "" {
		if waits, err := s.Intents.Asking(s, s.Who, asked.Question); !waits || err != nil {
			return "", false, err
		}
	}
	wish := Request{Kind: Wish, About: request.About, Incognito: request.Incognito || asked.Incognito, Unsure: request.Unsure}
	if wish.About == "" || request.Kind != Wish {
		wish.About = message
	}
	if request.Loose {
		// A bare name of a thing gets the side of the text before it. A sentence may be about anything.
		if wish.Unsure = scan(wish.About).has(personal); !wish.Unsure && asked.Offers {
			wish.About = "Offering " + wish.About
		} else if !wish.Unsure {
			wish.About = "Looking for " + wish.About
		}
	}
	s.now.Vague = asked
	text, err = s.post(wish)
	return text, true, err
}

func (s *step) undo(request Request) (string, error) {
	var calls []model.Call
	for _, id := range s.before.Posted {
		calls = append(calls, call("delete_intent", arguments{"intentId": id}))
	}
	if len(calls) == 0 {
		return "I can take back only an intent that I have just posted. To end another, say “I no longer need …”, or open " + s.link("your intents", "/intents") + ".", nil
	}
	return s.change(request.Unsure, "Shall I take back what I just posted?", calls...)
}

// reportCreation says how a text was understood and where it is shared, or asks what it means.
func (s *step) reportCreation(made chat.Call) (string, error) {
	var out struct {
		Intents []struct {
			Intent
			Outcome string
			Reading struct{ Place, Presence, Money, Time string }
		}
		Closed             []Intent
		LeftOut            []string
		NeedsClarification bool
		QuestionID         string
	}
	_ = json.Unmarshal(made.Result.Data, &out) // a refusal may have no details
	if earlier := s.before.Vague; earlier != nil && earlier.Question != "" && (made.Result.Success || out.NeedsClarification) {
		if err := s.Intents.Dismiss(s, s.Who, earlier.Question); err != nil {
			return "", err
		}
	}
	if out.NeedsClarification {
		return s.askAbout(made, out.QuestionID)
	} else if !made.Result.Success {
		return failure(made), nil
	}
	var said []string
	for _, closed := range out.Closed {
		said = append(said, "I have closed "+quote(closed.Summary)+".")
	}
	for _, saved := range out.Intents {
		opening := map[string]string{"created": "Posted.", "updated": "Updated.", "duplicate": "You have this already."}[saved.Outcome]
		lines := opening + " **" + sides[saved.Side] + ":** " + quote(saved.Summary)
		read := saved.Reading
		if terms := slices.DeleteFunc([]string{read.Place, read.Presence, read.Time, read.Money}, func(t string) bool { return t == "" }); len(terms) > 0 {
			lines += "\nI noted: " + outline.Escape(strings.Join(terms, " · ")) + "."
		}
		where, err := s.sharing(saved.Intent)
		if err != nil {
			return "", err
		}
		said, s.now.Touched = append(said, lines+"\n"+where), append(s.now.Touched, saved.ID)
		if saved.Outcome == "created" {
			s.now.Posted = append(s.now.Posted, saved.ID)
		}
	}
	for _, text := range out.LeftOut {
		said = append(said, "I left out "+quote(text)+", which is too general to match.")
	}
	if len(s.now.Posted) > 0 {
		said = append(said, "If that is not what you meant, say **undo**.")
	}
	return strings.Join(said, "\n\n"), nil
}

func (s *step) askAbout(made chat.Call, questionID string) (string, error) {
	var sent draft
	_ = json.Unmarshal([]byte(made.Arguments), &sent) // the skill has read them
	wording, err := s.Reader.Grammar(s, sent.Text)
	s.now.Vague = &vague{questionID, wording.Offers, sent.Incognito}
	if wording.Offers {
		return "What exactly can you offer? Name a skill, a service or a thing.", err
	}
	return "What exactly are you looking for? Name a kind of person, a skill, a thing or an activity.", err
}

func (s *step) sharing(saved Intent) (string, error) {
	if saved.Status == paused {
		return "It is paused. Say **resume it** to start it again.", nil
	} else if len(saved.Networks) == 0 {
		return "It is shared in no network yet, so nobody can find it. " + s.link("Choose where to share it", "/intents/"+saved.ID), nil
	}
	titles := make([]string, len(saved.Networks))
	for i, id := range saved.Networks {
		title, err := s.Intents.NetworkTitle(s, s.Who, id)
		if err != nil {
			return "", err
		}
		titles[i] = outline.Escape(title)
	}
	if saved.Incognito {
		return "It is incognito: I match it in " + strings.Join(titles, ", ") + ", and nobody else sees its words.", nil
	}
	return "It is shared in " + strings.Join(titles, ", ") + ".", nil
}
