package profile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
)

// Words are what a person says of themselves.
type Words struct {
	Name     string `json:"name,omitempty" maxLength:"200"`
	Location string `json:"location,omitempty" maxLength:"200"`
	Text     string `json:"bioOrDescription,omitempty" maxLength:"8000" doc:"Who they are and what they do, in their own words"`
}

// Material is what a draft is made from.
type Material struct {
	Words
	LinkedIn string   `json:"linkedinUrl,omitempty" maxLength:"500" doc:"Kept as a link, like the others"`
	GitHub   string   `json:"githubUrl,omitempty" maxLength:"500"`
	Twitter  string   `json:"twitterUrl,omitempty" maxLength:"500"`
	Websites []string `json:"websites,omitempty" maxItems:"10" maxLength:"500"`
}

func (m Material) socials() []account.Social {
	socials := []account.Social{{Label: "linkedin", Value: m.LinkedIn}, {Label: "github", Value: m.GitHub}, {Label: "twitter", Value: m.Twitter}}
	for _, site := range m.Websites {
		socials = append(socials, account.Social{Label: "website", Value: site})
	}
	return slices.DeleteFunc(socials, func(s account.Social) bool { return s.Value == "" })
}

// Draft is a profile that waits for its person's yes.
type Draft struct {
	Identity struct {
		Name     string `json:"name,omitempty" maxLength:"200"`
		Bio      string `json:"bio,omitempty" maxLength:"10000"`
		Location string `json:"location,omitempty" maxLength:"200"`
	} `json:"identity,omitempty"`
	Narrative struct {
		Context string `json:"context,omitempty" maxLength:"10000"`
	} `json:"narrative,omitempty"`
	Attributes struct {
		Interests []string `json:"interests,omitzero" required:"false" maxItems:"400"`
		Skills    []string `json:"skills,omitzero" required:"false" maxItems:"400"`
	} `json:"attributes,omitempty"`
	Socials []account.Social `json:"socials,omitempty" maxItems:"20"`
	Denials []string         `json:"denials,omitempty" maxItems:"400" doc:"What is no longer true. Each retracts the premises that it covers."`
}

// Summary is a profile, with what its premises say.
type Summary struct {
	Name     string `json:"name"`
	Bio      string `json:"bio"`
	Location string `json:"location"`
	Attributes
	// Context is their active premises, as a paragraph.
	Context string `json:"context"`
}

func (r *record) summary() Summary {
	facts := r.holding()
	return Summary{r.Name, r.Bio, r.Location, AttributesOf(facts), describe(facts)}
}

// Attributes are the premises that came from lists.
type Attributes struct {
	Skills    []string `json:"skills"`
	Interests []string `json:"interests"`
}

// AttributesOf finds the skills and interests among the texts of premises.
func AttributesOf(premises []string) Attributes {
	found := Attributes{[]string{}, []string{}}
	for _, text := range premises {
		if skill, is := strings.CutPrefix(text, skilledIn); is {
			found.Skills = append(found.Skills, skill)
		} else if interest, is := strings.CutPrefix(text, interestedIn); is {
			found.Interests = append(found.Interests, interest)
		}
	}
	return found
}

func (s Summary) exists() bool { return s.Bio != "" || s.Context != "" }

// Saved is what came of saving a draft.
type Saved struct {
	Profile   Summary  `json:"profile"`
	Added     []string `json:"premisesAdded"`
	Retracted []string `json:"premisesRetracted"`
	// Wishes are left out, since they are intents.
	Wishes []string `json:"wishesSkipped"`

	// already means that its draft had been settled.
	already bool
}

// Confirm saves a draft that a client holds, and may have changed. What it leaves out stays as it is.
func (s *Service) Confirm(ctx context.Context, who access.Actor, d Draft) (Saved, error) {
	const longestItem = 2000
	if slices.ContainsFunc(slices.Concat(d.Attributes.Skills, d.Attributes.Interests, d.Denials), func(item string) bool { return len(item) > longestItem }) {
		return Saved{}, fault.New(fault.Invalid, "A skill, an interest or a denial is at most %d bytes long.", longestItem)
	}
	r, err := s.decompose(ctx, d.Identity.Bio+"\n"+strings.TrimPrefix(d.Narrative.Context, d.Identity.Bio))
	if err != nil {
		return Saved{}, err
	}
	r.Name, r.Bio, r.Location = d.Identity.Name, d.Identity.Bio, d.Identity.Location
	r.Skills, r.Interests, r.denials = append(r.Skills, d.Attributes.Skills...), append(r.Interests, d.Attributes.Interests...), append(r.denials, d.Denials...)
	if r = r.tidied(); len(r.notes) > 0 {
		return Saved{}, errTooMuch
	}
	return s.save(ctx, who, r, d.Socials)
}

