package contact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/people/grant"
)

type (
	// Window is a page of a list.
	Window struct {
		Limit int `json:"limit,omitempty" minimum:"1" maximum:"30000" doc:"100 if left out"`
		Page  int `json:"page,omitempty" minimum:"1" maximum:"30000"`
	}
	searching struct {
		Query string `json:"query" minLength:"1" maxLength:"200" doc:"Words of a name, an address, an organisation or a job title"`
		Window
	}
	listed struct {
		Count    int       `json:"count"`
		Total    int       `json:"totalCount"`
		Contacts []Contact `json:"contacts"`
	}
	adding struct {
		Email string `json:"email" maxLength:"500"`
		Name  string `json:"name,omitempty" maxLength:"200"`
	}
	added struct {
		Added   bool   `json:"added"`
		ID      string `json:"userId"`
		Ghost   bool   `json:"isNewGhost" doc:"A new contact whom you do not know here. They may or may not have an account."`
		Message string `json:"message"`
	}
	removing struct {
		ID string `json:"contactUserId" minLength:"1" maxLength:"100" doc:"A userId from list_contacts"`
	}
	removed struct {
		Removed bool `json:"removed"`
	}
	given struct {
		Name  string `json:"name,omitempty"`
		Email string `json:"email,omitempty"`
	}
	importing struct {
		Contacts []given `json:"contacts" maxItems:"30000"`
	}
	fromGoogle struct {
		*Report
		RequiresAuth bool   `json:"requiresAuth,omitempty"`
		AuthURL      string `json:"authUrl,omitempty"`
		Message      string `json:"message,omitempty"`
	}
)

// Skills returns Index's tools for contacts, and one that empties the address book.
func (s *Service) Skills() []*skill.Skill {
	reads := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: needs}
	}
	changes := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: needs, Autonomy: access.AutoWithinPolicy}
	}
	return []*skill.Skill{
		skill.Define(reads("list_contacts", "List your private address book of contacts."),
			func(ctx context.Context, who access.Actor, in Window) (listed, error) {
				return s.page(ctx, who, "", in)
			}),
		skill.Define(reads("search_contacts", "Find someone in your address book of contacts."),
			func(ctx context.Context, who access.Actor, in searching) (listed, error) {
				return s.page(ctx, who, in.Query, in.Window)
			}),
		skill.Define(changes("add_contact", "Add an email address to your contacts. Its owner is not told or mailed.").Saying("Add {email} to your contacts"),
			func(ctx context.Context, who access.Actor, in adding) (added, error) {
				c, isNew, err := s.Add(ctx, who, in.Email, in.Name)
				return added{true, c.ID, isNew && !c.Member, "They are in your contacts."}, err
			}),
		skill.Define(changes("remove_contact", "Remove someone from your contacts.").Saying("Remove {contactUserId} from your contacts"),
			func(ctx context.Context, who access.Actor, in removing) (removed, error) {
				return removed{true}, s.Remove(ctx, who, in.ID)
			}),
		skill.Define(skill.Definition{Name: "remove_all_contacts", Description: "Empty your address book.", Needs: access.Human, Autonomy: access.ManualOnly, Unlisted: true},
			func(ctx context.Context, who access.Actor, _ struct{}) (removed, error) {
				return removed{true}, s.Clear(ctx, who)
			}),
		skill.Define(changes("import_contacts", "Add many email addresses to your contacts. Nobody is told or mailed."),
			func(ctx context.Context, who access.Actor, in importing) (Report, error) {
				entries := make([]Entry, len(in.Contacts))
				for i, one := range in.Contacts {
					entries[i] = Entry{Row: i + 1, Name: one.Name, Emails: []string{one.Email}}
				}
				return s.Import(ctx, who, entries)
			}),
		skill.Define(changes("import_gmail_contacts", "Import your contacts from Google. The first call returns authUrl, where the person allows it."),
			func(ctx context.Context, who access.Actor, _ struct{}) (fromGoogle, error) {
				report, err := s.ImportGoogle(ctx, who)
				if errors.Is(err, grant.ErrNone) {
					return fromGoogle{RequiresAuth: true, AuthURL: s.ConnectURL, Message: "Open authUrl to let Parley read your Google contacts, and then call this again."}, nil
				}
				return fromGoogle{Report: &report}, err
			}),
	}
}

func (s *Service) page(ctx context.Context, who access.Actor, search string, w Window) (listed, error) {
	const usual = 100
	all, err := s.List(ctx, who, search)
	if w.Limit == 0 {
		w.Limit = usual
	}
	page := all[min(len(all), max(0, w.Page-1)*w.Limit):]
	page = page[:min(len(page), w.Limit)]
	return listed{len(page), len(all), page}, err
}

// ImportGoogle is Import of who's contacts at Google. It fails with grant.ErrNone until they have allowed that.
func (s *Service) ImportGoogle(ctx context.Context, who access.Actor) (Report, error) {
	if err := needs.Check(who); err != nil {
		return Report{}, err
	}
	if s.Google == nil {
		return Report{}, fault.New(fault.Conflict, "This server is not set up for Google. Export a Google CSV at contacts.google.com, and import that file on the Contacts page.")
	}
	entries, err := s.Google(ctx, who.Person)
	if err != nil {
		return Report{}, fmt.Errorf("read Google contacts: %w", err)
	}
	return s.Import(ctx, who, entries)
}

// Name says who an id is, among who's contacts.
func (s *Service) Name(ctx context.Context, who access.Actor, id string) (string, error) {
	contacts, err := read(ctx, s.DB.Read(), who.Person)
	if i := slices.IndexFunc(contacts, func(c Contact) bool { return c.is(id) }); i >= 0 {
		return skill.Plain(contacts[i].Name), nil
	}
	return "", cmp.Or(err, errNoContact)
}
