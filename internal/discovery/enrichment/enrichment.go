// Package enrichment reads a person's files and links for their profile and their
// intents, and asks them about what their profile leaves out.
package enrichment

import (
	"context"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/charset"
	"parley/internal/core/jobs"
	"parley/internal/core/outline"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/profile"
)

// Model is a language model's part. Its errors that model.Failed knows leave the work to the local tier.
type Model interface {
	// Wishes returns what a document seeks and offers, each as its person would post it.
	Wishes(ctx context.Context, who access.Actor, text string) ([]string, error)
	// Gap returns a question about what the facts leave out, with a title that is not among those asked, or nil.
	Gap(ctx context.Context, who access.Actor, facts, asked []string) (*question.Question, error)
}

// Service holds the ways in.
type Service struct {
	DB            *store.DB
	Profiles      *profile.Service
	Intents       *intent.Service
	Questions     *question.Service
	Opportunities *opportunity.Service
	// Convert reads a file as Markdown, and Fetch a link.
	Convert func(ctx context.Context, name string, content []byte) (outline.Imported, error)
	Fetch   func(ctx context.Context, address string) (outline.Imported, error)
	// Reads limits each person.
	Reads *throttle.Limiter
	// Model is nil on the local tier.
	Model Model

	asking, learning *jobs.Kind[string]
}

// mostRead is in characters, and far more than any CV has.
const mostRead = 100_000

// File implements profile.Reader.
func (s *Service) File(ctx context.Context, who access.Actor, file profile.File) (outline.Imported, error) {
	if err := store.CheckText("A file's name", file.Name); err != nil {
		return outline.Imported{}, err
	}
	if err := s.Reads.Take(who.Person); err != nil {
		return outline.Imported{}, err
	}
	return bounded(s.Convert(ctx, file.Name, file.Content))
}

// Link implements profile.Reader.
func (s *Service) Link(ctx context.Context, who access.Actor, address string) (outline.Imported, error) {
	if err := s.Reads.Take(who.Person); err != nil {
		return outline.Imported{}, err
	}
	return bounded(s.Fetch(ctx, address))
}

func bounded(read outline.Imported, err error) (outline.Imported, error) {
	read.Markdown = charset.WithoutColours(read.Markdown) // importing Markdown keeps every byte
	if clipped := outline.Clip(read.Markdown, mostRead); clipped != read.Markdown {
		read.Markdown, read.Warnings = clipped, append(read.Warnings, "It is very long, so only its first 100,000 characters were read.")
	}
	return read, err
}

// Link names a page or a file on the web.
type Link struct {
	URL string `json:"url" minLength:"1" maxLength:"2000"`
}

// Skills returns the tools that read files and links, and the one that asks for a question.
func (s *Service) Skills() []*skill.Skill {
	type (
		scraping struct {
			Link
			Objective string `json:"objective,omitempty" maxLength:"2000" doc:"Accepted and ignored: the whole text comes back"`
		}
		scraped struct {
			URL      string   `json:"url"`
			Title    string   `json:"title"`
			Length   int      `json:"contentLength"`
			Content  string   `json:"content"`
			Warnings []string `json:"warnings,omitempty"`
		}
	)
	writes := func(needs access.Actions, name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Holding(needs), Autonomy: access.AutoWithinPolicy}
	}
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "scrape_url", Description: "Fetch the text of a public page, as material for a profile or an intent.", Needs: access.Holding(access.Identity | access.Intents),
		}, func(ctx context.Context, who access.Actor, in scraping) (scraped, error) {
			page, err := s.Link(ctx, who, in.URL)
			return scraped{in.URL, page.Title, utf8.RuneCountInString(page.Markdown), page.Markdown, page.Warnings}, err
		}),
		skill.Define(writes(access.Intents, "propose_intents_from_file", "Propose the intents that a file states, for the person to confirm.").
			Saying("Propose intents from {fileName}"), s.ProposeFromFile),
		skill.Define(writes(access.Intents, "propose_intents_from_link", "Propose the intents that a web page states, for the person to confirm.").
			Saying("Propose intents from {url}"), s.ProposeFromLink),
		skill.Define(writes(access.Premises, "ask_profile_question", "Get a question about what the person's profile leaves out. Its answer becomes a premise."),
			func(ctx context.Context, who access.Actor, _ struct{}) (Asked, error) { return s.Ask(ctx, who) }),
	}
}