// compared returns the texts whose likeness to the premises matters.
func (r Reading) compared() []string {
	texts := textsOf(r.items())
	for _, denial := range r.denials {
		texts = append(texts, affirm(denial))
	}
	return texts
}

func (r Reading) denies(p Premise, like likeness) bool {
	return slices.Contains(r.retracts, p.ID) || r.deniesText(p.Text, like)
}

func (r Reading) deniesText(text string, like likeness) bool {
	return slices.ContainsFunc(r.denials, func(denial string) bool { return covers(denial, text) || like.same(affirm(denial), text) })
}

// save retracts what a reading denies, and then adds what it says.
func (s *Service) save(ctx context.Context, who access.Actor, r Reading, socials []account.Social, also ...func(*store.Tx) error) (Saved, error) {
	like, err := s.compare(ctx, who, r.compared()...)
	if err != nil {
		return Saved{}, err
	}
	var saved Saved
	after, err := s.change(ctx, who, func(own *record) error {
		saved = Saved{Added: []string{}, Retracted: own.deny(r, like), Wishes: append([]string{}, r.Wishes...)}
		own.Name, own.Location = cmp.Or(oneLine(r.Name), own.Name), cmp.Or(oneLine(r.Location), own.Location)
		own.Bio = cmp.Or(strings.TrimSpace(WithoutContacts(r.Bio)), own.Bio)
		for _, item := range r.items() {
			p := Premise{Text: strings.TrimSuffix(item.Text, "."), Tier: Assertive, Status: Active, Source: "profile", Private: item.Private, Analysis: item.Analysis}
			if item.Days > 0 {
				p.Tier, p.ValidUntil = Contextual, own.now.AddDate(0, 0, item.Days)
			}
			if _, added := own.add(p, like); added {
				saved.Added = append(saved.Added, p.Text)
			}
			if p.Private {
				own.unsay(p.Text)
			}
		}
		return own.link(socials)
	}, also...)
	saved.Profile = after.summary()
	return saved, err
}

// deny retracts and returns the premises that a reading denies, and corrects the profile.
func (r *record) deny(read Reading, like likeness) []string {
	retracted, denials := []string{}, slices.Clone(read.denials)
	for i, p := range r.premises {
		if p.live() && !r.hides(p) && read.denies(p, like) {
			r.premises[i].Status, retracted, denials = Retracted, append(retracted, p.Text), append(denials, p.Text)
		}
	}
	read.denials = denials
	r.Bio = without(r.Bio, func(clause string) bool { return read.deniesText(clause, like) })
	if slices.ContainsFunc(denials, func(denial string) bool {
		return covers(denial, "live based "+r.Location) && !covers(denial, "live based")
	}) {
		r.Location = ""
	}
	return retracted
}

// link puts socials in place of those with the same labels. An empty one only removes.
func (r *record) link(socials []account.Social) error {
	r.Socials = slices.DeleteFunc(r.Socials, func(held account.Social) bool {
		return slices.ContainsFunc(socials, func(s account.Social) bool { return strings.EqualFold(s.Label, held.Label) })
	})
	for _, social := range socials {
		if social.Label == "" || len(social.Label) > 50 || len(social.Value) > 500 || store.CheckText("", social.Label+social.Value) != nil {
			return fault.New(fault.Invalid, "A social has a label of 1 to 50 characters, and a value of at most 500.")
		}
		if social.Value != "" {
			r.Socials = append(r.Socials, social)
		}
	}
	return nil
}

// Learn adds what a person has answered: facts as they stand, and what a text says.
func (s *Service) Learn(ctx context.Context, who access.Actor, facts []string, text string) error {
	r, err := s.decompose(ctx, text)
	if err != nil {
		return err
	}
	added := Reading{Facts: r.Facts, Skills: r.Skills, Interests: r.Interests}
	for _, fact := range facts {
		added.Facts = append(added.Facts, Drafted{Item: Item{Text: fact}})
	}
	_, err = s.save(ctx, who, added.tidied(), nil)
	return err
}
