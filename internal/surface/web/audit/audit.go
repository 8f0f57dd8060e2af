// Package audit is the pages that show what happened, and who can see it.
package audit

import (
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/surface/web/site"
	"parley/internal/workspace/audit"
)

func Mount(s *site.Site) {
	s.Handle("GET /chains/{id}", s.As("read_chain"), showChain)
	s.Handle("GET /documents/{id}/sections/{section}/trail", s.As("trace_section"), showTrail)
	mountAccess(s)
}

func showChain(v *site.Visit) error {
	chain, err := v.Site.Audit.Chain(v, v.Who, audit.Page{ChainID: v.Path("id"), After: v.Query("after")})
	if err != nil {
		return err
	}
	for i := len(chain.Events) - 1; i > 0; i-- {
		handOn(&chain.Events[i], chain.Events[i-1])
	}
	return v.Show("Trail", chainPage(chain, things(chain.Events)))
}

func showTrail(v *site.Visit) error {
	before, _ := strconv.ParseInt(v.Query("before"), 10, 64) // anything else means the latest
	trail, err := v.Site.Audit.Trace(v, v.Who, audit.Section{DocumentID: v.Path("id"), SectionID: v.Path("section"), Before: before})
	if err != nil {
		return err
	}
	for _, revision := range trail.Revisions {
		for i, earlier := range revision.Steps {
			if i > 1 && earlier.Event != nil && revision.Steps[i-1].Event != nil { // the edit keeps its text
				handOn(revision.Steps[i-1].Event, *earlier.Event)
			}
		}
	}
	var next string
	if trail.Next > 0 {
		next = strconv.FormatInt(trail.Next, 10)
	}
	return v.Show("Trail of a section", trailPage(trail, before > 0, next))
}

// things returns what the events are about, each once.
func things(events []audit.Event) (found []audit.Thing) {
	met := map[acl.Object]bool{}
	for _, event := range events {
		if event.About != nil && !met[event.About.Object] {
			met[event.About.Object], found = true, append(found, *event.About)
		}
	}
	return found
}

// cause returns the event that the one at i follows from, unless that is the one just before it.
func cause(events []audit.Event, i int) *audit.Event {
	for _, earlier := range events[:max(i-1, 0)] {
		if earlier.ID == events[i].ParentID {
			return &earlier
		}
	}
	return nil
}

// pathOf is the address of an object's own page.
func pathOf(object acl.Object) string {
	if object.Kind() == "document" {
		return "/documents/" + object.ID()
	}
	return "/rooms/" + object.ID()
}

var (
	objectIcons = map[string]string{"project": "folder", "room": "room", "bureau": "people", "document": "document"}
	actorIcons  = map[access.Kind]string{access.KindAgent: "agent", access.KindBureau: "people", access.KindSystem: "spark"}
)

// opening returns the first few lines of a text, and whether there is more.
func opening(text string) (string, bool) {
	const letters, lines = 280, 5
	count, breaks := 0, 0
	for at, c := range text {
		if c == '\n' {
			breaks++
		}
		if count++; count > letters || breaks == lines {
			return strings.TrimSpace(text[:at]), true
		}
	}
	return text, false
}

// handOn shows a text that was only passed along with the event that first had it.
func handOn(event *audit.Event, earlier audit.Event) {
	if event.ParentID == earlier.ID && event.Text == earlier.Text {
		event.Text = ""
	}
}
