package plain

import (
	"slices"
	"strings"

	"parley/internal/core/outline"
)

// card is what the radar and a search show of an introduction or a suggestion.
type card struct{ Kind, OpportunityID, Name, Reason string }

type radar struct {
	Cards     []card
	More      int
	Questions []struct {
		ID, Prompt string
		Options    []struct{ Label string }
	}
}

// found is what a search has led to.
type found struct {
	Summary       string
	Opportunities []card
}

// items returns the cards of one kind.
func (s *step) items(cards []card, kind string) (items []item) {
	for _, c := range cards {
		if c.Kind != kind {
			continue
		}
		line := "**" + outline.Escape(c.Name) + "**: " + outline.Escape(brief(c.Reason))
		if kind == "connection" {
			line += " " + s.link("Details", "/o/"+c.OpportunityID)
		}
		items = append(items, item{id: c.OpportunityID, name: c.Name, detail: c.Reason, line: line})
	}
	return items
}

// offered numbers the cards that wait for an answer, and says how to give one.
func (s *step) offered(cards []card) (said []string) {
	if items := s.items(cards, "connection"); len(items) > 0 {
		said = append(said, s.numbered(Introductions, items), "Say “accept 1” or “pass on 1”.")
	}
	if items := s.items(cards, "introduction"); len(items) > 0 {
		said = append(said, "You could introduce:", s.numbered(suggestions, items), "Say “approve suggestion 1” or “drop suggestion 1”.")
	}
	return said
}

func (s *step) radar() (r radar, err error) {
	err = s.look("read_radar", arguments{}, &r)
	return r, err
}

func (s *step) showRadar() (string, error) {
	r, err := s.radar()
	if err != nil || len(r.Cards)+len(r.Questions) == 0 {
		return "Nothing is on your radar. Tell me what you seek, or say “search again”.", err
	}
	said := append([]string{"On " + s.link("your radar", "/radar") + ":"}, s.offered(r.Cards)...)
	var lapsed []string
	for _, one := range s.items(r.Cards, "expired") {
		lapsed = append(lapsed, outline.Escape(one.name))
	}
	if len(lapsed) > 0 {
		said = append(said, "Ran out: "+strings.Join(lapsed, ", ")+".")
	}
	if len(r.Questions) > 0 {
		said = append(said, r.ask())
	}
	return strings.Join(said, "\n\n") + s.more(Introductions, r.More), nil
}

// ask puts the first of the radar's questions.
func (r radar) ask() string {
	var ways []string
	for _, option := range r.Questions[0].Options {
		ways = append(ways, "“answer "+outline.Escape(option.Label)+"”")
	}
	return outline.Escape(r.Questions[0].Prompt) + " Say " + strings.Join(ways, " or ") + "."
}

// answerRadar takes only an option, since other words would be added to an intent that others read.
func (s *step) answerRadar(request Request) (string, error) {
	r, err := s.radar()
	if err != nil || len(r.Questions) == 0 {
		return "No question waits on your radar. Any others are in " + s.link("your inbox", "/inbox") + ".", err
	}
	var options []item
	for _, option := range r.Questions[0].Options {
		options = append(options, item{name: option.Label})
	}
	picked := reference{words: scan(request.About)}.fitting(options)
	if len(picked) != 1 {
		return r.ask(), nil
	}
	return s.change(request.Unsure, "Shall I answer "+quote(picked[0].name)+"?",
		call("answer_pending_question", arguments{"questionId": r.Questions[0].ID, "selectedOptions": []string{picked[0].name}}))
}

func (s *step) suggestions() ([]item, error) {
	r, err := s.radar()
	return s.items(r.Cards, "introduction"), err
}

func (s *step) search(request Request) (text string, err error) {
	if request.About == "" {
		return s.change(request.Unsure, "Shall I search again for all that you seek?", call("discover_opportunities", arguments{}))
	}
	request.Loose = false
	text, _, err = s.choose(request)
	return text, err
}

func (s *step) reportSearch(c changed) string {
	s.now.Numbered[Search] = []string{c.DiscoveryRunID}
	said := append([]string{outline.Escape(c.Summary)}, s.offered(c.Opportunities)...)
	if c.Status == "queued" || c.Status == "running" {
		said = append(said, "Ask “how is the search going?”, or say “cancel the search”.")
	}
	return strings.Join(said, "\n\n")
}

// lastSearch reports on the search that was last asked for in this thread, or cancels it.
func (s *step) lastSearch(request Request) (string, error) {
	ids := s.before.Numbered[Search]
	if len(ids) == 0 {
		return "You have asked for no search here. Your intents search by themselves: say “show my intents” to see or pause them.", nil
	}
	which := arguments{"discoveryRunId": ids[0]}
	if request.Kind == Cancel {
		return s.change(request.Unsure, "Shall I cancel the search?", call("cancel_discovery_run", which))
	}
	var run struct {
		Status string
		Result *found
	}
	if err := s.look("get_discovery_run", which, &run); err != nil {
		return "", err
	} else if run.Result == nil {
		return map[string]string{"cancelled": "That search was cancelled.", "failed": "That search failed. Say “search again”."}[run.Status], nil
	}
	return s.reportSearch(changed{DiscoveryRunID: ids[0], Status: run.Status, found: *run.Result}), nil
}

var joining = setOf("to and with")

// twoNames splits "Bo to Cy".
func twoNames(object words) (first, second words, ok bool) {
	at := slices.IndexFunc(object, func(w word) bool { return joining[w.text] })
	if at < 1 || at == len(object)-1 || object.has(personal) {
		return nil, nil, false
	}
	return object[:at], object[at+1:], true
}

// introduce needs no yes of its own, since its approval names the two.
func (s *step) introduce(request Request) (string, error) {
	// The gate rules on this tool, and keeps names out of a place that others read.
	if err := s.look("read_networks", arguments{}, &struct{}{}); err != nil {
		return "", err
	}
	first, second, _ := twoNames(scan(request.About))
	var ids []string
	for _, said := range []words{first, second} {
		name := said.in(request.About)
		fellows, err := s.Intents.Fellows(s, s.Who, name)
		if err != nil {
			return "", err
		}
		var people []item
		for id, whole := range fellows {
			people = append(people, item{id: id, name: whole})
		}
		if people = (reference{words: said}).fitting(people); len(people) == 0 {
			return "Nobody in your networks is called " + quote(name) + ".", nil
		} else if len(people) > 1 {
			return "Several people in your networks are called " + quote(name) + ". Give the whole name.", nil
		}
		ids = append(ids, people[0].id)
	}
	return "", needs{call("introduce_people", arguments{"firstUserId": ids[0], "secondUserId": ids[1]})}
}
