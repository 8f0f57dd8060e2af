package document_test

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"parley/internal/app"
	"parley/internal/surface/api/apitest"
)

func TestFilesComeAndGoAndABadOneLeavesNothing(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		upload := func(query, name, content string) *apitest.Reply {
			return c.ada.Agent.Do("POST", "/api/documents/import"+query, apitest.Upload{Field: "file", Name: name, Content: []byte(content)})
		}
		var varied strings.Builder
		for i := range 30_000 {
			fmt.Fprintf(&varied, "%040d ", i)
		}
		rows := func() int {
			return c.count(`SELECT (SELECT count(*) FROM documents) + (SELECT count(*) FROM document_revisions) + (SELECT count(*) FROM document_index) +
				(SELECT count(*) FROM access_rules) + (SELECT count(*) FROM access_parents) + (SELECT count(*) FROM events)`)
		}
		before := rows()
		for _, bad := range []struct{ query, name, content, says string }{
			{"", "empty.md", "", ""},
			{"", "cut.docx", "PK\x03\x04 and then nothing", ""},
			{"", "many.md", strings.Repeat("# Part\n", 6), "at most 5 sections"},
			{"", "long.md", strings.Repeat("long ", 300_000), "at most 1300000 bytes"},
			{"", "huge.md", strings.Repeat("huge ", 500_000), "An upload can be at most"},
			{"", "varied.md", "# First\n\nfine\n\n# Second\n\n" + varied.String(), "Divide it"},
			{"", "cells.csv", strings.Repeat("a,b,c,d\n", 100_000), "limit of 8 MB"},
			{"?binding=memory", "fine.md", plan, "needs a roomId"},
		} {
			upload(bad.query, bad.name, bad.content).Want(http.StatusBadRequest).Refused(bad.says)
		}
		if after := rows(); after != before {
			t.Errorf("bad files left %d rows", after-before)
		}

		form := apitest.Upload{Field: "file", Name: "plan.md", Content: []byte(plan), Values: url.Values{"roomId": {c.room}, "title": {"From the form"}}}
		p := paper{c.ben.Browser, c.ada.Agent.Do("POST", "/api/documents/import?binding=working", form).Want(http.StatusCreated).Str("documentId")}
		p.read().Is("title", "From the form").Is("binding", "working")
		p.edit(M{"action": "rename", "title": `../Plän "B"; x=y`})
		path := "/api/documents/" + p.id + "/export?format="
		file := p.Do("GET", path+"markdown", nil).Want(http.StatusOK)
		if kind, named, err := mime.ParseMediaType(file.Header.Get("Content-Disposition")); err != nil || kind != "attachment" || named["filename"] != "Plän B x y.md" || file.Text != plan {
			t.Errorf("the export is %q, with %v", file.Text, file.Header)
		}
		again := paper{c.ada.Agent, upload("", "again.docx", p.Do("GET", path+"docx", nil).Want(http.StatusOK).Text).Want(http.StatusCreated).Str("documentId")}
		equal(t, "headings", column(again.read().Is("format", "docx"), "sections", "heading"), "Soil", "Drains", "Trees")
		upload("", "third.md", plan).Want(http.StatusConflict).Refused("at most 2 documents")
		p.Do("GET", path+"rtf", nil).Want(http.StatusBadRequest)
		c.eve.Browser.Do("GET", path+"markdown", nil).Want(http.StatusNotFound)

		p.edit(M{"markdown": "A letter that no font has: \U00016B00", "baseVersion": 2})
		var warnings []string
		if err := json.Unmarshal([]byte(p.Do("GET", path+"pdf", nil).Want(http.StatusOK).Header.Get("Parley-Warnings")), &warnings); err != nil {
			t.Fatal(err)
		}
		p.Do("GET", "/api/documents/"+p.id+"/export/check?format=pdf", nil).Is("warnings", warnings)
		p.edit(M{"markdown": "```\n" + strings.Repeat("\n", 20_000) + "end", "baseVersion": 3})
		p.Do("GET", path+"pdf", nil).Want(http.StatusBadRequest).Refused("limit of 8 MB")
	}, apitest.Configure(func(config *app.Config) {
		config.ImportLimits.UnpackedBytes = 8 << 20
		config.DocumentLimits.Sections, config.DocumentLimits.Bytes, config.DocumentLimits.PerMaker, config.Limits.UploadBytes = 5, 1_300_000, 2, 2_000_000
	}))
}
