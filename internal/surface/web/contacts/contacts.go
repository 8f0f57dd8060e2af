// Package contacts holds the pages of a person's address book, and of what they allow at Google.
package contacts

import (
	"slices"
	"strconv"
	"strings"

	"parley/internal/people/contact"
	"parley/internal/people/grant"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const (
	home       = "/contacts"
	importPath = home + "/import"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Contacts", Path: home, Icon: "link", Order: 62, Under: []string{grant.Path}})
	s.Handle("GET "+home, s.As("list_contacts"), list)
	s.Handle("POST "+home, s.As("add_contact"), func(v *site.Visit) error {
		c, added, err := s.Contacts.Add(v, v.Who, v.Text("email"), v.Text("name"))
		if !added {
			return v.Back(c.Name+" is in your contacts already.", err)
		}
		return v.Back("Added "+c.Name+".", err)
	})
	s.Handle("POST "+home+"/{id}/remove", s.As("remove_contact"), func(v *site.Visit) error {
		return v.Back("Removed.", s.Contacts.Remove(v, v.Who, v.Path("id")))
	})
	s.Handle("POST "+home+"/clear", s.As("remove_all_contacts"), func(v *site.Visit) error {
		return v.Back("Your contacts are removed.", s.Contacts.Clear(v, v.Who))
	})
	s.Handle("GET "+importPath, s.As("import_contacts"), showImport)
	s.Handle("POST "+importPath, s.As("import_contacts"), func(v *site.Visit) error {
		_, content, err := v.File("file")
		if err != nil {
			return err
		}
		report, err := s.Contacts.ImportFile(v, v.Who, content)
		return showReport(v, report, true, err)
	})
	s.Handle("POST "+home+"/google", s.As("import_gmail_contacts"), func(v *site.Visit) error {
		report, err := s.Contacts.ImportGoogle(v, v.Who)
		return showReport(v, report, false, err)
	})
	mountGoogle(s)
}

func list(v *site.Visit) error {
	all, err := v.Site.Contacts.List(v, v.Who, v.Query("q"))
	if err != nil {
		return err
	}
	return v.Show("Contacts", listPage(all, v.Query("q"), v.Paging("page", 50)))
}

func showImport(v *site.Visit) error {
	allowed, err := v.Site.Grants.Has(v, v.Who.Person, grant.Contacts)
	if err != nil {
		return err
	}
	return v.Show("Import contacts", importPage(v.Site.Grants.Available(), allowed))
}

func showReport(v *site.Visit, report contact.Report, hasLines bool, err error) error {
	if err != nil {
		return err
	}
	return v.ShowOnce("Import contacts", home, reportPage(report, hasLines))
}

// facts is what stands under a contact's name.
func facts(c contact.Contact) string {
	all := append([]string{c.Title, c.Organisation, c.Email}, c.OtherEmails...)
	return strings.Join(slices.DeleteFunc(all, func(fact string) bool { return fact == "" || fact == c.Name }), " · ")
}

func linesOf(skip contact.Skip) string {
	numbers := make([]string, len(skip.Rows))
	for i, row := range skip.Rows {
		numbers[i] = strconv.Itoa(row)
	}
	if more := skip.Count - len(skip.Rows); more > 0 {
		numbers = append(numbers, "and "+ui.Number(more)+" more")
	}
	if skip.Count == 1 {
		return "Line " + numbers[0]
	}
	return "Lines " + strings.Join(numbers, ", ")
}
