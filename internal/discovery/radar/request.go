package radar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/discovery/intent"
	"parley/internal/people/contact"
	"parley/internal/people/network"
)

// Request is the input of discover_opportunities.
type Request struct {
	Query string `json:"searchQuery,omitempty" maxLength:"500" doc:"Whom to find. It becomes an incognito intent, unless one says so already."`
	Share bool   `json:"share,omitempty" doc:"Let members read that intent"`
	Scope
	Target   string   `json:"targetUserId,omitempty" maxLength:"100" doc:"Consider this member"`
	For      string   `json:"introTargetUserId,omitempty" maxLength:"100" doc:"A contact, to find people for among your others"`
	Parties  []string `json:"partyUserIds,omitempty" maxItems:"10" doc:"Two people to introduce"`
	Entities []Entity `json:"entities,omitempty" maxItems:"10"`
	Hint     string   `json:"hint,omitempty" maxLength:"500" doc:"Your note to the two"`
	Continue string   `json:"continueFrom,omitempty" maxLength:"100" doc:"A discoveryRunId to wait on again"`
}

// Entity is how Index Network's clients name a party. What else they say of them is dropped: people speak for themselves.
type Entity struct {
	UserID    string `json:"userId" maxLength:"100"`
	NetworkID string `json:"networkId,omitempty" maxLength:"100"`
}

// tidy leaves a request with just one meaning.
func (in *Request) tidy(who access.Actor) error {
	if in.Continue != "" {
		*in = Request{Continue: in.Continue}
	}
	in.Query = strings.TrimSpace(in.Query)
	named := in.Parties
	for _, entity := range in.Entities {
		if len(in.Parties) == 0 {
			named = append(named, entity.UserID)
		}
		if !slices.ContainsFunc(in.Entities, func(other Entity) bool { return other.NetworkID != entity.NetworkID }) {
			in.NetworkID = cmp.Or(in.NetworkID, entity.NetworkID)
		}
	}
	in.Parties, in.Entities, in.NetworkID = nil, nil, cmp.Or(in.NetworkID, who.Network)
	for _, id := range named {
		if id != who.Person && !slices.Contains(in.Parties, id) {
			in.Parties = append(in.Parties, id)
		}
	}
	switch {
	case len(in.Parties) == 1 && slices.Contains(named, who.Person): // "me and Bo"
		in.Target, in.Parties = in.Parties[0], nil
	case len(named) > 0 && len(in.Parties) != 2:
		return fault.New(fault.Invalid, "An introduction is between two other people. Name exactly two in partyUserIds.")
	}
	if in.Target == who.Person || in.For == who.Person {
		return fault.New(fault.Invalid, "That is your own id. Leave it out to search for yourself.")
	} else if in.Target != "" && in.For != "" {
		return fault.New(fault.Invalid, "Give targetUserId or introTargetUserId, not both. To introduce two people, use partyUserIds.")
	}
	if len(in.Parties) > 0 || in.For != "" { // a search for others posts nothing in who's name
		in.Hint, in.Query, in.IntentID = cmp.Or(in.Hint, in.Query), "", ""
	} else if in.IntentID != "" {
		in.Query = ""
	}
	return nil
}

// check refuses a network or a person that who cannot know of.
func (s *Service) check(ctx context.Context, who access.Actor, in Request) error {
	from := s.DB.Read()
	own, err := network.Of(ctx, from, who.Person)
	own = slices.DeleteFunc(own, func(id string) bool { return !who.Reaches(id) || cmp.Or(in.NetworkID, id) != id })
	switch other := cmp.Or(in.Target, in.For); {
	case err != nil:
		return err
	case len(own) == 0 && in.NetworkID != "":
		return fault.New(fault.NotFound, "You are in no such network. read_networks lists yours.")
	case other == "":
		return nil
	default:
		theirs, theirsErr := network.Of(ctx, from, other)
		contacts, contactsErr := contact.Members(ctx, from, who.Person)
		if err := errors.Join(theirsErr, contactsErr); err != nil {
			return err
		} else if !slices.ContainsFunc(own, func(id string) bool { return slices.Contains(theirs, id) }) {
			return fault.New(fault.NotFound, "There is no such person in your networks.")
		} else if in.For != "" && !slices.Contains(contacts, other) {
			return fault.New(fault.NotFound, "That person is not among your contacts. Add them first.")
		}
	}
	return nil
}

