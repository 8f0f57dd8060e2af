package documents

import (
	"net/url"
	"slices"

	"parley/internal/core/acl"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

const pageSize = 40

func mountLists(s *site.Site) {
	s.Handle("GET /documents", s.As("list_documents"), func(v *site.Visit) error {
		found, err := list(v, room.Details{})
		if err != nil {
			return err
		}
		return v.Show("Documents", listPage(found))
	})
	s.Handle("GET /rooms/{id}/documents", s.As("list_documents"), func(v *site.Visit) error {
		home, err := rooms.Read(v)
		if err != nil {
			return err
		}
		found, err := list(v, home)
		if err != nil {
			return err
		}
		return rooms.Show(v, home, rooms.Documents, roomTab(found))
	})
	s.Handle("GET /documents/new", s.As("create_document"), func(v *site.Visit) error { return showNew(v, false) })
	s.Handle("GET /documents/import", s.As("create_document"), func(v *site.Visit) error { return showNew(v, true) })
	s.Handle("POST /documents", s.As("create_document"), func(v *site.Visit) error {
		made, err := site.Invoke[document.Made](v, "create_document", draftOf(v))
		if err != nil {
			return err
		}
		return v.Go(path(made.DocumentID), "")
	})
	s.Handle("POST /documents/import", s.As("create_document"), importFile)
}

// listing is some documents, or what a search found in them.
type listing struct {
	document.Page
	// home is zero for the list of all.
	home          room.Details
	query, cursor string
	hits          []document.Hit
}

func list(v *site.Visit, home room.Details) (l listing, err error) {
	l = listing{home: home, query: v.Query("q"), cursor: v.Query("after")}
	if l.query == "" {
		l.Page, err = site.Invoke[document.Page](v, "list_documents", document.Filter{RoomID: home.Room.ID, Cursor: l.cursor, Limit: pageSize})
		return l, err
	}
	var found struct{ Hits []document.Hit }
	err = v.Call("search_documents", map[string]any{"query": l.query, "roomId": home.Room.ID, "limit": pageSize}, &found)
	l.hits = found.Hits
	return l, err
}

func listPath(roomID string) string {
	if roomID == "" {
		return "/documents"
	}
	return rooms.Path(roomID) + string(rooms.Documents)
}

func (l listing) path() string { return listPath(l.home.Room.ID) }

func (l listing) mayCreate() bool { return l.home.Room.ID == "" || rooms.May(l.home, acl.Create) }

// into returns the address of a page that makes a document in the listed room.
func (l listing) into(page string) string {
	if l.home.Room.ID == "" {
		return page
	}
	return page + "?in=" + url.QueryEscape(l.home.Room.ID)
}

var groups = []struct {
	binding     document.Binding
	title, lead string
}{
	{document.Working, "Working documents", "Plans and drafts."},
	{document.Result, "Results", "Finished work."},
	{document.Memory, "Memory", "What agents look up when a task starts."},
	{"", "Other documents", ""},
}

func (l listing) bound(binding document.Binding) []document.Summary {
	return slices.DeleteFunc(slices.Clone(l.Documents), func(s document.Summary) bool { return s.Binding != binding })
}

func showNew(v *site.Visit, fromFile bool) (err error) {
	var home room.Details
	if id := v.Query("in"); id != "" {
		if home, err = v.Site.Rooms.Read(v, v.Who, id); err != nil {
			return err
		}
	}
	if fromFile {
		return v.Show("Import a file", importPage(home.Room.Room))
	}
	return v.Show("New document", newPage(home.Room.Room))
}

func draftOf(v *site.Visit) document.Draft {
	return document.Draft{Title: v.Text("title"), Markdown: v.Raw("markdown"), RoomID: v.Text("room"), Binding: bindingOf(v.Text("binding"))}
}

func importFile(v *site.Visit) error {
	name, data, err := v.File("file")
	if err != nil {
		return err
	}
	made, err := v.Site.Documents.Import(v, v.Who, draftOf(v), name, data)
	if err != nil {
		return err
	} else if len(made.Warnings) == 0 {
		return v.Go(path(made.DocumentID), "Imported.")
	}
	// A notice is too short for warnings.
	v.R.SetPathValue("id", made.DocumentID)
	page, err := readText(v, 0)
	if err != nil {
		return err
	}
	return v.ShowOnce(page.Title, page.at(""), textPage(page, made.Warnings))
}
