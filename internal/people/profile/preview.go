package profile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/profile/internal/query"
)

// Preview is a draft, and what approving it would save.
type Preview struct {
	Draft    Draft     `json:"draft"`
	Profile  Summary   `json:"profile"`
	Premises []string  `json:"premises"`
	Items    []Drafted `json:"items" doc:"The same premises, for approve_profile_draft"`
	Retracts []Denied  `json:"retracts" doc:"Premises on the profile that the text denies or contradicts"`
	Wishes   []string  `json:"wishesSkipped"`
	Notes    []string  `json:"notes" doc:"What could not be read, or was left out"`
	By       string    `json:"draftedBy" enum:"local,model"`
}

// Denied is a premise that a draft would retract.
type Denied struct {
	ID   string `json:"premiseId"`
	Text string `json:"text"`
}

func (s *Service) preview(ctx context.Context, who access.Actor, asked request, in wording, patience time.Duration) (*Preview, error) {
	began := time.Now()
	if err := s.fetch(ctx, who, &asked); err != nil {
		return nil, err
	}
	r, err := s.understand(ctx, who, sources{asked.Text, asked.Documents}, in, patience-time.Since(began))
	if err != nil {
		return nil, err
	}
	p := &Preview{
		Draft: Draft{Socials: asked.socials(), Denials: r.denials}, Items: r.items(), Retracts: []Denied{},
		Wishes: append([]string{}, r.Wishes...), Notes: append(append([]string{}, asked.Notes...), r.notes...), By: r.by,
	}
	if p.Premises = textsOf(p.Items); len(p.Items)+len(r.denials)+len(r.retracts) == 0 && len(asked.Documents) > 0 {
		return nil, fault.New(fault.Invalid, "Nothing there reads as a fact about you. Give a CV with headings such as Experience and Skills, or a text in the first person.")
	}
	like, err := s.compare(ctx, who, r.compared()...)
	if err != nil {
		return nil, err
	}
	held, err := s.Premises(ctx, who, false)
	for _, premise := range held {
		if r.denies(premise, like) {
			p.Retracts = append(p.Retracts, Denied{premise.ID, premise.Text})
			continue
		}
		for i, item := range p.Items {
			if !like.same(premise.Text, item.Text) {
				continue
			}
			if p.Items[i].Known = true; premise.Private {
				r.Bio = silentOn(r.Bio, item.Text)
			}
		}
	}
	d := &p.Draft
	d.Identity.Name, d.Identity.Location, d.Identity.Bio = cmp.Or(oneLine(asked.Name), r.Name), cmp.Or(oneLine(asked.Location), r.Location), r.Bio
	d.Narrative.Context, d.Attributes.Skills, d.Attributes.Interests = paragraph(textsOf(r.Facts)), r.Skills, r.Interests
	p.Profile = Summary{d.Identity.Name, d.Identity.Bio, d.Identity.Location, Attributes{r.Skills, r.Interests}, describe(p.Premises)}
	return p, err
}

// silentOn returns a drafted bio less the clauses that say a fact, or a part of it.
func silentOn(bio, fact string) string {
	return without(bio, func(clause string) bool { return says(clause, fact) || covers(clause, fact) })
}

// Approval is what a person keeps of a draft. What it leaves out is not saved.
type Approval struct {
	RunID    string   `json:"profileRunId" maxLength:"100"`
	Name     string   `json:"name,omitempty" maxLength:"200"`
	Bio      string   `json:"bio,omitempty" maxLength:"10000"`
	Location string   `json:"location,omitempty" maxLength:"200"`
	Items    []Item   `json:"items,omitempty" maxItems:"200" doc:"The draft's items that the person keeps, as they want them worded"`
	Retract  []string `json:"retract,omitempty" maxItems:"200" doc:"The premiseId of each of the draft's retracts that they agree to"`
}

