package document_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSearchTakesEveryCharacterAsText(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		var markdown strings.Builder
		for heading, body := range map[string]string{
			"cpp": "We write **C++17** here.", "c": "Vitamin C, and a+b.", "sharp": "Ask for C#, or a [tutor](https://example.org/hidden).",
			"accents": "Un café à Zürich, Straße in Łódź.", "cjk": "我们在北京大学开会。Go言語のガイド", "reversed": "京北 大", "korean": "서울에서 만나요", "hindi": "किताब",
			"operators": "cats AND dogs, NOT near: O'Brien's 100% 🐝", "long": strings.Repeat("filler ", 900) + "the Pruning knives " + strings.Repeat("padding ", 900),
		} {
			fmt.Fprintf(&markdown, "# %s\n\n%s\n\n", heading, body)
		}
		write(c.ada.Browser, M{"title": "Almanac of cats", "markdown": markdown.String()})
		for query, want := range map[string]string{
			"c++": "cpp", "C#": "sharp", "c": "c", "b": "c", "tutors": "sharp", "hidden": "", "CAFE zurich strasse lodz": "accents", "cafe\u0301": "accents",
			"北京": "cjk", "北京大学": "cjk", "京": "cjk,reversed", "ｶﾞｲﾄﾞ ＧＯ": "cjk", "서울": "korean", "किताब": "hindi", "कताब": "",
			"NOT": "operators", "cats OR dogs": "", "NEAR(cats dogs)": "operators", `"cats`: "operators", "-cats* & !dogs:^": "operators", "o’brien": "operators",
			"🐝": "operators", "almanac": "Almanac of cats", `"`: "", "'": "", `\`: "", "%": "", "++": "", "\u0301": "", "": "", strings.Repeat("x", 1000): "",
		} {
			got := slices.Sorted(slices.Values(column(c.ada.Agent.MustTool("search_documents", M{"query": query}), "hits", "heading")))
			if strings.Join(got, ",") != want {
				t.Errorf("%q finds %q, want %q", query, got, want)
			}
		}
		if either := c.ada.Agent.MustTool("search_documents", M{"query": "vitamin café nothing", "any": true}); either.Len("hits") != 2 {
			t.Errorf("any of three words: %s", either.Text)
		}
		snippet := c.ada.Agent.MustTool("search_documents", M{"query": "prune"}).Is("hits.0.title", "Almanac of cats").Str("hits.0.snippet")
		if !strings.Contains(snippet, "filler the Pruning knives padding") || len(snippet) > 240 {
			t.Errorf("the snippet is %q", snippet)
		}

		// Better matches that Ben may not see, and more that he is kept from, must not crowd out his one.
		better := strings.Repeat("# Quince\n\nquince\n\n", 60)
		write(c.ada.Browser, M{"markdown": better})
		write(c.ada.Browser, M{"markdown": better, "roomId": c.room}).must("share_document", M{"restrictions": []string{c.ben.ID}})
		his := write(c.ada.Browser, M{"markdown": "Of all that grows here, the quince is the last to ripen.", "roomId": c.room})
		equal(t, "Ben's hits", column(c.ben.Browser.MustTool("search_documents", M{"query": "quince"}), "hits", "documentId"), his.id)
		c.ada.Browser.MustTool("search_documents", M{"query": "quince"}).Is("hits.19.heading", "Quince").Is("hits.20", nil)
	})
}

func TestAReaderWhoSeesLittleFindsWhatTheyAreGivenAndNotWhatIsTaken(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		write(c.ada.Browser, M{"title": "Hidden", "markdown": strings.Repeat("# Quince\n\nQuince quince.\n\n", 50)})
		id := c.open(M{"title": "Orchard"})
		write(c.ada.Browser, M{"title": "Shared", "markdown": "One quince among many other words.", "roomId": id})
		finds := func(want ...string) {
			t.Helper()
			for range 2 { // the second time from what is remembered
				equal(t, "found", column(c.ben.Browser.MustTool("search_documents", M{"query": "quince"}), "hits", "title"), want...)
			}
		}
		finds()
		c.ben.Browser.MustTool("join_room", M{"code": c.ada.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")})
		finds("Shared")
		write(c.ada.Browser, M{"title": "Later", "markdown": "Quince, quince.", "roomId": id})
		finds("Later", "Shared")
		c.ada.Browser.MustTool("remove_room_member", M{"roomId": id, "memberId": c.ben.ID})
		finds()
	})
}
