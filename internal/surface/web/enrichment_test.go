package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestACVBecomesFactsThatAreSharedWhereTheirPersonChooses(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana"), s.User("Bo")
	settingsNetwork(ana, bo)
	cv, err := filepath.Abs("../../discovery/enrichment/testdata/cv.md")
	brief := filepath.Join(t.TempDir(), "brief.txt")
	if err != nil || os.WriteFile(brief, []byte("We need a treasurer for our garden."), 0o600) != nil {
		t.Fatal("the files cannot be had")
	}
	tab := webtest.Open(s, ana).Go("/settings").Press("Draft them from your CV").See("Nothing is saved until").Check("profile-add")
	tab.Attach("Your CV", cv).Press("Read my CV").See("Is this you?").Check("profile-draft")
	tab.Fill("Fact 3", "I build <b>pipelines</b>").Choose("What to do with fact 5", "Drop").Choose("What to do with fact 6", "Keep private")
	tab.Press("Save to my profile").See("14 facts are new").Check("profile-sharing")
	tab.Press("Lisbon Makers: I am skilled in Python").Until("the fact is kept back", `() => !!document.querySelector('[aria-label^="Lisbon"][aria-pressed=false]')`)
	tab.Press("Private: I speak English").Until("the fact is private", `() => document.querySelectorAll('[aria-label^="Private"][aria-pressed=true]').length === 2`)
	agentsPage(t, bo.Browser.Do("GET", "/u/"+ana.ID, nil), "I build &lt;b&gt;pipelines", "Fretado", "Porto", "!Marta", "!Norte", "!fraud", "!Python", "!English")

	tab.Go("/settings/add").Fill("A page about you", s.URL).Press("Read the page").See("not on the public internet")
	tab.Go("/intents/import").Check("intents-import").Attach("A file", brief).Press("Read the file").See("Is this right?").See("treasurer")
}