// Trigger is an intent that a run searches for.
type Trigger struct {
	ID      string `json:"id"`
	Summary string `json:"summary"`
	Outcome string `json:"outcome" enum:"created,updated,reused"`
}

// triggers returns the intents that a request means, and says in words what became of its query.
func (s *Service) triggers(ctx context.Context, who access.Actor, in Request) (found []Trigger, said string, err error) {
	all, err := s.Intents.All(ctx, who)
	if err != nil {
		return nil, "", err
	}
	here := func(v intent.View) bool { return in.NetworkID == "" || slices.Contains(v.Networks, in.NetworkID) }
	one := slices.IndexFunc(all, func(v intent.View) bool {
		// An incognito one counts wherever it is, or asking about it would publish it.
		return in.Query != "" && v.Live() && v.Side.Wants() && (here(v) || v.Incognito) && says(v.Text, in.Query)
	})
	var v intent.View
	switch {
	case in.IntentID != "":
		v, err = s.Intents.Get(ctx, who, in.IntentID)
	case one >= 0:
		v = all[one]
	case in.Query != "":
		return s.post(ctx, who, in)
	default:
		for _, v := range all {
			if Searches(v) && here(v) {
				found = append(found, Trigger{v.ID, v.Summary, "reused"})
			}
		}
		if len(found) == 0 {
			return nil, "", fault.New(fault.Invalid, "You have no active request in a network to search for. Say whom you are looking for.")
		}
		return found, "", nil
	}
	switch {
	case err != nil:
	case v.Status == intent.StatusPaused:
		err = fault.New(fault.Conflict, "Your intent %q is paused. Resume it, and it searches.", v.Summary)
	case !v.Live():
		err = fault.New(fault.Conflict, "This intent has ended. Post a new one.")
	case !v.Side.Wants():
		err = fault.New(fault.Invalid, "Only a request searches. An offer is found by those who need it.")
	case len(v.Networks) == 0 || !here(v):
		err = fault.New(fault.Conflict, "Your intent %q is not shared there, so it cannot search. Share it first.", v.Summary)
	}
	return []Trigger{{v.ID, v.Summary, "reused"}}, fmt.Sprintf("Searched for your intent %q.", v.Summary), err
}

// article opens a query that was typed as a sentence, and is to go on one.
var article = regexp.MustCompile(`^(An?|The|Someone|Somebody) `)

// post makes an intent of a query, since nobody is introduced without one. To search is not to publish, so it is incognito unless asked.
func (s *Service) post(ctx context.Context, who access.Actor, in Request) (found []Trigger, said string, err error) {
	draft := intent.Draft{Text: in.Query, NetworkID: in.NetworkID, Incognito: !in.Share}
	if worded, err := s.Worded(ctx, in.Query); err != nil {
		return nil, "", err
	} else if !worded {
		draft.Text = "Looking for " + article.ReplaceAllStringFunc(in.Query, strings.ToLower)
	}
	made, err := s.Intents.Create(ctx, who, draft)
	for _, saved := range made.Intents {
		switch {
		case saved.Outcome == "created" && saved.Incognito:
			said = "The search is kept as an incognito intent, so nobody else sees its words."
		case saved.Outcome == "created":
			said = "The search is kept as an intent, which members of its networks can read."
		case saved.Outcome != "updated":
			saved.Outcome = "reused"
		}
		found = append(found, Trigger{saved.ID, saved.Summary, saved.Outcome})
	}
	// The message tells of an intent that was changed or closed, and of one that cannot search.
	if len(made.Closed) > 0 || slices.ContainsFunc(made.Intents, func(saved intent.Saved) bool {
		return saved.Outcome == "updated" || saved.Replaced != nil || !Searches(saved.View)
	}) {
		said += " " + made.Message
	}
	return found, said, err
}

// says reports whether a text has every word of a query that means something.
func says(text, query string) bool {
	stems := func(text string) (all []string) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if !english.IsStopWord(word) {
				all = append(all, english.Stem(word, true))
			}
		}
		return all
	}
	has, wanted := stems(text), stems(query)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(stem string) bool { return !slices.Contains(has, stem) })
}
