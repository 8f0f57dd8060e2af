package contact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/contact/internal/query"
)

// Report is what came of an import. It says nothing of who has an account.
type Report struct {
	// Imported is New and Existing together.
	Imported int `json:"imported"`
	New      int `json:"newContacts"`
	Existing int `json:"existingContacts"`
	// WithoutEmail are those of the imported who are known by a LinkedIn profile alone.
	WithoutEmail int    `json:"withoutEmail"`
	Skipped      int    `json:"skipped"`
	Skips        []Skip `json:"skippedRows"`
}

// Skip is the entries that were left out for one reason. Rows lists the first hundred.
type Skip struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	Rows   []int  `json:"rows"`
}

const (
	noAddress  = "no email address"
	badAddress = "not a valid email address"
	ownAddress = "your own address"
)

func (r *Report) skip(row int, reason string) {
	const listed = 100
	i := slices.IndexFunc(r.Skips, func(s Skip) bool { return s.Reason == reason })
	if i < 0 {
		i, r.Skips = len(r.Skips), append(r.Skips, Skip{Reason: reason})
	}
	r.Skipped++
	if r.Skips[i].Count++; r.Skips[i].Count <= listed {
		r.Skips[i].Rows = append(r.Skips[i].Rows, row)
	}
}

// book is an address book while entries go into it.
type book struct {
	size int
	// byKey finds a row by any of its addresses, or by its link.
	byKey   map[string]*query.Contact
	changed map[*query.Contact]bool
}

func bookOf(rows []query.Contact) *book {
	b := &book{byKey: map[string]*query.Contact{}, changed: map[*query.Contact]bool{}}
	for i, row := range rows {
		for key := range strings.FieldsSeq(row.Emails + " " + row.Link) {
			b.byKey[key] = &rows[i]
		}
		if !row.MetID.Valid {
			b.size++
		}
	}
	return b
}

// put adds an entry, or brings up to date the row that shares its link or an address. It erases nothing.
func (b *book) put(entry Entry, emails []string, link string) (row *query.Contact, added bool) {
	row = b.byKey[link]
	for _, email := range emails {
		row = cmp.Or(row, b.byKey[email])
	}
	if added = row == nil; added {
		row = &query.Contact{ID: store.NewID()}
		b.size++
	}
	before := *row
	for _, email := range emails {
		if b.byKey[email] == nil && strings.Count(row.Emails, "@") < mostEmails {
			row.Emails, b.byKey[email] = strings.TrimSpace(row.Emails+" "+email), row
		}
	}
	if row.Link == "" && link != "" {
		row.Link, b.byKey[link] = link, row
	}
	row.Name = cmp.Or(tidy(entry.Name), row.Name)
	row.Organisation, row.Title = cmp.Or(tidy(entry.Organisation), row.Organisation), cmp.Or(tidy(entry.Title), row.Title)
	if *row != before {
		b.changed[row] = true
	}
	return row, added
}

// Import puts entries into who's address book, or none of them if it would grow too large. Repeating it adds nobody twice.
func (s *Service) Import(ctx context.Context, who access.Actor, entries []Entry) (Report, error) {
	report := Report{Skips: []Skip{}}
	err := s.change(ctx, who, func(tx *store.Tx) error {
		owner, err := account.Details(ctx, tx, who.Person)
		if err != nil {
			return err
		}
		rows, err := query.New(tx).List(ctx, who.Person)
		if err != nil {
			return fmt.Errorf("read contacts: %w", err)
		}
		b := bookOf(rows)
		for _, entry := range entries {
			emails, bad := entry.addresses()
			switch link := entry.link(); {
			case entry.Flaw != "":
				report.skip(entry.Row, entry.Flaw)
			case slices.Contains(emails, owner.Email):
				report.skip(entry.Row, ownAddress)
			case len(emails) > 0 || link != "":
				report.count(b.put(entry, emails, link))
			case bad:
				report.skip(entry.Row, badAddress)
			default:
				report.skip(entry.Row, noAddress)
			}
		}
		if b.size > Most {
			return fault.New(fault.Invalid, "That would make %d contacts, and the limit is %d. Nothing was added: remove some, or import fewer.", b.size, Most)
		}
		for row := range b.changed {
			err := query.New(tx).Put(ctx, query.PutParams{
				ID: row.ID, OwnerID: who.Person, Emails: row.Emails, Link: row.Link, Name: row.Name, Organisation: row.Organisation, Title: row.Title, CreatedAt: tx.Now,
			})
			if err != nil {
				return fmt.Errorf("add contact: %w", err)
			}
		}
		return s.announce(ctx, tx, who, Added, report.New)
	})
	return report, err
}

func (r *Report) count(row *query.Contact, added bool) {
	r.Imported++
	if added {
		r.New++
	} else {
		r.Existing++
	}
	if row.Emails == "" {
		r.WithoutEmail++
	}
}

// Add puts one address into who's book, and reports whether it was new there.
func (s *Service) Add(ctx context.Context, who access.Actor, email, name string) (c Contact, added bool, err error) {
	entry := Entry{Name: name, Emails: []string{email}}
	emails, _ := entry.addresses()
	if len(emails) == 0 {
		return c, false, fault.New(fault.Invalid, "That is no email address. Give one like ana@example.org.")
	}
	report, err := s.Import(ctx, who, []Entry{entry})
	if err != nil {
		return c, false, err
	} else if report.Skipped > 0 {
		return c, false, fault.New(fault.Invalid, "That is your own address. Give someone else's.")
	}
	contacts, err := read(ctx, s.DB.Read(), who.Person)
	if i := slices.IndexFunc(contacts, func(c Contact) bool { return slices.Contains(c.emails, emails[0]) }); i >= 0 {
		c = contacts[i]
	}
	return c, report.New > 0, err
}
