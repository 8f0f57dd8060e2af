package profile

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/people/profile/cv"
)

// Profiler is a model's part in profiles. A step that sees premises which may be private returns only numbers.
type Profiler interface {
	// Draft finds what a text says about its person.
	Draft(ctx context.Context, who access.Actor, text string) (Reading, error)
	// Contradicted returns the indices of the premises that a text denies or contradicts.
	Contradicted(ctx context.Context, who access.Actor, text string, premises []string) ([]int, error)
	// Fit scores, from 0 to 1, how far each premise is what a member's prompt says that they share.
	Fit(ctx context.Context, who access.Actor, prompt string, premises []string) ([]float64, error)
	// Describe writes premises as a paragraph in the third person.
	Describe(ctx context.Context, who access.Actor, premises []string) (string, error)
}

// Analysis is a model's measure of a premise, for its person alone.
type Analysis struct {
	Act        string  `json:"speechActType" enum:"declarative,assertive" doc:"declarative is identity, role or status; assertive is skill or experience"`
	Authority  int     `json:"authority"`
	Sincerity  int     `json:"sincerity"`
	Clarity    int     `json:"clarity"`
	Entropy    float64 `json:"entropy"`
	Confidence float64 `json:"confidence"`
}

// Item is a premise in a draft.
type Item struct {
	Text    string `json:"text" minLength:"1" maxLength:"2000"`
	Days    int    `json:"days,omitempty" minimum:"0" maximum:"3650" doc:"How long it holds, if it does not last"`
	Private bool   `json:"private,omitempty" doc:"Share it in no network"`
}

// Drafted is an item as it was read.
type Drafted struct {
	Item
	// Known means that the profile says it already.
	Known    bool     `json:"known,omitempty"`
	Analysis Analysis `json:"analysis,omitzero"`
}

// Reading is what some texts say about their writer.
type Reading struct {
	Name, Bio, Location       string
	Facts                     []Drafted
	Skills, Interests, Wishes []string

	denials, notes []string
	// retracts are the ids of premises that a model found contradicted.
	retracts []string
	by       string
}

// How a skill and an interest are stated as premises.
const skilledIn, interestedIn = "I am skilled in ", "I am interested in "

func (r Reading) items() []Drafted {
	items := append([]Drafted{}, r.Facts...)
	for _, skill := range r.Skills {
		items = append(items, Drafted{Item: Item{Text: skilledIn + skill}})
	}
	for _, interest := range r.Interests {
		items = append(items, Drafted{Item: Item{Text: interestedIn + interest}})
	}
	return items
}

func textsOf(items []Drafted) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text
	}
	return texts
}

// sources are a person's own words, and documents of theirs as Markdown.
type sources struct {
	Words     string
	Documents []string
}

// How long a draft waits for the model: while its caller waits, whose client may give up at 30 s, and in a job.
const briefly, patiently = 20 * time.Second, 4 * time.Minute

// wording says whose words a reading may have. What is saved with no draft has only its person's.
type wording bool

const ownWords, anyWords wording = false, true

