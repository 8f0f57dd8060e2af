// Package documents is the pages of living documents: finding, reading and editing
// them, their suggestions, history, sharing and export.
package documents

import (
	"slices"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/surface/web/site"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Documents", Path: "/documents", Icon: "document", Order: 41})
	mountLists(s)
	mountText(s)
	mountChanges(s)
	mountHistory(s)
	mountSharing(s)
	mountExport(s)
}

func path(id string) string { return "/documents/" + id }

func anchor(sectionID string) string { return "s-" + sectionID }

// paper is a version of a document, with what all its pages show above it.
type paper struct {
	document.View
	// home is zero if it is in no room that the visitor sees.
	home room.Details
	me   string
}

func (p paper) at(rest string) string { return path(p.ID) + rest }

// read returns the document that the address names as {id}: the latest version for 0.
func read(v *site.Visit, version int64) (p paper, err error) {
	p.me = v.Me.ID
	if p.View, err = v.Site.Documents.Read(v, v.Who, v.Path("id"), version); err != nil || p.RoomID == "" {
		return p, err
	}
	if p.home, err = v.Site.Rooms.Read(v, v.Who, p.RoomID); fault.Is(err, fault.NotFound) {
		p.home, err = room.Details{}, nil
	}
	return p, err
}

// nameOwners adds its owner to the name of each member's own agent, since many go by one name.
func nameOwners(v *site.Visit, authors []*room.Participant) error {
	var owners []string
	authors = slices.DeleteFunc(authors, func(p *room.Participant) bool { return p.OwnerID == "" || p.ID == access.AgentOf(p.OwnerID).ID })
	if len(authors) == 0 {
		return nil
	}
	for _, p := range authors {
		owners = append(owners, p.OwnerID)
	}
	names, err := v.Site.Rooms.Names(v, v.Site.Gate.DB.Read(), owners...)
	for _, p := range authors {
		p.Name += " (" + names[p.OwnerID].Name + "’s)"
	}
	return err
}

// number reads a version or a depth. Anything else gives 0, which means that none is named.
func number(text string) int64 {
	n, _ := strconv.ParseUint(text, 10, 31)
	return int64(n)
}

func digits(n int64) string { return strconv.FormatInt(n, 10) }
