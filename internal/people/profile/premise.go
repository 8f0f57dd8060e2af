package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/linalg"
	"parley/internal/core/store"
	"parley/internal/people/profile/internal/query"
)

// Tier says whether a premise lasts.
type Tier string

const (
	Assertive  Tier = "assertive"
	Contextual Tier = "contextual"
)

// Status says whether a premise holds.
type Status string

const (
	Active Status = "active"
	// Scheduled is a premise whose time has yet to come.
	Scheduled Status = "scheduled"
	Retracted Status = "retracted"
	Expired   Status = "expired"
)

const (
	// sameMeaning is the cosine from which two premises say the same.
	sameMeaning = 0.93
	// contextualLife is how long a contextual premise lasts, unless it says.
	contextualLife = 30 * 24 * time.Hour
)

// Premise is one fact about a person.
type Premise struct {
	ID     string `json:"id"`
	Text   string `json:"assertion"`
	Tier   Tier   `json:"tier"`
	Status Status `json:"status"`
	// Source is "explicit" for one stated by itself, and "profile" for one from a draft or an answer.
	Source   string `json:"source"`
	Volatile bool   `json:"volatile"`
	// Private keeps it out of every network.
	Private    bool      `json:"private"`
	Analysis   Analysis  `json:"analysis,omitzero"`
	ValidFrom  time.Time `json:"validFrom,omitzero"`
	ValidUntil time.Time `json:"validUntil,omitzero"`
	CreatedAt  time.Time `json:"createdAt"`
}

func (p Premise) live() bool { return p.Status == Active || p.Status == Scheduled }

// statusAt returns what its dates make of a premise.
func (p Premise) statusAt(now time.Time) Status {
	switch {
	case !p.ValidUntil.IsZero() && !p.ValidUntil.After(now):
		return Expired
	case p.ValidFrom.After(now):
		return Scheduled
	}
	return Active
}

// Validity is when a premise holds.
type Validity struct {
	From     string `json:"validFrom,omitempty" maxLength:"40" doc:"A date such as 2027-03-01, or a time in ISO 8601"`
	Until    string `json:"validUntil,omitempty" maxLength:"40" doc:"Likewise. A contextual premise without one lasts 30 days."`
	Volatile *bool  `json:"volatile,omitempty" doc:"It is likely to change soon"`
}

func parseTime(text string, otherwise time.Time) (time.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1970 && t.Year() < 9000 {
			return store.Time(t.UnixMilli()), nil
		}
	}
	return otherwise, fault.New(fault.Invalid, "%q is no date. Write one like 2027-03-01.", text)
}

func (v Validity) apply(p *Premise, now time.Time) (err error) {
	set(&p.Volatile, v.Volatile)
	if p.ValidFrom, err = parseTime(v.From, p.ValidFrom); err != nil {
		return err
	}
	if p.ValidUntil, err = parseTime(v.Until, p.ValidUntil); err != nil {
		return err
	}
	start := slices.MaxFunc([]time.Time{now, p.ValidFrom}, time.Time.Compare)
	if p.Tier == Contextual && p.ValidUntil.IsZero() {
		p.ValidUntil = start.Add(contextualLife)
	}
	if !p.ValidUntil.IsZero() && !p.ValidUntil.After(start) {
		return fault.New(fault.Invalid, "validUntil must be in the future, and after validFrom.")
	}
	p.Status = p.statusAt(now)
	return nil
}

// likeness compares texts. It is made outside any transaction, since embedding takes time.
type likeness map[string][]float32

// compare embeds the texts, and the live premises of who's person.
func (s *Service) compare(ctx context.Context, who access.Actor, texts ...string) (likeness, error) {
	if s.Encoder == nil || len(texts) == 0 {
		return likeness{}, nil
	}
	own, err := s.read(ctx, s.DB.Read(), who)
	if err != nil {
		return nil, err
	}
	texts = slices.Clone(texts)
	for _, p := range own.live() {
		texts = append(texts, p.Text)
	}
	vectors, err := s.Encoder.Embed(ctx, texts)
	like := likeness{}
	for i, vector := range vectors {
		like[texts[i]] = vector
	}
	return like, err
}

func (l likeness) same(a, b string) bool {
	if slices.Equal(words(a), words(b)) {
		return true
	}
	// The encoder hardly tells one year from another.
	return l[a] != nil && l[b] != nil && linalg.Dot(l[a], l[b]) >= sameMeaning && slices.Equal(figures.FindAllString(a, -1), figures.FindAllString(b, -1))
}

var figures = regexp.MustCompile(`\d+`)

