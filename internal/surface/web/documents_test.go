package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/ui"
	"parley/internal/surface/web/webtest"
)

const gardenPlan = `Beds and bees by May, as [the lease][lease] allows.

## Beds

Six beds of larch, along the south wall.

- [x] Measure the roof
- [ ] Order soil

### Soil

Light, since the roof bears ` + "`150 kg/m²`" + `.

## Budget

| Item | Supplier | Ordered | Delivered | Warranty | Remarks | Euros |
|---|---|---|---|---|---|--:|
| Larch | Sawmill | March | April | Ten years | Untreated | 1,200 |

[lease]: https://example.org/lease
`

// shareARoom returns a room that both are in.
func shareARoom(t *testing.T, host, guest *apitest.User) string {
	t.Helper()
	id := host.Browser.MustTool("create_room", apitest.M{"title": "Roof"}).Str("roomId")
	link, err := url.Parse(host.Browser.MustTool("create_room_link", apitest.M{"roomId": id}).Str("url"))
	if err != nil {
		t.Fatal(err)
	}
	guest.Browser.Do("POST", link.Path, url.Values{}).Want(http.StatusSeeOther)
	return id
}

func TestTwoPeopleWriteADocument(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	shelf := "/rooms/" + shareARoom(t, ana, bo) + "/documents"
	tab := webtest.Open(s, ana).Go(shelf).See("No documents yet").Press("New document")
	tab.Fill("Title", "Garden plan").Fill("Text", gardenPlan).Tick("Working document").Check("document-new").Press("Create").See("Six beds of larch").Check("document")
	page := tab.Path()
	id := strings.TrimPrefix(page, "/documents/")
	edit := func(by *apitest.Client, section int, markdown string) {
		read := by.MustTool("read_document", apitest.M{"documentId": id})
		by.MustTool("edit_document", apitest.M{
			"documentId": id, "baseVersion": read.Get("version"), "sectionId": read.Str(fmt.Sprintf("sections.%d.sectionId", section)), "markdown": markdown,
		})
	}

	// Others' changes arrive around an open editor, which keeps its text, its focus and its base.
	tab.Press("Edit Beds").Fill("Text", "Six beds of oak, along the south wall.")
	edit(bo.Browser, 2, "Pumice and compost.")
	tab.See("Pumice and compost.")
	edit(bo.Browser, 1, "Eight beds of larch, along the south wall.")
	tab.See("Someone has changed this")
	if typed := tab.Eval(`() => document.activeElement.value`); typed != "Six beds of oak, along the south wall." {
		t.Errorf("the editor holds %q", typed)
	}
	tab.Check("document-editing").Press("Save").See("Merge the two texts").See("Eight").Check("document-merge")
	if joined := tab.Value("Text"); joined != "Eight beds of oak, along the south wall." {
		t.Errorf("the merge begins from %q", joined)
	}
	tab.Fill("Text", "Eight beds of oak.").Press("Save").See("Pumice and compost.").See("Eight beds of oak.").Miss("suggests")

	edit(ana.Agent, 2, "Pumice, bark and compost.")
	tab.See("(Ana Ruiz’s) agent suggests an edit").Check("document-proposal").Press("Approve").See("approved by Ana Ruiz")
	tab.Press("Arrange Budget").Press("Move up").Until("the budget first", `() => document.querySelector(".doc-section h3").innerText === "Budget"`).Check("document-arrange")
	tab.Press("Add a section after").Fill("Heading", "Bees").Fill("Text", "Two hives.").Press("Suggest").See("suggests a new section")
	tab.Go(shelf).See("Working documents").See("1 suggestion").Check("document-room")
	tab.Go("/documents").Fill("Search documents", "oak").Enter().See("1 match").Check("document-search").Press("Garden plan").Press("Withdraw").Miss("Two hives.")

	tab.Press("History").See("moved a section").Check("document-history").Press("Changes in version 4").See("Changes in version 4").Check("document-compare")
	tab.Press("Read version 3").See("Version 3 of 6").Check("document-version").Press("Restore this version").See("Restored.").See("Eight beds of larch")
	tab.Press("Sharing").Fill("Find a person", "lind").Enter().Choose("Rights of Bo Lindqvist", "Cannot see it").Press("Add Bo Lindqvist").See("Saved.").Check("document-sharing")
	bo.Browser.Do("GET", page, nil).Want(http.StatusNotFound)

	// Neither the section's end nor the document's takes away what is being typed.
	tab.Go(page).Press("Edit Soil").Fill("Text", "Last words.")
	ana.Browser.MustTool("edit_document", apitest.M{"documentId": id, "baseVersion": 7, "markdown": "# Fallow"})
	tab.See("Fallow").See("Someone has changed this")
	ana.Browser.MustTool("delete_document", apitest.M{"documentId": id})
	if typed := tab.Press("Save").See("There is no such document.").Value("Text"); typed != "Last words." {
		t.Errorf("after a refusal the editor holds %q", typed)
	}

	file := filepath.Join(t.TempDir(), "hives.html")
	if err := os.WriteFile(file, []byte(`<title>Hives</title><h1>Care</h1><p>Honey is 蜂蜜.</p><img src="data:image/png;base64,AAAA">`), 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Go("/documents/import").Attach("File", file).Check("document-import").Press("Import").See("not all of the file").See("Honey is").Check("document-imported")
	tab.Press("Export").Press("PDF").See("Download anyway").Check("document-export")
}

func TestDocumentPagesKeepTextAndRules(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const hostile = `<script>alert(1)</script>"><img src=x> quokka`
		ana, bo := s.User("Ana"), s.User("Bo")
		post := func(by *apitest.User, path string, fields url.Values) string {
			t.Helper()
			return by.Browser.Do("POST", path, fields).Want(http.StatusSeeOther).Header.Get("Location")
		}
		shows := func(reply *apitest.Reply, status int, wants ...string) {
			t.Helper()
			if text := reply.Want(status).Text; strings.Contains(text, "<script>") || strings.Contains(text, "<img src=x") || strings.Contains(text, `href="javascript`) {
				t.Errorf("text became markup: %s", text)
			}
			for _, want := range wants {
				if !strings.Contains(html.UnescapeString(reply.Text), want) {
					t.Errorf("no %q in %s", want, reply.Text)
				}
			}
		}
		first := "# " + hostile + "\n\n" + hostile + " [a](javascript:alert(1))\n\n# Two\n\nsecond\n\n# Three\n\nthird\n"
		page := post(ana, "/documents", url.Values{"title": {hostile}, "markdown": {first}})
		read := func() *apitest.Reply { return ana.Browser.Do("GET", "/api"+page, nil) }
		two, three := read().Str("sections.1.sectionId"), read().Str("sections.2.sectionId")

		for _, rest := range []string{"", "/edit", "/history", "/compare", "/versions/1", "/sharing", "/export", "?edit=title&base=1"} {
			shows(ana.Browser.Do("GET", page+rest, nil), http.StatusOK, hostile)
			shows(bo.Browser.Do("GET", page+rest, nil), http.StatusNotFound, "There is no such document.")
		}
		shows(ana.Browser.Do("GET", "/documents?q=quokka", nil), http.StatusOK, "<mark>quokka</mark>")
		shows(bo.Browser.Do("GET", "/documents?q=quokka", nil), http.StatusOK, "Nothing found")
		shows(ana.Browser.Do("GET", "/documents?q="+url.QueryEscape(`c++ "(`), nil), http.StatusOK, "Nothing found")
		for _, rest := range []string{"/versions/9", "/versions/x", "/compare?from=9", "?edit=none&base=1", "?edit=title", "/proposals/none"} {
			ana.Browser.Do("GET", page+rest, nil).Want(http.StatusNotFound)
		}
		for _, format := range []string{"text", "markdown", "docx", "xlsx", "html", "json", "pdf"} {
			if file := ana.Browser.Do("GET", page+"/export?anyway=on&format="+format, nil).Want(http.StatusOK); !strings.HasPrefix(file.Header.Get("Content-Disposition"), "attachment") {
				t.Errorf("%s: %v", format, file.Header)
			}
		}
		broken := apitest.Upload{Field: "file", Name: "a.docx", Content: []byte("PK\x03\x04"), Values: url.Values{"title": {"Kept"}, ui.PageField: {"/documents/import"}}}
		shows(ana.Browser.Do("POST", "/documents/import", broken), http.StatusBadRequest, "damaged", `value="Kept"`)

		// Merging a whole text keeps what others did where there was no conflict.
		post(ana, page+"/edit", url.Values{"action": {"edit"}, "base": {"1"}, "section": {three}, "markdown": {"third, better"}})
		post(ana, page+"/sections/"+two+"/delete?base=1", url.Values{})
		merge := post(ana, page+"/edit", url.Values{"action": {"replace"}, "base": {"1"}, "markdown": {strings.Replace(first, "second", "second, mine", 1)}})
		shows(ana.Browser.Do("GET", merge, nil), http.StatusOK, "The section is deleted.", "second, mine\n\n# Three\n\nthird, better")
		shows(ana.Browser.Do("GET", page+"?edit="+two+"&base=1", nil), http.StatusOK, "Someone has changed this", "second</textarea>")

		// A reader can only suggest, and a refusal keeps both the text and its base.
		post(ana, page+"/visibility", url.Values{"visibility": {"public"}})
		fields := url.Values{"action": {"replace"}, "base": {"2"}, "markdown": {read().Str("markdown") + hostile}, "note": {hostile}, ui.PageField: {page + "/edit"}}
		shows(bo.Browser.Do("POST", page+"/edit", fields), http.StatusForbidden, "Ask its owner", hostile+"</textarea>", `name="base" value="2"`)
		fields.Set("base", "3")
		fields.Set("propose", "on")
		_, proposal, _ := strings.Cut(post(bo, page+"/edit", fields), "#p-")
		shows(ana.Browser.Do("GET", page, nil), http.StatusOK, "2 suggestions are", "<ins>")
		for _, rest := range []string{"/proposals/" + proposal + "/approve", "/delete", "/visibility", "/room", "/versions/1/restore", "/sections/" + three + "/move?after=start"} {
			bo.Browser.Do("POST", page+rest, url.Values{"visibility": {"internal"}}).Want(http.StatusForbidden)
		}
		read().Is("version", 3)
		post(ana, page+"/proposals/"+proposal+"/reject", url.Values{})
		shows(bo.Browser.Do("GET", page+"/history", nil), http.StatusOK, "rejected")
		post(ana, page+"/room", url.Values{"room": {shareARoom(t, ana, bo)}, "binding": {"result"}})
		read().Is("binding", "result")
		post(ana, page+"/delete", url.Values{})
		read().Want(http.StatusNotFound)
	}, apitest.NoEncoder)
}
