package document_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/surface/api/apitest"
	"parley/internal/workspace/document"
)

const plan = "# Soil\n\nclay\n\n## Drains\n\ntwo\n\n# Trees\n\napple\n"

func TestSectionsKeepTheirIDsThroughEveryKindOfChange(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		for _, typed := range []string{"", "plain", "Title\n=====\r\ntext  \r\n\r\n\r\n## Two ##\n```\n# code", "\uFEFF\n\n# A\n###### six\n"} {
			write(c.ada.Agent, M{"markdown": typed}).read().Is("markdown", typed).Is("version", 1).Is("visibility", "internal")
		}

		p := write(c.ada.Agent, M{"markdown": plan})
		soil, drains, trees := p.section(0), p.section(1), p.section(2)
		p.read().Is("sections.1.parentId", soil)
		p.try("edit_document", M{"sectionId": soil, "markdown": "loam"}).Refused("baseVersion")
		p.try("edit_document", M{"sectionId": soil, "markdown": "loam", "baseVersion": 9}).Refused("no version 9")
		p.edit(M{"sectionId": soil, "markdown": "clay", "baseVersion": 1}).Is("status", "unchanged")
		p.edit(M{"sectionId": trees, "markdown": "apple\n\n##### Deep\n\n###### Deeper", "baseVersion": 1}).Is("version", 2)
		p.read().Is("sections.3.heading", "Deep").Is("sections.3.body", "###### Deeper").Is("sections.3.parentId", trees)
		p.try("edit_document", M{"action": "move", "sectionId": trees, "depth": 2}).Refused("1 to 5 deep")
		p.try("edit_document", M{"action": "move", "sectionId": soil, "after": drains}).Refused("within itself")
		p.try("edit_document", M{"action": "add", "markdown": "loose"}).Refused("needs a heading")
		p.edit(M{"action": "move", "sectionId": soil, "after": trees})
		p.edit(M{"action": "add", "heading": "Bees", "markdown": "hive", "after": trees})
		p.edit(M{"action": "add", "markdown": "Hello", "after": "start"})
		p.edit(M{"action": "delete", "sectionId": trees, "baseVersion": 5})
		p.edit(M{"action": "rename", "title": " Our\nplan "})
		p.read().Is("markdown", "Hello\n\n# Bees\n\nhive\n\n# Soil\n\nclay\n\n## Drains\n\ntwo\n").Is("title", "Our plan").Is("version", 7)

		bees := p.section(1)
		p.edit(M{"baseVersion": 7, "markdown": "# Bees too\nhive wax\n# New\nnew\n# Ground\nclay\n### Drains\nthree"})
		ids := column(p.read(), "sections", "sectionId")
		equal(t, "ids after a replace", []string{ids[0], ids[2], ids[3]}, bees, soil, drains)
		equal(t, "a section's history", column(p.must("list_document_versions", M{"sectionId": drains}), "versions", "action"), "replace", "create")
		diff := p.must("diff_document", M{})
		equal(t, "differences", column(diff, "differences", "kind"), "changed", "added", "changed", "changed", "removed")
		equal(t, "words", column(diff, "differences.0.body", "text"), "hive", " wax")

		p.must("read_document", M{"version": 1}).Is("markdown", plan).Is("title", "Notes").Is("latestVersion", 8)
		p.edit(M{"action": "restore", "version": 1}).Is("version", 9)
		equal(t, "ids after a restore", column(p.read().Is("markdown", plan).Is("title", "Notes"), "sections", "sectionId"), soil, drains, trees)
		if stored := c.count(`SELECT count(*) FROM document_revisions WHERE document_id = $1 AND version IN (3, 6)`, p.id); stored != 0 {
			t.Errorf("a move and a deletion stored %d texts", stored)
		}
		c.verify()
	})
}

