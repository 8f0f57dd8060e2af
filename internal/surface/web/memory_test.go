package web_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestMemoryPagesKeepTextAsTextAndStrangersOut(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const hostile, home = "<img src=x onerror=alert(1)>", "/settings/memory"
		ana, bo := s.User("ana").Browser, s.User("bo").Browser
		ana.Do("POST", home, url.Values{"text": {hostile}}).Want(303)
		entry := home + "/" + ana.MustTool("list_memories", nil).Str("memories.0.memoryId")
		agentsPage(t, ana.Do("GET", home, nil).Want(200), "&lt;img")
		agentsPage(t, ana.Do("GET", entry, nil).Want(200), "&lt;img")
		bo.Do("GET", entry, nil).Want(404)
		bo.Do("POST", entry, url.Values{"text": {"Taken"}}).Want(404)
		bo.Do("POST", entry+"/remove", url.Values{}).Want(404)
		bo.Do("POST", home+"/clear", url.Values{}).Want(303)

		form := url.Values{"_page": {home + "/import"}}
		agentsPage(t, ana.Do("POST", home+"/import", form).Want(400), "Paste some text")
		form.Set("text", `["Tea", 7]`)
		agentsPage(t, ana.Do("POST", home+"/import", form).Want(400), "item 2 has no text", "Tea&#34;, 7]")
		export := ana.Do("GET", "/settings/export", nil).Want(200).Text
		bo.Do("POST", home+"/import", apitest.Upload{Field: "file", Name: "parley.json", Content: []byte(export)}).Want(303)
		for _, client := range []*apitest.Client{ana, bo} {
			if file := client.Do("GET", home+"/download", nil).Want(200); file.Text != "# Memory\n\n- "+hostile+"\n" {
				t.Errorf("downloaded %q", file.Text)
			}
		}
		ana.Do("POST", home+"/clear", url.Values{}).Want(303)
		ana.MustTool("list_memories", nil).Is("memories", []any{})
	}, apitest.NoEncoder)
}

func TestKeepingMemoryInABrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana := s.User("Ana Ruiz")
	file := filepath.Join(t.TempDir(), "MEMORY.md")
	if err := os.WriteFile(file, []byte("# Memory\n- I'm vegetarian\n- I share a wood kiln in Sintra with two other potters, and we fire it on the first Saturday of each month\n## Allergies\n- peanuts"), 0o600); err != nil {
		t.Fatal(err)
	}
	tab := webtest.Open(s, ana).Go("/settings/memory").See("Nothing remembered yet")
	tab.Fill("Something to remember", "I'm vegetarian").Enter().See("Remembered.")
	tab.Press("Import").See("Paste a list").Check("memory-import").Attach("Or choose a file", file).Press("Import").See("Imported 2 memories. Left out 1 repeat.")
	ana.Agent.MustTool("save_memory", apitest.M{"text": "Prefers calls before noon"})
	tab.See("Prefers calls before noon").Check("memory")
	tab.Press("Edit Allergies: peanuts").See("Edit a memory").Check("memory-edit").Fill("What to remember", "Allergic to cashews").Press("Save").See("Saved.").See("cashews")
	tab.Press("Forget I'm vegetarian").See("Forgotten.").Miss("vegetarian")
	tab.Press("Daily summary").See("Once a day").Tick("Send me a daily summary").Choose("At", "07:00").Press("Save").See("at 07:00").Check("summary")
}