// understand reads sources with the model if there is one and it answers in time, and otherwise without.
func (s *Service) understand(ctx context.Context, who access.Actor, from sources, in wording, patience time.Duration) (Reading, error) {
	local, text, err := s.readLocally(ctx, from)
	if err != nil || s.Profiler == nil || len(words(text)) == 0 {
		return local.tidied(), err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r := local
	text, notes := ForModel(text)
	if in == anyWords {
		r, err = s.Profiler.Draft(waiting, who, text)
		r.by, r.notes = ByModel, notes
	}
	if err == nil {
		r.retracts, err = s.contradicted(waiting, who, text)
	}
	if err != nil && ctx.Err() == nil && (model.Failed(err) || waiting.Err() != nil) {
		local.notes = append(local.notes, ReadWithoutModel)
		return local.tidied(), nil
	}
	if r.Location == "" { // an address is kept from the model
		r.Location = local.Location
	}
	return r.tidied(), err
}

// ReadWithoutModel is the note on what fell to the local tier.
const ReadWithoutModel = "The model gave no usable answer, so this was read without it."

// ForModel returns as much of a text as a model is shown, and a note if that is not all.
func ForModel(text string) (shown string, notes []string) {
	const longest = 24_000 // characters
	if shown = outline.Clip(text, longest); shown != text {
		notes = append(notes, fmt.Sprintf("Only the first %d characters were read.", longest))
	}
	return shown, notes
}

// contradicted returns the ids of the premises that the model finds a text to make untrue.
func (s *Service) contradicted(ctx context.Context, who access.Actor, text string) (ids []string, err error) {
	held, err := s.Premises(ctx, who, false)
	if err != nil || len(held) == 0 {
		return nil, err
	}
	texts := make([]string, len(held))
	for i, p := range held {
		texts[i] = p.Text
	}
	denied, err := s.Profiler.Contradicted(ctx, who, text, texts)
	for _, i := range denied {
		ids = append(ids, held[i].ID)
	}
	return ids, err
}

// readLocally also returns the sources' text, less contact details, for a model.
func (s *Service) readLocally(ctx context.Context, from sources) (r Reading, text string, err error) {
	if r, err = s.decompose(ctx, from.Words); err != nil {
		return r, "", err
	}
	r.Bio = opening(textsOf(r.Facts))
	lines := strings.Split(from.Words, "\n")
	for _, document := range from.Documents {
		read := cv.Read(document, s.IsPlace)
		if err := s.addDocument(ctx, &r, read); err != nil {
			return r, "", err
		}
		lines = append(lines, read.Text...)
	}
	for i, line := range lines {
		lines[i] = WithoutContacts(line)
	}
	return r, strings.TrimSpace(strings.Join(lines, "\n")), nil
}

// naming finds a sentence about someone in the third person.
var naming = regexp.MustCompile(`^(He|She|They|His|Her|Their) `)

func (s *Service) addDocument(ctx context.Context, r *Reading, read cv.CV) error {
	prose := slices.Concat(read.Summary, read.Prose)
	given, _, _ := strings.Cut(read.Name, " ")
	for _, line := range read.Rest {
		// In a CV, a loose sentence is its person's. On any other page it must say so.
		if len(read.Facts) > 1 || naming.MatchString(line) || given != "" && strings.HasPrefix(line, given+" ") {
			prose = append(prose, line)
		}
	}
	all := clauses(strings.Join(prose, "\n"))
	if len(all) > mostDrafted/2 {
		all, r.notes = all[:mostDrafted/2], append(r.notes, fmt.Sprintf("Only the first %d sentences of running text were read.", mostDrafted/2))
	}
	said, err := s.decompose(ctx, strings.Join(all, "\n"))
	if r.Bio == "" && len(said.Facts) > 0 {
		r.Bio = opening(textsOf(said.Facts))
	} else if r.Bio == "" && read.Headline != "" {
		r.Bio = read.Headline + "."
	}
	for _, fact := range read.Facts {
		said.Facts = append(said.Facts, Drafted{Item: Item{Text: fact}})
	}
	if r.Name == "" && len(read.Facts) > 0 { // or it is just a page's title
		r.Name = read.Name
	}
	if r.Location == "" {
		r.Location = read.Location
	}
	if read.Shortened {
		r.notes = append(r.notes, "Of a job with many duties, only the first few were taken.")
	}
	r.Facts, r.Wishes, r.denials = append(r.Facts, said.Facts...), append(r.Wishes, said.Wishes...), append(r.denials, said.denials...)
	r.Skills, r.Interests = slices.Concat(r.Skills, said.Skills, read.Skills), slices.Concat(r.Interests, said.Interests, read.Interests)
	return err
}

// opening returns as many of the first sentences as make a short bio.
func opening(sentences []string) string {
	const short = 300 // bytes
	n := min(1, len(sentences))
	for n < len(sentences) && len(paragraph(sentences[:n+1])) <= short {
		n++
	}
	return paragraph(sentences[:n])
}

// mostDrafted is the most items in a draft.
const mostDrafted = mostLive

// tidied takes out contact details and repeats, whichever tier did the reading.
func (r Reading) tidied() Reading {
	const longestName, longestItem = 199, 499
	seen, cut := map[string]bool{}, false
	clean := func(lead, text string) (string, bool) {
		text = outline.Clip(strings.TrimSuffix(oneLine(WithoutContacts(text)), "."), longestItem)
		key := strings.Join(words(lead+text), " ")
		fresh := len(words(text)) > 0 && !seen[key]
		if fresh && len(seen) == mostDrafted {
			fresh, cut = false, true
		} else if fresh {
			seen[key] = true
		}
		return text, fresh
	}
	list := func(lead string, items []string) []string {
		kept := []string{}
		for _, item := range items {
			if item, fresh := clean(lead, item); fresh {
				kept = append(kept, item)
			}
		}
		return kept
	}
	var facts []Drafted
	for _, fact := range r.Facts {
		if text, fresh := clean("", fact.Text); fresh {
			fact.Text = text
			facts = append(facts, fact)
		}
	}
	r.Facts, r.Skills, r.Interests = facts, list(skilledIn, r.Skills), list(interestedIn, r.Interests)
	r.Name, r.Bio = outline.Clip(oneLine(r.Name), longestName), WithoutContacts(r.Bio)
	r.Location = outline.Clip(strings.TrimSuffix(oneLine(WithoutContacts(r.Location)), "."), longestName)
	if cut {
		r.notes = append(r.notes, fmt.Sprintf("A draft holds %d items, so the rest were left out.", mostDrafted))
	}
	return r
}
