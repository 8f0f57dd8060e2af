package intent

import (
	"context"
	"encoding/json"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

// Interpreter is the model tier. Where it fails, the Judge does its work.
type Interpreter interface {
	// Interpret finds, measures, reconciles and places all that a text says.
	Interpret(ctx context.Context, who access.Actor, c Case) (Reading, error)
	// Place says how well each statement fits one network.
	Place(ctx context.Context, who access.Actor, statements []Statement, in network.Membership) ([]Fit, error)
}

// Case is a text, and all that an Interpreter is shown with it.
type Case struct {
	Answer
	// Author has the intents that the text may repeat, add to or end.
	Author *Party
	// Networks are those whose prompts decide whether it is shared there.
	Networks []network.Membership
}

// Relation is what a statement does to an intent that its person has.
type Relation string

const (
	Repeats  Relation = "repeats"
	Extends  Relation = "extends"
	Replaces Relation = "replaces"
	Ends     Relation = "ends"
)

// Fit is how well a statement suits a network's prompts, from 0 to 1.
type Fit struct {
	Score float64 `json:"score"`
	// Reason is a model's, and for the intent's own person alone.
	Reason string `json:"reason,omitempty"`
	// Prompts is a digest of those that it was scored against.
	Prompts string `json:"prompts,omitempty"`
}

// Finding is what a model made of a statement. It is stored, so that no later step asks again.
// Only the statement's own person gets any of it.
type Finding struct {
	Measures
	Side    Side    `json:"side"`
	Entropy float64 `json:"entropy"`
	// Anchor is the one named thing that it is about, if any.
	Anchor string `json:"anchor,omitempty"`
	// Fits are by network.
	Fits map[string]Fit `json:"fits,omitempty"`
	// Relation is to the intent Held, for as long as that has the fingerprint Was.
	Relation Relation `json:"relation,omitempty"`
	Held     string   `json:"held,omitempty"`
	Was      string   `json:"was,omitempty"`
	Query    *Query   `json:"question,omitempty"`
	// Within is the one network from which the model was shown anything, if there is one.
	Within string `json:"within,omitempty"`
}

func (f *Finding) stored() string {
	if f == nil {
		return ""
	}
	encoded, _ := json.Marshal(f) // it holds plain values
	return string(encoded)
}

// findingOf returns nil for what the local tier read.
func findingOf(stored string) (f *Finding) {
	if json.Unmarshal([]byte(stored), &f) != nil {
		return nil
	}
	return f
}

// author returns a person's profile, as one network knows it or, with none given, as all may.
// Options are drawn from it, and one tap makes an option the words of an intent.
func (s *Service) author(ctx context.Context, userID, networkID string) (*Party, error) {
	people, err := account.List(ctx, s.DB.Read(), []string{userID})
	if err != nil {
		return nil, err
	}
	author := &Party{}
	if len(people) > 0 {
		author.Person = people[0]
	}
	if networkID == "" {
		author.Premises, err = profile.Open(ctx, s.DB.Read(), userID)
		return author, err
	}
	shared, err := profile.SharedIn(ctx, s.DB.Read(), networkID, []string{userID})
	author.Premises = shared[userID]
	return author, err
}

// read finds what a text says: by the model if there is one and it answers, and otherwise locally.
func (s *Service) read(ctx context.Context, who access.Actor, draft Draft, asked Side) (Reading, error) {
	if reading, done, err := s.interpret(ctx, who, draft, asked); done {
		return reading, err
	}
	return s.Judge.Verify(ctx, Answer{draft.Text, asked})
}

// interpret is not done if the text is left to the local tier.
func (s *Service) interpret(ctx context.Context, who access.Actor, draft Draft, asked Side) (reading Reading, done bool, err error) {
	if s.Interpreter == nil {
		return reading, false, nil
	}
	c, err := s.caseOf(ctx, who, draft, asked)
	if err != nil {
		return reading, true, err
	}
	if reading, err = s.Interpreter.Interpret(ctx, who, c); err != nil {
		return reading, !model.Failed(err), err
	}
	// An option becomes words of this intent, which may be made open later.
	secret := slices.ContainsFunc(c.Author.Intents, func(held Intent) bool { return held.Incognito })
	if secret {
		reading.Query = nil
	}
	for _, found := range reading.Found {
		if found.Within = draft.NetworkID; secret {
			found.Query = nil
		}
	}
	return reading, true, nil
}

// caseOf shows a model no limit, no incognito intent beside an open text, and nothing from outside a text's one network.
func (s *Service) caseOf(ctx context.Context, who access.Actor, draft Draft, asked Side) (c Case, err error) {
	c.Answer = Answer{draft.Text, asked}
	if c.Author, err = s.author(ctx, who.Person, draft.NetworkID); err != nil || draft.rewording {
		return c, err
	}
	if who.Network = draft.NetworkID; who.Network == "" {
		if c.Networks, err = network.MembershipsOf(ctx, s.DB.Read(), who.Person); err != nil {
			return c, err
		}
		c.Networks = slices.DeleteFunc(c.Networks, func(m network.Membership) bool { return !m.AutoAssign || !prompted(m) })
	}
	views, err := own(ctx, s.DB.Read(), who)
	for _, v := range views {
		if v.Live() && v.Side != Limit && (draft.Incognito || !v.Incognito) {
			c.Author.Intents = append(c.Author.Intents, Intent{ID: v.ID, Statement: v.statement(), Incognito: v.Incognito})
		}
	}
	return c, err
}