func TestAStaleEditConflictsAndKeepsBothTexts(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		ada := write(c.ada.Browser, M{"markdown": plan, "roomId": c.room})
		ben, soil, drains, trees := ada.as(c.ben.Browser), ada.section(0), ada.section(1), ada.section(2)
		ada.edit(M{"sectionId": soil, "markdown": "loam", "baseVersion": 1})
		ben.edit(M{"sectionId": trees, "markdown": "pear", "baseVersion": 1}).Is("version", 3)

		lost := ben.Do("PATCH", "/api/documents/"+ben.id, M{"sectionId": soil, "markdown": "sand", "baseVersion": 1}).Want(http.StatusConflict).
			Is("conflicts.0.base.body", "clay").Is("conflicts.0.current.body", "loam").Is("conflicts.0.proposed.body", "sand").Str("proposalId")
		ada.proposals(false).Is("proposals.0.state", "conflicted").Is("proposals.0.change.markdown", "sand")
		ada.try("review_document_proposal", M{"proposalId": lost, "approve": true}).Refused("meanwhile")
		ben.edit(M{"sectionId": soil, "markdown": "sandy loam", "baseVersion": 3, "resolves": lost})
		ada.proposals(true).Is("proposals.0.state", "merged").Is("proposals.0.decider.name", "Ben")

		ada.try("edit_document", M{"action": "delete", "sectionId": trees, "baseVersion": 1}).Refused("meanwhile").Is("conflicts.0.current.body", "pear")
		ada.edit(M{"action": "delete", "sectionId": drains, "baseVersion": 1})
		ben.try("edit_document", M{"sectionId": drains, "markdown": "four", "baseVersion": 4}).Refused("meanwhile").
			Is("conflicts.0.current", nil).Is("conflicts.0.proposed.body", "four")

		ben.try("edit_document", M{"markdown": strings.Replace(plan, "apple", "plum", 1), "baseVersion": 1}).Refused("meanwhile").Is("conflicts.0.sectionId", trees)
		if kept := column(ben.proposals(false), "proposals", "change.action"); !slices.Contains(kept, "replace") {
			t.Errorf("the waiting proposals are %q", kept)
		}
		ben.edit(M{"markdown": plan + "\n# Bees\n", "baseVersion": 1})
		ada.read().Is("markdown", "# Soil\n\nsandy loam\n\n# Trees\n\npear\n\n# Bees\n")
	})
}

func TestConcurrentEditsAllLandOrAreKept(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		const writers = 8
		p := write(c.ada.Browser, M{"markdown": strings.Repeat("# Part\n\nold\n\n", writers+1)})
		ids := column(p.read(), "sections", "sectionId")
		var all sync.WaitGroup
		for i := range 3 * writers {
			change := document.Change{DocumentID: p.id, BaseVersion: 1, SectionID: ids[min(i, writers)], Markdown: new(fmt.Sprint("new ", i))}
			if i >= 2*writers {
				change.Action, change.Heading = document.AddSection, new("Added")
			}
			all.Go(func() {
				_, err := c.Documents.Edit(t.Context(), access.Person(c.ada.ID), change)
				if contested := i >= writers && i < 2*writers; err != nil && !(contested && fault.Is(err, fault.Conflict)) {
					t.Error(err)
				}
			})
		}
		all.Wait()
		markdown := p.read().Is("version", 2*writers+2).Str("markdown")
		if strings.Count(markdown, "new ") != 2*writers+1 || strings.Contains(markdown, "old") || p.proposals(false).Len("proposals") != writers-1 {
			t.Errorf("an edit was lost: %s", markdown)
		}
	})
}

