package document_test

import (
	"bufio"
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/workspace/document"
)

func TestOnlyAPersonWidensWhoSeesADocument(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		agent := write(c.ada.Agent, M{"markdown": plan})
		ada, ben := agent.as(c.ada.Browser), agent.as(c.ben.Browser)
		agent.as(c.Admin("Root").Browser).missing()
		ada.try("share_document", M{"readers": []string{c.eve.ID}}).Refused("share a network or a room")
		ada.try("share_document", M{"visibility": "bureau"}).Refused("in a room")
		asked := agent.try("share_document", M{"writers": []string{c.ben.ID}})
		c.ada.Browser.MustTool("list_approvals", nil).Is("approvals.0.sentence", "Change who sees the document “Notes” (writers: Ben).")
		ben.missing()
		approve(c.ada, asked)
		ben.read().Is("may.write", true).Is("access", nil).Is("owner.name", "Ada")
		ben.try("share_document", M{"visibility": "public"}).Refused("manage_acl")
		ben.try("delete_document", M{}).Refused("delete")
		ben.edit(M{"action": "rename", "title": "Ours"})

		agent.must("share_document", M{"restrictions": []string{c.ben.ID}})
		ada.read().Is("access.restrictions.0.name", "Ben").Is("access.writers", []any{})
		ada.must("share_document", M{"visibility": "public"})
		ben.missing()
		agent.as(c.eve.Browser).read().Is("may.write", false)
		agent.try("share_document", M{"remove": []string{c.ben.ID}}).Refused("Only the owner")
		agent.try("bind_document", M{"roomId": c.room}).Refused("Only the owner")
		approve(c.ada, agent.try("delete_document", M{}))
		ada.missing()

		asked = c.ada.Agent.Tool("create_document", M{"title": "Notice", "visibility": "public"})
		c.eve.Browser.MustTool("list_documents", nil).Is("documents", []any{})
		paper{c.eve.Browser, approve(c.ada, asked).Str("result.documentId")}.read().Is("visibility", "public")
		write(c.ada.Agent, M{}).must("delete_document", M{})

		joint := write(c.ada.Agent, M{"roomId": c.room})
		joint.as(c.ben.Browser).edit(M{"action": "add", "heading": "Ben's work"})
		joint.must("share_document", M{"visibility": "internal"})
		joint.try("delete_document", M{}).Refused("Only the owner")
	})
}

func TestRoomsAndTheirAgentsHoldDocuments(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		guest := c.ada.NewAgent(apitest.AgentSpec{Actions: access.Intents})
		write(guest, M{"markdown": "mine"}).edit(M{"markdown": "still", "baseVersion": 1}).Is("status", "written")
		write(c.ada.Browser, M{}).as(guest).missing()

		sandbox := c.open(M{"title": "Pen", "sandbox": true}, c.ben)
		boxed := c.ada.NewAgent(apitest.AgentSpec{Autonomy: access.FullAutoSandbox})
		c.ada.Browser.MustTool("add_room_agent", M{"roomId": sandbox, "memberId": boxed.AgentID})
		boxed.Tool("create_document", M{"title": "Out"}).Refused("sandbox")
		boxed.Tool("create_document", M{"title": "Out", "roomId": c.room}).Refused("no such room")
		boxed.Tool("create_document", M{"title": "Out", "roomId": sandbox, "visibility": "public"}).Refused("beyond its room")
		inside := write(boxed, M{"roomId": sandbox, "binding": "result"})
		inside.read().Is("visibility", "bureau")
		inside.try("share_document", M{"readers": []string{c.ben.ID}}).Refused("beyond its room")
		inside.try("bind_document", M{}).Refused("sandbox")
		write(c.ben.Browser, M{"roomId": sandbox}).as(boxed).edit(M{"markdown": "free", "baseVersion": 1}).Is("status", "written")

		secretary := access.Staff("secretary", c.room)
		create := func(draft document.Draft) (paper, error) {
			draft.Title, draft.Markdown = "Lore", "grafting"
			made, err := store.Returning(t.Context(), c.DB(), func(tx *store.Tx) (document.Outcome, error) {
				return c.Documents.Create(t.Context(), tx, secretary, draft)
			})
			return paper{c.ben.Browser, made.DocumentID}, err
		}
		if _, err := create(document.Draft{Visibility: document.Public}); !errors.Is(err, document.ErrNeedsPerson) {
			t.Errorf("a built-in agent's public document: %v", err)
		}
		memory, err := create(document.Draft{Binding: document.Memory})
		if err != nil {
			t.Fatal(err)
		}
		memory.read().Is("visibility", "internal").Is("owner.id", c.room).Is("may.write", true).Is("may.share", false)
		memory.as(c.ada.Browser).try("bind_document", M{"roomId": sandbox}).Refused("stays there")

		hideout := c.open(M{"title": "Hideout", "parentId": c.room, "private": true})
		for _, id := range []string{hideout, c.open(M{"title": "Nook", "parentId": hideout})} {
			write(c.ada.Agent, M{"roomId": id, "binding": "result"}).as(c.ben.Browser).missing()
			c.ada.Agent.Tool("create_document", M{"title": "Out", "roomId": id, "visibility": "project"}).Refused("Only the owner")
		}

		result := write(c.ben.Browser, M{"markdown": "grafting", "readers": []string{c.ada.ID}})
		result.must("bind_document", M{"roomId": c.room, "binding": "result"})
		result.read().Is("visibility", "project")
		for binding, want := range map[string]string{"memory": memory.id, "result": result.id} {
			filter := M{"roomId": c.room, "binding": binding, "query": "grafting"}
			equal(t, "listed", column(c.ada.Browser.MustTool("list_documents", filter), "documents", "documentId"), want)
			equal(t, "found", column(c.ada.Browser.MustTool("search_documents", filter), "hits", "documentId"), want)
		}
		page := c.ada.Browser.MustTool("list_documents", M{"roomId": c.room, "limit": 1})
		next := c.ada.Browser.MustTool("list_documents", M{"roomId": c.room, "limit": 1, "cursor": page.Str("next")}).Is("next", nil)
		if next.Str("documents.0.documentId") == page.Str("documents.0.documentId") {
			t.Error("the second page repeats the first")
		}

		stream := c.ada.Browser.Open("GET", "/api/documents/"+result.id+"/stream", nil)
		defer stream.Body.Close() //nolint:errcheck // only read
		lines := bufio.NewScanner(stream.Body)
		await := func(text string) bool {
			for lines.Scan() {
				if strings.Contains(lines.Text(), text) {
					return true
				}
			}
			return false
		}
		await("connected")
		result.edit(M{"markdown": "budding", "baseVersion": 1})
		if !await("document.section_written") {
			t.Error("the stream told of no edit")
		}
		c.ada.Browser.MustTool("delete_room", M{"roomId": c.room})
		if await("document.bound") {
			t.Error("the stream outlasted the right to read")
		}
		memory.missing()
		result.as(c.ada.Browser).missing()
		result.read().Is("visibility", "internal").Is("roomId", nil)
	})
}

