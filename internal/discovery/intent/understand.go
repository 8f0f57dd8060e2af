package intent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/discovery/terms"
	"parley/internal/people/profile"
)

// Breadth is how many people would fit an intent.
type Breadth string

const (
	Narrow   Breadth = "narrow"
	Moderate Breadth = "moderate"
	Broad    Breadth = "broad"
)

// Gap is something that an intent would be better for saying.
type Gap string

const (
	NoRole   Gap = "role"
	NoDomain Gap = "domain"
	NoPlace  Gap = "place"
	NoTime   Gap = "time"
	// Only a model finds these.
	NoOutcome Gap = "outcome"
	NoNeed    Gap = "need"
)

// The scores below which a measure is flagged. A flag never blocks.
const (
	LeastClarity   = 50
	LeastSincerity = 70
	// NeutralAuthority is given when nothing speaks for or against.
	NeutralAuthority = 70
)

// Measures are a judge's scores for a statement, each from 0 to 100.
type Measures struct {
	Clarity   int     `json:"clarity" doc:"Whether it can be acted on"`
	Sincerity int     `json:"sincerity" doc:"How firm its wording is"`
	Authority int     `json:"authority" doc:"Whether the profile bears it out. 70 is neutral."`
	Breadth   Breadth `json:"breadth" enum:"narrow,moderate,broad"`
	Missing   []Gap   `json:"missing"`
}

// Assessment is what a judge makes of one statement.
type Assessment struct {
	Measures
	Terms terms.Terms
	// ForHire means an offer that is worded as a search for work or for clients.
	ForHire bool
}

// The tiers that read a statement.
const (
	ByModel = "model"
	ByLocal = "local"
)

// Understanding is how a statement was read, for its own person only. Its terms are
// not stored, so they always agree with the grammar that matching uses.
type Understanding struct {
	Place    string `json:"place,omitempty" doc:"The places that it requires"`
	Presence string `json:"presence,omitempty" enum:"in person,remote,in person or remote"`
	Money    string `json:"money,omitempty" doc:"The words that were read as a price or a budget"`
	Time     string `json:"time,omitempty" doc:"The words that were read as a time"`
	Measures
	Tier    string   `json:"tier" enum:"local,model" doc:"Which of them read it"`
	Entropy *float64 `json:"entropy,omitempty" doc:"From a model: 0 is fully constrained, and 1 not at all"`
	Anchor  string   `json:"anchor,omitempty" doc:"From a model: the one named thing that it is about"`
	Flags   []string `json:"flags" doc:"Any of unclear, tentative, unbacked and broad. None blocks."`
	Note    string   `json:"note,omitempty" doc:"What is vague or missing, in plain words"`
}

var gapWords = map[Gap]string{
	NoRole: "what kind of person would help", NoDomain: "in what field", NoPlace: "where", NoTime: "when",
	NoOutcome: "what should come of it", NoNeed: "what you need from them",
}

func understandingOf(a Assessment, found *Finding) *Understanding {
	u := &Understanding{Tier: ByLocal, Money: a.Terms.Money.Quote, Time: a.Terms.Time.Quote, Flags: []string{}}
	if found != nil {
		a.Measures, u.Tier, u.Entropy, u.Anchor = found.Measures, ByModel, &found.Entropy, found.Anchor
	}
	u.Measures = a.Measures
	var places, presence, gaps, notes []string
	for _, p := range a.Terms.Places {
		if !slices.Contains(places, p.Name) { // an ambiguous name has several readings
			places = append(places, p.Name)
		}
	}
	if a.Terms.InPerson {
		presence = append(presence, "in person")
	}
	if a.Terms.Remote {
		presence = append(presence, "remote")
	}
	for _, gap := range a.Missing {
		gaps = append(gaps, gapWords[gap])
	}
	flag := func(raised bool, name, note string) {
		if raised {
			u.Flags = append(u.Flags, name)
			notes = append(notes, note)
		}
	}
	if a.ForHire {
		notes = append(notes, "Looking for work or clients counts as an offer: you meet those who need what you do.")
	}
	flag(a.Clarity < LeastClarity, "unclear", "It names little to match on.")
	flag(a.Breadth == Broad, "broad", "Many people would fit.")
	flag(a.Sincerity < LeastSincerity, "tentative", "It sounds tentative, and will be matched as if you are sure.")
	flag(a.Authority < NeutralAuthority, "unbacked", "Your profile does not seem to mention this.")
	if len(gaps) > 0 {
		notes = append(notes, fmt.Sprintf("It would help to say %s.", list(gaps, "and")))
	}
	u.Place, u.Presence, u.Note = list(places, "or"), list(presence, "or"), strings.Join(notes, " ")
	return u
}

// list writes "a, b and c".
func list(items []string, joiner string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + joiner + " " + items[last]
	}
	return strings.Join(items, "")
}

// Act is a statement in the terms of Index Network's clients.
type Act struct {
	Confidence float64 `json:"confidence" doc:"The mean of clarity, sincerity and authority, from 0 to 1"`
	SpeechAct  string  `json:"speechActType"`
}

func (m Measures) confidence() float64 { return float64((m.Clarity+m.Sincerity+m.Authority)/3) / 100 }

func (m Measures) act(side Side) Act {
	if side == Offers {
		return Act{m.confidence(), "COMMISSIVE"}
	}
	return Act{m.confidence(), "DIRECTIVE"}
}

// understand assesses a person's statements against their profile. A model's measures, where found has them, stand.
func (s *Service) understand(ctx context.Context, userID string, statements []Statement, found []*Finding) ([]*Understanding, error) {
	if len(statements) == 0 {
		return nil, nil
	}
	author, authorErr := s.author(ctx, userID, "")
	premises, premisesErr := profile.Assertions(ctx, s.DB.Read(), []string{userID})
	if err := errors.Join(authorErr, premisesErr); err != nil {
		return nil, err
	}
	author.Premises = premises[userID] // only numbers come of these, so those that are kept back count too
	assessments, err := s.Judge.Assess(ctx, author, statements)
	understood := make([]*Understanding, len(assessments))
	for i, assessment := range assessments {
		understood[i] = understandingOf(assessment, found[i])
	}
	return understood, err
}

// Explain fills in the Reading of those of the views that are who's own.
func (s *Service) Explain(ctx context.Context, who access.Actor, views []View) error {
	var (
		mine       []*View
		statements []Statement
		found      []*Finding
	)
	for i, v := range views {
		if v.UserID == who.Person {
			mine, statements, found = append(mine, &views[i]), append(statements, v.statement()), append(found, v.found)
		}
	}
	understood, err := s.understand(ctx, who.Person, statements, found)
	for i, u := range understood {
		mine[i].Reading, mine[i].Source = u, mine[i].source
	}
	return err
}

func (s *Service) explained(ctx context.Context, who access.Actor, v View) (View, error) {
	views := []View{v}
	err := s.Explain(ctx, who, views)
	return views[0], err
}

// Authority says, from 0 to 100, how far its person's profile bears an intent out. It calls no model, and checks no permission.
func (s *Service) Authority(ctx context.Context, intentID string) (int, error) {
	row, err := query.New(s.DB.Read()).GetIntent(ctx, intentID)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, fault.New(fault.NotFound, "There is no such intent.")
	} else if err != nil {
		return 0, fmt.Errorf("read intent: %w", err)
	}
	if found := findingOf(row.Finding); found != nil {
		return found.Authority, nil
	}
	v, err := s.explained(ctx, access.AgentOf(row.UserID), viewOf(row))
	if err != nil {
		return 0, err
	}
	return v.Reading.Authority, nil
}