func TestAnAgentProposesWhereOthersHaveASay(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		agent := write(c.ada.Agent, M{"markdown": plan, "roomId": c.room})
		ben, soil := agent.as(c.ben.Browser), agent.section(0)
		agent.edit(M{"sectionId": soil, "markdown": "chalk", "baseVersion": 1}).Is("status", "written")
		ben.edit(M{"sectionId": agent.section(2), "markdown": "pear", "baseVersion": 2})
		first := agent.edit(M{"markdown": "# Soil\n\nloam\n\n## Drains\n\ntwo\n\n# Trees\n\npear\n", "baseVersion": 3}).Is("status", "proposed").Str("proposalId")
		second := agent.edit(M{"sectionId": soil, "markdown": "peat", "baseVersion": 3}).Str("proposalId")
		agent.try("edit_document", M{"action": "rename", "title": "Third"}).Refused("2 from one author")
		agent.try("review_document_proposal", M{"proposalId": first, "approve": true}).Refused("Only a person")
		agent.as(c.eve.Browser).try("review_document_proposal", M{"proposalId": first, "approve": true}).Refused("no such document")
		ben.read().Is("sections.0.body", "chalk").Is("waitingProposals", 2)

		ben.must("review_document_proposal", M{"proposalId": first, "approve": true}).Is("version", 4)
		ben.try("review_document_proposal", M{"proposalId": first, "approve": true}).Refused("already approved")
		ben.try("review_document_proposal", M{"proposalId": second, "approve": true}).Refused("meanwhile").Is("conflicts.0.current.body", "loam")
		ben.must("review_document_proposal", M{"proposalId": second, "approve": false})
		equal(t, "states", slices.Sorted(slices.Values(column(ben.proposals(true), "proposals", "state"))), "approved", "rejected")
		last := ben.must("list_document_versions", M{"sectionId": soil}).Is("versions.0.author.id", c.ada.AgentID).Is("versions.0.approver.name", "Ben")
		equal(t, "an approved edit's lineage", c.lineage(last.Str("versions.0.chainId"), last.Str("versions.0.eventId")),
			"document.section_written", "document.version_created", "document.edit_approved", "document.edit_proposed")

		private := write(c.ada.Browser, M{"markdown": "mine"})
		private.as(c.ada.Agent).edit(M{"markdown": "ours", "baseVersion": 1}).Is("status", "written")
		private.must("share_document", M{"readers": []string{c.ben.ID}})
		private.as(c.ada.Agent).edit(M{"markdown": "theirs", "baseVersion": 2}).Is("status", "proposed")
		reader := private.as(c.ben.Browser)
		reader.try("edit_document", M{"markdown": "Ben's", "baseVersion": 2}).Refused("write")
		reader.edit(M{"markdown": "\nours\n\n", "baseVersion": 2, "propose": true}).Is("status", "unchanged").Is("version", 2)
		wish := reader.edit(M{"markdown": "Ben's", "baseVersion": 2, "propose": true}).Str("proposalId")
		reader.try("review_document_proposal", M{"proposalId": wish, "approve": true}).Refused("may write")
		reader.must("review_document_proposal", M{"proposalId": wish, "approve": false})
		c.verify()
	}, apitest.Configure(func(config *app.Config) { config.DocumentLimits.Proposals = 8 }))
}

func TestADifferenceHoldsBothTexts(t *testing.T) {
	t.Parallel()
	holds := func(t interface{ Fatalf(string, ...any) }, before, after string) {
		sides := map[document.SpanKind]*strings.Builder{document.Added: {}, document.Removed: {}}
		for _, span := range document.Compare(before, after) {
			for without, side := range sides {
				if span.Kind != without {
					side.WriteString(span.Text)
				}
			}
		}
		if sides[document.Added].String() != before || sides[document.Removed].String() != after {
			t.Fatalf("the difference of %.200q and %.200q loses text", before, after)
		}
	}
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("ab \n,é\u0301語")), 0, 600, -1)
	rapid.Check(t, func(t *rapid.T) { holds(t, texts.Draw(t, "before"), texts.Draw(t, "after")) })
	holds(t, strings.Repeat("a b ", 50_000), strings.Repeat("b a a ", 30_000))
}
