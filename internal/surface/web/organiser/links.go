package organiser

import (
	"errors"
	"io"

	"parley/internal/core/fault"
	"parley/internal/discovery/dashboard"
	"parley/internal/surface/report"
	"parley/internal/surface/web/networks"
	"parley/internal/surface/web/site"
)

// link is a member's new sign-in link, or why they have none.
type link struct {
	dashboard.Person
	url, problem string
}

// showLinks answers with a page and not a redirect, as only their hashes are kept.
func showLinks(v *site.Visit) error {
	board, err := v.Site.Dashboards.Of(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	chosen := v.All("member")
	people, err := board.People(v, chosen[:min(pageSize, len(chosen))])
	if err != nil {
		return err
	} else if len(people) == 0 {
		return fault.New(fault.NotFound, "There is no such member.")
	}
	links := make([]link, len(people))
	for i, person := range people {
		token, err := v.Site.Networks.SignInLink(v, v.Who, board.Network.ID, person.ID)
		if refusal, ok := errors.AsType[*fault.Error](err); ok {
			links[i] = link{Person: person, problem: refusal.Message}
		} else if err != nil {
			return err
		} else {
			links[i] = link{Person: person, url: networks.ClaimURL(v, token)}
		}
	}
	return v.Show("Sign-in links · "+board.Network.Title, linksPage(pathOf(board.Network.ID, "roster")+"?links="+v.Text("from"), links))
}

func downloadLinks(v *site.Visit) error {
	links, err := v.Site.Networks.SignInLinksIn(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	rows := [][]string{{"name", "email", "link", "note"}}
	for _, link := range links {
		if link.Token == "" {
			rows = append(rows, []string{link.Name, link.Email, "", "This network alone cannot hand out their account."})
		} else {
			rows = append(rows, []string{link.Name, link.Email, networks.ClaimURL(v, link.Token), ""})
		}
	}
	return download(v, "sign-in-links.csv", csvType, func(w io.Writer) error { return report.WriteRows(w, rows) })
}