func TestADeletedAccountTakesItsWordsAlong(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		ada := write(c.ada.Browser, M{"markdown": plan, "roomId": c.room})
		ben, soil := ada.as(c.ben.Browser), ada.section(0)
		ben.edit(M{"sectionId": soil, "markdown": "zebra soil", "baseVersion": 1})
		ben.edit(M{"action": "add", "heading": "Zebra", "markdown": "zebra stripes"})
		ada.edit(M{"action": "restore", "version": 1})
		ada.edit(M{"action": "restore", "version": 3})
		ben.as(c.ben.Agent).edit(M{"action": "add", "heading": "Zebra foals"}).Is("status", "proposed")
		stale := "Preface\n\n" + ada.read().Str("markdown")
		waiting := ada.as(c.ada.Agent).edit(M{"markdown": stale, "baseVersion": 5}).Str("proposalId")
		private := write(c.ben.Browser, M{"title": "Zebra diary"})
		shared := write(c.ben.Browser, M{"title": "Zebra log", "markdown": "zebra", "roomId": c.room}).as(c.ada.Browser)
		named := write(c.ben.Browser, M{"markdown": "zebra", "writers": []string{c.ada.ID}}).as(c.ada.Browser)
		brief := paper{Client: c.ada.Browser}
		c.Write(func(tx *store.Tx) error {
			made, err := c.Documents.Create(t.Context(), tx, access.Staff("secretary", c.room), document.Draft{Title: "Brief", Parts: []document.Part{
				{Author: access.Person(c.ada.ID), Markdown: "# Ada\n\nseeks"}, {Author: access.Person(c.ben.ID), Markdown: "# Ben\n\noffers a zebra"},
			}})
			brief.id = made.DocumentID
			return err
		})
		export := c.ben.Browser.Do("GET", "/api/auth/export", nil).Want(http.StatusOK).Text
		for _, words := range []string{"Zebra diary", "zebra soil", "Zebra foals", "offers a zebra"} {
			if !strings.Contains(export, words) {
				t.Errorf("the export lacks %q", words)
			}
		}

		c.ben.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(http.StatusOK)
		ada.read().Is("sections.0.body", "clay").Is("sections.3.erased", true).Is("version", 6).Is("waitingProposals", 1)
		shared.read().Is("owner.id", c.room).Is("title", "Untitled document").Is("sections.0.erased", true)
		named.read().Is("owner.id", c.ada.ID)
		brief.read().Is("sections.0.body", "seeks").Is("sections.0.authorId", c.ada.ID).Is("sections.1.erased", true)
		ada.try("edit_document", M{"sectionId": soil, "markdown": "more soil", "baseVersion": 5}).Refused("meanwhile")
		ada.must("review_document_proposal", M{"proposalId": waiting, "approve": true})
		ada.edit(M{"action": "restore", "version": 3})
		equal(t, "erased words", column(c.ada.Browser.MustTool("search_documents", M{"query": "zebra"}), "hits", "snippet"))
		equal(t, "the text before them", column(c.ada.Browser.MustTool("search_documents", M{"query": "clay"}), "hits", "sectionId"), soil)
		traces := []string{
			`documents WHERE id = '` + private.id + `' OR lower(title)`, `document_revisions WHERE lower(heading || body)`, `document_proposals WHERE lower(change)`,
			map[bool]string{true: `document_index WHERE CAST(words AS TEXT)`, false: `document_words WHERE heading || body`}[c.DB().Postgres()],
		}
		for _, place := range traces {
			if left := c.count(`SELECT count(*) FROM ` + place + ` LIKE '%zebra%'`); left > 0 {
				t.Errorf("%d rows are left in %s", left, place)
			}
		}
		c.verify()
	})
}

