package google

import (
	"context"
	"net/url"
	"slices"

	"parley/internal/people/contact"
	"parley/internal/people/grant"
)

type person struct {
	Names                []struct{ DisplayName string }
	EmailAddresses, URLs []struct{ Value string }
	Organizations        []struct{ Name, Title string }
}

// Contacts returns what the token may read of a person's saved contacts, and of the others whom they have written to.
func (c Client) Contacts(ctx context.Context, token grant.Token) (entries []contact.Entry, err error) {
	type page struct {
		Connections, OtherContacts []person
		NextPageToken              string
	}
	// The saved come last, so that their names win.
	for _, list := range []struct{ scope, path, mask, fields string }{
		{othersScope, "/v1/otherContacts", "readMask", "names,emailAddresses"},
		{contactsScope, "/v1/people/me/connections", "personFields", "names,emailAddresses,organizations,urls"},
	} {
		if !slices.Contains(token.Scopes, list.scope) {
			continue
		}
		query := url.Values{list.mask: {list.fields}, "pageSize": {"1000"}}
		err := pages(ctx, token, c.at("people.googleapis.com", list.path), query, func(p page) (string, error) {
			for _, one := range slices.Concat(p.Connections, p.OtherContacts) {
				entries = append(entries, one.entry(len(entries)+1))
			}
			return p.NextPageToken, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (p person) entry(row int) contact.Entry {
	e := contact.Entry{Row: row}
	if len(p.Names) > 0 {
		e.Name = p.Names[0].DisplayName
	}
	if len(p.Organizations) > 0 {
		e.Organisation, e.Title = p.Organizations[0].Name, p.Organizations[0].Title
	}
	for _, email := range p.EmailAddresses {
		e.Emails = append(e.Emails, email.Value)
	}
	for _, link := range p.URLs {
		e.Links = append(e.Links, link.Value)
	}
	return e
}
