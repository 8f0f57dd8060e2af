package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/people/account"
)

// Reader turns a person's files and links into Markdown. What cannot be read is a fault that says why.
type Reader interface {
	File(ctx context.Context, who access.Actor, file File) (outline.Imported, error)
	Link(ctx context.Context, who access.Actor, address string) (outline.Imported, error)
}

// File is an upload.
type File struct {
	Name    string `json:"fileName" minLength:"1" maxLength:"300" doc:"Such as cv.pdf. PDF, DOCX, HTML, Markdown and text can be read."`
	Content []byte `json:"contentBase64" doc:"The file, in Base64"`
}

// mostLinks are read for one draft.
const mostLinks = 5

// DraftFromFile drafts a profile from a CV. The file is not kept.
func (s *Service) DraftFromFile(ctx context.Context, who access.Actor, file File) (Run, error) {
	read, err := s.Reader.File(ctx, who, file)
	if err != nil {
		return Run{}, err
	}
	asked := request{Documents: []string{read.Markdown}, Notes: read.Warnings}
	if s.Profiler == nil {
		return s.draftNow(ctx, who, file.Name, asked)
	}
	return s.draftLater(ctx, who, file.Name, asked)
}

// Research drafts a profile from the links given or, with none, from those on the profile.
func (s *Service) Research(ctx context.Context, who access.Actor, material Material) (Run, error) {
	links := pagesAmong(material.socials())
	consent, err := s.Consent(ctx, who)
	switch {
	case err != nil:
		return Run{}, err
	case consent.refusesLookup() && !who.Decides():
		return Run{}, errNoLookup
	case len(material.socials()) > len(links):
		return Run{}, fault.New(fault.Invalid, "Give each link as a web address, such as https://example.org/about.")
	case len(links) == 0:
		own, err := account.Details(ctx, s.DB.Read(), who.Person)
		if links = pagesAmong(own.Socials); err != nil || len(links) == 0 {
			return Run{}, cmp.Or(err, fault.New(fault.Invalid, "Give a link to read: the profile has none."))
		}
	}
	return s.draftLater(ctx, who, strings.Join(links, ", "), request{Material: material, Links: links})
}

// Enrich drafts from the links on a profile while its caller waits. With no link that may be read, there is no run.
func (s *Service) Enrich(ctx context.Context, who access.Actor) (Run, error) {
	own, ownErr := account.Details(ctx, s.DB.Read(), who.Person)
	consent, consentErr := s.Consent(ctx, who)
	links := pagesAmong(own.Socials)
	if err := errors.Join(ownErr, consentErr); err != nil || len(links) == 0 || consent.refusesLookup() {
		return Run{}, err
	}
	run, err := s.draftNow(ctx, who, strings.Join(links, ", "), request{Links: links})
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		return Run{Status: Failed, Error: refusal.Message}, nil
	}
	return run, err
}

// webAddress is no handle, and no mail address.
var webAddress = regexp.MustCompile(`(?i)^(https?://\S+|[\pL\d-]+(\.[\pL\d-]+)+(:\d+)?([/?#]\S*)?)$`)

func pagesAmong(socials []account.Social) (links []string) {
	for _, social := range socials {
		if link := strings.TrimSpace(social.Value); webAddress.MatchString(link) {
			links = append(links, link)
		}
	}
	return links
}

// fetch adds a request's pages to its documents. One that cannot be read is noted, unless there is nothing else.
func (s *Service) fetch(ctx context.Context, who access.Actor, asked *request) error {
	links := asked.Links
	if len(links) > mostLinks {
		links, asked.Notes = links[:mostLinks], append(asked.Notes, fmt.Sprintf("Only the first %d links were read.", mostLinks))
	}
	pages, failures := make([]outline.Imported, len(links)), make([]error, len(links))
	var all sync.WaitGroup
	for i, link := range links {
		all.Go(func() { pages[i], failures[i] = s.Reader.Link(ctx, who, link) })
	}
	all.Wait()
	for i, failure := range failures {
		if refusal, refused := errors.AsType[*fault.Error](failure); refused {
			asked.Notes = append(asked.Notes, links[i]+": "+refusal.Message)
		} else if failure != nil {
			return failure
		} else {
			asked.Documents = append(asked.Documents, pages[i].Markdown)
		}
	}
	if len(links) > 0 && len(asked.Documents) == 0 && asked.Text == "" {
		return fault.New(fault.Invalid, "%s If a page needs you to sign in, save it as a PDF and upload that.", strings.Join(asked.Notes, " "))
	}
	return nil
}