func TestADenialTakesAwayOnlyWhatItSaysAndLasts(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		named := write(c.ada.Browser, M{"writers": []string{c.ben.ID}})
		named.must("share_document", M{"readOnly": []string{c.ben.ID}})
		named.as(c.ben.Browser).read().Is("may.propose", false)

		frozen, hidden := write(c.ada.Browser, M{"roomId": c.room, "binding": "working"}), write(c.ada.Browser, M{"roomId": c.room, "binding": "working"})
		frozen.must("share_document", M{"readOnly": []string{c.room}})
		hidden.must("share_document", M{"restrictions": []string{c.room}})
		for _, visibility := range []string{"internal", "bureau", "project", "public", "internal"} {
			frozen.must("share_document", M{"visibility": visibility})
			frozen.as(c.ben.Browser).read().Is("may.propose", false)
			hidden.must("share_document", M{"visibility": visibility})
			hidden.as(c.ben.Browser).missing()
		}
	})
}

func TestPeopleWhoShareOnlyARoomCanBlockEachOther(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		c.ada.Browser.MustTool("invite_to_room", M{"roomId": c.open(M{"title": "Read this, Ben"}), "userId": c.ben.ID})
		c.eve.Browser.Tool("block_person", M{"userId": c.ada.ID}).Refused("no such person")
		c.ben.Browser.MustTool("block_person", M{"userId": c.ada.ID})
		c.ben.Browser.MustTool("list_rooms", nil).Is("invitations", []any{})
		for owner, other := range map[*apitest.User]*apitest.User{c.ada: c.ben, c.ben: c.ada} {
			notes := write(owner.Browser, M{"roomId": c.room})
			notes.try("share_document", M{"readers": []string{other.ID}}).Refused("share a network or a room")
			notes.must("share_document", M{"restrictions": []string{other.ID}})
			notes.as(other.Browser).missing()
		}
	})
}

func TestARoomsStreamTellsOfTheDocumentsThatItsListenerMayRead(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		stream := c.ben.Browser.Open("GET", "/api/rooms/"+c.room+"/stream", nil)
		defer stream.Body.Close() //nolint:errcheck // only read
		lines := bufio.NewScanner(stream.Body)
		lines.Scan() // connected
		hidden, shown := write(c.ada.Browser, M{"roomId": c.room, "visibility": "internal"}), write(c.ada.Browser, M{"roomId": c.room})
		c.ada.Browser.MustTool("post_room_message", M{"roomId": c.room, "text": "Done."})
		var told string
		for !strings.Contains(told, "message_posted") && lines.Scan() {
			told += lines.Text()
		}
		if !strings.Contains(told, shown.id) || strings.Contains(told, hidden.id) {
			t.Errorf("the stream told %s", told)
		}
	})
}

func TestADeletedAccountLeavesNoWordInSQLitesFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := apitest.Start(t, store.Config{Dir: dir}, apitest.NoEncoder)
	ada, ben := s.User("Ada"), s.User("Ben")
	write(ben.Agent, M{"markdown": "An aardvark stays."})
	write(ada.Agent, M{"markdown": "# Okapi\n\n" + strings.Repeat("An okapi goes. ", 2000)})
	onDisk := func(word string) bool {
		files, _ := filepath.Glob(filepath.Join(dir, store.File+"*"))
		return slices.ContainsFunc(files, func(name string) bool {
			if strings.HasSuffix(name, "-shm") { // closing it would drop SQLite's locks, and it holds no text
				return false
			}
			content, err := os.ReadFile(name)
			return err != nil || bytes.Contains(content, []byte(word))
		})
	}
	before := onDisk("kapi")
	if err := s.Accounts.Delete(t.Context(), access.Person(ada.ID), apitest.Password); err != nil {
		t.Fatal(err)
	}
	if !before || onDisk("kapi") || !onDisk("aardvark") {
		t.Errorf("her words were there: %t, and are: %t; his are: %t", before, onDisk("kapi"), onDisk("aardvark"))
	}
	ben.Agent.MustTool("search_documents", M{"query": "aardvark"}).Is("hits.0.title", "Notes")
}
