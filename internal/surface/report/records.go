package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"parley/internal/discovery/dashboard"
)

// Records writes a live network for its organiser, with dates in Zone.
type Records struct {
	*dashboard.Records
	Zone *time.Location
}

// MembersCSV writes a row for each member.
func (r Records) MembersCSV(w io.Writer) error { return r.members().writeCSV(w) }

// IntroductionsCSV writes a row for each pair.
func (r Records) IntroductionsCSV(w io.Writer) error { return r.introductions().writeCSV(w) }

// XLSX writes both, as the sheets of a workbook.
func (r Records) XLSX(w io.Writer) error {
	return writeSheets(w, []sheet{r.members(), r.introductions()})
}

func (r Records) members() sheet {
	yes := map[bool]string{true: "yes", false: "no"}
	return sheet{
		name: "Members",
		columns: []column{
			{"Name", 24}, {"Email", 34}, {"Location", 18}, {"Role", 10}, {"Joined", 12}, {"Signed in", 10},
			{"Looking for", 50}, {"Offering", 50}, {"Introductions", 14}, {"Accepted", 10},
		},
		rows: each(r.Members, func(m *dashboard.Member) []any {
			return []any{
				m.Name, m.Email, m.Location, m.Role, r.date(&m.JoinedAt), yes[m.SignedIn],
				strings.Join(m.Seeks, "\n"), strings.Join(m.Offers, "\n"), m.Introductions, m.Accepted,
			}
		}),
	}
}

func (r Records) introductions() sheet {
	met := map[bool]string{true: "yes"} // silence is not a no
	return sheet{
		name:    "Introductions",
		columns: []column{{"Name", 24}, {"Email", 34}, {"Introduced to", 24}, {"Their email", 34}, {"Introduced", 12}, {"Both said yes", 14}, {"Met", 8}},
		rows: each(r.Introductions, func(made *dashboard.Introduction) []any {
			return []any{made.Seeker.Name, made.Seeker.Email, made.Other.Name, made.Other.Email, r.date(&made.At), r.date(made.AcceptedAt), met[made.Met]}
		}),
	}
}

func (r Records) date(at *time.Time) string {
	if at == nil {
		return ""
	}
	return at.In(r.Zone).Format(time.DateOnly)
}

func (sh sheet) writeCSV(w io.Writer) error {
	rows := [][]string{each(sh.columns, func(c column) string { return c.title })}
	for _, row := range sh.rows {
		rows = append(rows, each(row, func(value any) string { return fmt.Sprint(value) }))
	}
	return WriteRows(w, rows)
}
