package plain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/model"
)

// choices says, for each request about one thing of several, which list it draws on and how it is asked and done.
var choices = map[Kind]struct {
	list        Kind
	doing, none string
	call        func(id string) model.Call
}{
	Accept: {Introductions, "accept%s", noIntroductions, decide("accepted")},
	Pass:   {Introductions, "pass on%s", noIntroductions, decide("rejected")},
	Pause:  {Intents, "pause%s", "You have no active intent to pause.", setStatus(paused)},
	Resume: {Intents, "resume%s", "None of your intents is paused.", setStatus(active)},
	Hide: {Intents, "make%s incognito", "You have no intent that others can read.", func(id string) model.Call {
		return call("update_intent", arguments{"intentId": id, "incognito": true})
	}},
	Search: {Intents, "search again for%s", "You have no active request to search for.", func(id string) model.Call {
		return call("discover_opportunities", arguments{"intentId": id})
	}},
	Approve: {suggestions, "introduce%s", noSuggestions, rule(true)},
	Drop:    {suggestions, "drop%s", noSuggestions, rule(false)},
	Forget:  {Memories, "forget%s", "I remember nothing like that.", func(id string) model.Call { return call("remove_memory", arguments{"memoryId": id}) }},
}

func decide(status string) func(string) model.Call {
	return func(id string) model.Call {
		return call("update_opportunity", arguments{"opportunityId": id, "status": status})
	}
}

func rule(approved bool) func(string) model.Call {
	return func(id string) model.Call {
		return call("decide_suggestion", arguments{"suggestionId": id, "approved": approved})
	}
}

func setStatus(status string) func(string) model.Call {
	return func(id string) model.Call {
		return call("set_intent_status", arguments{"intentId": id, "status": status})
	}
}

// choose does a request to what its words pick out, or asks which. A Loose one is
// the answer to that question, and is not followed if it picks out nothing.
func (s *step) choose(request Request) (text string, followed bool, err error) {
	choice, named := choices[request.Kind], referenceIn(request.About)
	all, certain, err := s.candidates(request, named)
	if err != nil {
		return "", true, err
	}
	open := slices.DeleteFunc(slices.Clone(all), func(i item) bool { return slices.Contains(i.beyond, request.Kind) })
	shown := s.before.Numbered[choice.list]
	var picked []item
	switch {
	case len(named.numbers) > 0:
		if shown == nil && choice.list == Introductions { // the approval will name whom
			shown = idsOf(all)
		}
		picked = withIDs(all, named.among(shown))
		if certain = len(picked) == len(named.numbers); !certain {
			picked = nil
		}
	case named.all && choice.list == Intents:
		picked, certain = open, len(open) <= mostShown
	case len(named.words) == 0 && choice.list != Memories:
		if picked = withIDs(open, s.before.Touched); len(picked) == 0 && !request.Loose {
			// A lone "incognito" may be a question, and hiding an intent ends the introductions that quote it.
			picked, request.Unsure = open, request.Unsure || request.Kind == Hide
		}
		certain = len(picked) == 1
	case choice.list == Memories && !request.Loose:
		picked = all
	default:
		if request.Loose {
			open = withIDs(open, shown)
		}
		picked = named.fitting(open)
		certain = len(picked) == 1
	}

	switch {
	case len(picked) > 0 && certain:
		calls, names := make([]model.Call, len(picked)), make([]string, len(picked))
		for i, one := range picked {
			calls[i], names[i] = choice.call(one.id), quote(one.name)
		}
		// An answer to an introduction is confirmed by its approval.
		text, err = s.change(request.Unsure && choice.list != Introductions, "Shall I "+fmt.Sprintf(choice.doing, " "+strings.Join(names, " and "))+"?", calls...)
		return text, true, err
	case len(picked) == 0 && request.Unsure:
		return notFollowed, true, nil
	case len(picked) == 0 && request.Loose && len(named.numbers) == 0:
		return "", false, nil
	case len(open) == 0:
		return choice.none, true, nil
	case len(picked) == 0:
		text, picked = "I cannot tell which you mean. ", open
	}
	s.now.Choosing = request.Kind
	return text + "Which shall I " + fmt.Sprintf(choice.doing, "") + "?\n\n" + s.numbered(choice.list, picked) + "\n\nAnswer with its number.", true, nil
}

// candidates returns what a request can be about. For a memory in words, that is what the search for them finds.
func (s *step) candidates(request Request, named reference) (all []item, certain bool, err error) {
	switch choices[request.Kind].list {
	case Introductions:
		all, _, err = s.introductions()
	case suggestions:
		all, err = s.suggestions()
	case Intents:
		all, err = s.intents()
	case Memories:
		if request.Loose || len(named.words) == 0 {
			return s.memories("")
		}
		return s.memories(request.About)
	}
	return all, false, err
}

// reference is how someone points at things in a list.
type reference struct {
	// numbers start at 1, and -1 is the last.
	numbers []int
	words   words
	all     bool
}

var (
	ordinals  = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	cardinals = strings.Fields("one two three four five six seven eight nine ten")
	// pointing words say that something is meant, and nothing of which.
	pointing = setOf("the my a an and it that this them him her one ones number no of to with for about from on please " +
		"intent intents request requests search searches introduction introductions intro memory memories note")
)

func referenceIn(text string) (r reference) {
	said := scan(text)
	for i, w := range said {
		number, _ := strconv.Atoi(strings.TrimRight(w.text, "stndrh")) // "2nd"
		if w.text != "one" || len(said) == 1 || i > 0 && said[i-1].text == "number" {
			number = cmp.Or(number, 1+slices.Index(cardinals, w.text))
		}
		switch number = cmp.Or(number, 1+slices.Index(ordinals, w.text)); {
		case w.text == "last":
			r.numbers = append(r.numbers, -1)
		case number > 0:
			r.numbers = append(r.numbers, number)
		case w.text == "all" || w.text == "everything" || w.text == "both":
			r.all = true
		case !pointing[w.text]:
			r.words = append(r.words, w)
		}
	}
	if len(r.words) > 0 { // "the 2 bedroom flat", "all but the piano one"
		return reference{words: slices.DeleteFunc(said, func(w word) bool { return pointing[w.text] })}
	}
	slices.Sort(r.numbers)
	r.numbers = slices.Compact(r.numbers)
	return r
}

func (r reference) among(ids []string) (picked []string) {
	for _, number := range r.numbers {
		if number < 0 {
			number = len(ids)
		}
		if number >= 1 && number <= len(ids) {
			picked = append(picked, ids[number-1])
		}
	}
	return picked
}

// fitting returns the items whose names hold all the words, or failing that, whose details do.
func (r reference) fitting(items []item) []item {
	for _, text := range []func(item) string{func(i item) string { return i.name }, func(i item) string { return i.name + " " + i.detail }} {
		found := slices.DeleteFunc(slices.Clone(items), func(i item) bool {
			own := scan(text(i))
			return len(r.words) == 0 || slices.ContainsFunc(r.words, func(w word) bool {
				return !slices.ContainsFunc(own, func(o word) bool { return o.stem() == w.stem() })
			})
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func withIDs(items []item, ids []string) []item {
	return slices.DeleteFunc(slices.Clone(items), func(i item) bool { return !slices.Contains(ids, i.id) })
}

func idsOf(items []item) []string {
	ids := make([]string, len(items))
	for i := range items {
		ids[i] = items[i].id
	}
	return ids
}