// settle has save work on a run's draft, unless its person has been through that already.
func (s *Service) settle(ctx context.Context, who access.Actor, runID string, save func(*Preview) (Saved, error)) (Saved, error) {
	switch run, err := s.Run(ctx, who, runID); {
	case err != nil:
		return Saved{}, err
	case run.Unfinished():
		return Saved{}, fault.New(fault.Conflict, "That draft is not ready. get_enrichment_run says when it is.")
	case run.Result != nil:
		return save(run.Result)
	case !run.Approved || run.Status == Cancelled:
		return Saved{}, fault.New(fault.Conflict, "That run has no draft: its status is %s. Preview again.", run.Status)
	}
	own, err := s.read(ctx, s.DB.Read(), who)
	return Saved{own.summary(), []string{}, []string{}, []string{}, true}, err
}

// Approve saves the parts of a draft that its person keeps, and erases the rest. Repeating it changes nothing.
func (s *Service) Approve(ctx context.Context, who access.Actor, in Approval) (Saved, error) {
	return s.settle(ctx, who, in.RunID, func(p *Preview) (Saved, error) {
		r, err := p.kept(in)
		if err != nil {
			return Saved{}, err
		}
		erase := func(tx *store.Tx) error { return query.New(tx).EraseDraft(ctx, in.RunID) }
		return s.save(ctx, who, r, nil, s.approving(ctx, who, in.RunID), erase)
	})
}

func (p *Preview) kept(in Approval) (Reading, error) {
	r := Reading{Name: in.Name, Bio: in.Bio, Location: in.Location, retracts: in.Retract}
	for _, id := range in.Retract {
		if !slices.ContainsFunc(p.Retracts, func(d Denied) bool { return d.ID == id }) {
			return r, fault.New(fault.Invalid, "The draft does not retract %.100q. retract_premise takes any premise back.", id)
		}
	}
	for _, item := range in.Items {
		kept := Drafted{Item: item}
		if at := slices.Index(p.Premises, item.Text); at >= 0 && at < len(p.Items) {
			kept.Analysis = p.Items[at].Analysis
		}
		if kept.Text = WithoutContacts(oneLine(item.Text)); len(words(kept.Text)) > 0 {
			r.Facts = append(r.Facts, kept)
		}
	}
	// Every network sees the bio. One that its person has rewritten is theirs to judge.
	asDrafted := slices.Equal(words(in.Bio), words(p.Profile.Bio))
	for _, item := range p.Items {
		shared := slices.ContainsFunc(in.Items, func(kept Item) bool { return kept.Text == item.Text && !kept.Private })
		if asDrafted && !shared && !item.Known {
			r.Bio = silentOn(r.Bio, item.Text)
		}
	}
	return r, nil
}

// approveWhole saves a run's draft as it is, but for the name and the location given.
func (s *Service) approveWhole(ctx context.Context, who access.Actor, runID string, given Words) (Saved, error) {
	return s.settle(ctx, who, runID, func(p *Preview) (Saved, error) {
		r := p.reading()
		r.Name, r.Location = cmp.Or(given.Name, r.Name), cmp.Or(given.Location, r.Location)
		return s.save(ctx, who, r, p.Draft.Socials, s.approving(ctx, who, runID))
	})
}

func (p *Preview) reading() Reading {
	r := Reading{Name: p.Profile.Name, Bio: p.Profile.Bio, Location: p.Profile.Location, Facts: p.Items, Wishes: p.Wishes, denials: p.Draft.Denials}
	for _, denied := range p.Retracts {
		r.retracts = append(r.retracts, denied.ID)
	}
	return r
}

// approving marks a run as approved in the transaction that saves it.
func (s *Service) approving(ctx context.Context, who access.Actor, runID string) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		changed, err := query.New(tx).ApproveRun(ctx, runID)
		if err == nil && changed > 0 {
			_, err = s.Bus.Emit(ctx, tx, who, DraftApproved, who.Person, nil)
		}
		return err
	}
}
