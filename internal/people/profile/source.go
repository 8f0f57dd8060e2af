package profile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/profile/internal/query"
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

var errNoLookup = fault.New(fault.Forbidden, "This person has declined to have their public pages read. They can allow it under Settings, Add to profile.")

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

// Consent is what a person has allowed. Nil means that they have not said.
type Consent struct {
	Lookup *bool  `json:"publicProfileLookupGranted,omitempty" doc:"true: previews read the links that they are given. false: no agent has links read for the profile."`
	Import *bool  `json:"edgeosImportGranted,omitempty" doc:"Recorded only. Parley imports nothing from EdgeOS."`
	Source string `json:"source,omitempty" maxLength:"100" doc:"Where the person said so"`
}

// Consented is a Consent on record.
type Consented struct {
	Consent
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
}

func (c Consent) refusesLookup() bool { return c.Lookup != nil && !*c.Lookup }

// AllowsLookup reports whether the person has said yes.
func (c Consent) AllowsLookup() bool { return c.Lookup != nil && *c.Lookup }

// Consent returns that of who's person.
func (s *Service) Consent(ctx context.Context, who access.Actor) (Consented, error) {
	return readConsent(ctx, s.DB.Read(), who.Person)
}

func readConsent(ctx context.Context, from store.Querier, userID string) (c Consented, err error) {
	rows, err := query.New(from).ListConsent(ctx, userID)
	if err == nil && len(rows) > 0 {
		err = json.Unmarshal([]byte(rows[0]), &c)
	}
	return c, err
}

// RecordConsent changes what is given. An agent cannot turn its person's no into a yes.
func (s *Service) RecordConsent(ctx context.Context, who access.Actor, given Consent) (c Consented, err error) {
	if given.Lookup == nil && given.Import == nil {
		return c, fault.New(fault.Invalid, "Give publicProfileLookupGranted or edgeosImportGranted.")
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if err := account.Lock(ctx, tx, who.Person); err != nil {
			return err
		}
		if c, err = readConsent(ctx, tx, who.Person); err != nil {
			return err
		}
		if c.refusesLookup() && given.AllowsLookup() && !who.Decides() {
			return errNoLookup
		}
		c = Consented{Consent{cmp.Or(given.Lookup, c.Lookup), cmp.Or(given.Import, c.Import), given.Source}, store.Time(tx.Now)}
		encoded, err := json.Marshal(c)
		if err == nil {
			err = query.New(tx).SaveConsent(ctx, query.SaveConsentParams{UserID: who.Person, Choices: string(encoded)})
		}
		if err == nil {
			_, err = s.Bus.Emit(ctx, tx, who, account.DetailsChanged, who.Person, bus.Detail{"changed": "consent"})
		}
		return err
	})
	return c, err
}
