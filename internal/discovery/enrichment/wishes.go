package enrichment

import (
	"context"
	"regexp"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/discovery/intent"
	"parley/internal/people/profile"
	"parley/internal/people/profile/cv"
)

// MostWishes are taken from one document.
const MostWishes = 10

// Proposed is what came of reading a document for intents.
type Proposed struct {
	intent.Creation
	By    string   `json:"foundBy" enum:"local,model"`
	Notes []string `json:"notes" doc:"What could not be read, or was left out"`
}

// ProposeFromFile proposes what a file seeks and offers. The file is not kept.
func (s *Service) ProposeFromFile(ctx context.Context, who access.Actor, file profile.File) (Proposed, error) {
	deadline := time.Now().Add(patience)
	read, err := s.File(ctx, who, file)
	if err != nil {
		return Proposed{}, err
	}
	return s.propose(ctx, who, read, intent.Source{Type: intent.FromFile, Title: file.Name}, deadline)
}

// ProposeFromLink proposes what a page seeks and offers.
func (s *Service) ProposeFromLink(ctx context.Context, who access.Actor, link Link) (Proposed, error) {
	deadline := time.Now().Add(patience)
	read, err := s.Link(ctx, who, link.URL)
	if err != nil {
		return Proposed{}, err
	}
	return s.propose(ctx, who, read, intent.Source{Type: intent.FromLink, Title: strings.TrimSpace(link.URL)}, deadline)
}

// patience is how long a caller waits for the model. Some clients give up at 30 s.
const patience = 20 * time.Second

func (s *Service) propose(ctx context.Context, who access.Actor, read outline.Imported, source intent.Source, deadline time.Time) (Proposed, error) {
	lines := cv.Lines(read.Markdown)
	made, wishes := Proposed{By: profile.ByLocal, Notes: append([]string{}, read.Warnings...)}, stated(lines)
	if s.Model != nil {
		var text []string
		for _, line := range lines {
			text = append(text, profile.WithoutContacts(line.Text))
		}
		shown, notes := profile.ForModel(strings.Join(text, "\n"))
		waiting, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		switch found, err := s.Model.Wishes(waiting, who, shown); {
		case err == nil:
			made.By, made.Notes, wishes = profile.ByModel, append(made.Notes, notes...), found
		case ctx.Err() == nil && (model.Failed(err) || waiting.Err() != nil):
			made.Notes = append(made.Notes, profile.ReadWithoutModel)
		default:
			return Proposed{}, err
		}
	}
	if len(wishes) > MostWishes {
		wishes, made.Notes = wishes[:MostWishes], append(made.Notes, "It states many wishes, and only the first ten were taken.")
	}
	for i, wish := range wishes {
		wishes[i] = profile.WithoutContacts(wish)
	}
	var err error
	made.Creation, err = s.Intents.ProposeFrom(ctx, who, wishes, source)
	return made, err
}

// Most of a document is no wish, so only a sentence that says it is one counts.
const (
	subject  = `(?:I|we)(?:'m|'re| am| are)? (?:(?:also|now|still|\w+ly) )*`
	seeking  = `(?:need|want|seek|seeking|looking (?:for|to)|searching for|hiring|recruiting|would (?:like|love)|hoping to)`
	offering = `(?:offer|offering|can (?:help|offer|teach|lend|advise|mentor|provide)|(?:happy|glad) to|available (?:for|to)|open to)`
)

var (
	wish = regexp.MustCompile(`(?i)\b` + subject + `(?:` + seeking + `|` + offering + `)\b|\b(?:I|we)'d (?:like|love)\b|` +
		`^(?:(?:also|now|\w+ly) )*(?:seeking|looking (?:for|to)|offering|happy to|available for|open to|(?:wanted|needed|hiring):)`)
	// A heading such as "What we need" makes a wish of each line below it.
	seekingList  = regexp.MustCompile(`(?i)^(?:(?:what|who) )?(?:` + subject + `)?(?:` + seeking + `|needs|needed|(?:help )?wanted|open (?:roles|positions)|vacancies)[:!]?$`)
	offeringList = regexp.MustCompile(`(?i)^(?:(?:what|how) )?(?:` + subject + `)?(?:` + offering + `(?: with)?|offers|(?:my |our )?services)[:!]?$`)
)

// stated returns the wishes that a document's lines spell out.
func stated(lines []cv.Line) (wishes []string) {
	const mostWords = 25 // of a line that is listed, and not a paragraph
	lead, listing := "", false
	for _, line := range lines {
		switch {
		case seekingList.MatchString(line.Text):
			lead, listing = "Looking for: ", false
			continue
		case offeringList.MatchString(line.Text):
			lead, listing = "Offering: ", false
			continue
		case line.Level > 0 || listing && !line.Item || strings.HasSuffix(line.Text, ":"):
			lead = ""
		}
		before := len(wishes)
		for _, sentence := range profile.Sentences(line.Text) {
			if wish.MatchString(sentence) && !strings.HasSuffix(sentence, "?") && !strings.HasSuffix(sentence, ":") {
				wishes = append(wishes, sentence)
			}
		}
		if lead != "" && len(wishes) == before && len(strings.Fields(line.Text)) <= mostWords {
			wishes = append(wishes, lead+line.Text)
		}
		listing = line.Item
	}
	return wishes
}