// add returns the premise that says what p does, and whether that is p itself.
func (r *record) add(p Premise, like likeness) (Premise, bool) {
	if at := slices.IndexFunc(r.premises, func(held Premise) bool { return held.live() && !r.hides(held) && like.same(held.Text, p.Text) }); at >= 0 {
		r.premises[at].Private = r.premises[at].Private || p.Private
		return r.premises[at], false
	}
	p.ID, p.CreatedAt = store.NewID(), r.now
	r.premises = append(r.premises, p)
	return p, true
}

func (r *record) find(id string) (*Premise, error) {
	if at := slices.IndexFunc(r.premises, func(p Premise) bool { return p.ID == id && !r.hides(p) }); at >= 0 {
		return &r.premises[at], nil
	}
	return nil, fault.New(fault.NotFound, "You have no such premise.")
}

// NewPremise is a premise to be stated.
type NewPremise struct {
	Text    string `json:"text" minLength:"1" maxLength:"2000" doc:"One fact, in the first person"`
	Tier    Tier   `json:"tier,omitempty" enum:"assertive,contextual" doc:"assertive lasts, and contextual runs out"`
	Private bool   `json:"private,omitempty" doc:"Share it in no network"`
	Validity
}

// CreatePremise states a fact, unless a premise says it already.
func (s *Service) CreatePremise(ctx context.Context, who access.Actor, in NewPremise) (p Premise, added bool, err error) {
	p = Premise{Text: oneLine(in.Text), Tier: in.Tier, Source: "explicit", Private: in.Private}
	if len(words(p.Text)) == 0 {
		return p, false, errNoText
	}
	if in.Until != "" || in.Volatile != nil && *in.Volatile {
		p.Tier = cmp.Or(p.Tier, Contextual)
	}
	p.Tier = cmp.Or(p.Tier, Assertive)
	like, err := s.compare(ctx, who, p.Text)
	if err != nil {
		return p, false, err
	}
	_, err = s.change(ctx, who, func(own *record) error {
		if err := in.apply(&p, own.now); err != nil {
			return err
		}
		if p, added = own.add(p, like); p.Private {
			own.unsay(p.Text)
		}
		return nil
	})
	return p, added, err
}

var errNoText = fault.New(fault.Invalid, "A premise needs words, such as \"I teach the cello\".")

// PremiseEdit is a change to a premise. What is left out stays as it is.
type PremiseEdit struct {
	ID      string `json:"premiseId" maxLength:"100"`
	Text    string `json:"text,omitempty" maxLength:"2000"`
	Private *bool  `json:"private,omitempty" doc:"true takes it out of every network, and its sentence out of the bio"`
	Validity
}

// UpdatePremise changes a premise. A later validUntil brings an expired one back.
func (s *Service) UpdatePremise(ctx context.Context, who access.Actor, in PremiseEdit) (updated Premise, err error) {
	_, err = s.change(ctx, who, func(own *record) error {
		p, err := own.find(in.ID)
		switch {
		case err != nil:
			return err
		case p.Status == Retracted:
			return fault.New(fault.Conflict, "That premise is retracted. Create a new one.")
		case in.Text != "" && len(words(in.Text)) == 0:
			return errNoText
		}
		if text := oneLine(in.Text); text != "" && text != p.Text {
			p.Text, p.Analysis = text, Analysis{}
		}
		if set(&p.Private, in.Private); p.Private {
			own.unsay(p.Text)
		}
		err = in.apply(p, own.now)
		updated = *p
		return err
	})
	return updated, err
}

// RetractPremise takes a premise back, and the sentence of the bio that it came from.
func (s *Service) RetractPremise(ctx context.Context, who access.Actor, id string) (retracted Premise, err error) {
	_, err = s.change(ctx, who, func(own *record) error {
		p, err := own.find(id)
		if err != nil {
			return err
		}
		p.Status = Retracted
		own.unsay(p.Text)
		retracted = *p
		return nil
	})
	return retracted, err
}

// unsay takes a premise's sentence out of the bio.
func (r *record) unsay(premise string) {
	r.Bio = without(r.Bio, func(sentence string) bool { return likeness{}.same(sentence, premise) })
}

// Premises returns those of who's person: the ones that hold or will, or all.
func (s *Service) Premises(ctx context.Context, who access.Actor, all bool) ([]Premise, error) {
	own, err := s.read(ctx, s.DB.Read(), who)
	if all {
		return slices.DeleteFunc(own.premises, own.hides), err
	}
	return own.live(), err
}

// Sweep starts and ends the premises whose time has come.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListDue(ctx, s.DB.Now())
	if err != nil {
		return fmt.Errorf("read premises: %w", err)
	}
	for _, userID := range due {
		who := access.System
		who.Person = userID
		_, failed := s.change(ctx, who, func(own *record) error {
			for i, p := range own.premises {
				if p.live() {
					own.premises[i].Status = p.statusAt(own.now)
				}
			}
			return nil
		})
		err = errors.Join(err, failed)
	}
	return err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
