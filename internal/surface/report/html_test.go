package report_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"parley/internal/discovery/summary"
	"parley/internal/surface/report"
)

func parsePage(t *testing.T, s *summary.Summary) *html.Node {
	t.Helper()
	page, err := html.Parse(written(t, report.HTML, s))
	must(t, err)
	return page
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// find returns the elements under root that a "tag", ".class" or "#id" names.
func find(root *html.Node, selector string) []*html.Node {
	var found []*html.Node
	for n := range root.Descendants() {
		names := []string{n.Data, "#" + attr(n, "id")}
		for class := range strings.FieldsSeq(attr(n, "class")) {
			names = append(names, "."+class)
		}
		if n.Type == html.ElementNode && slices.Contains(names, selector) {
			found = append(found, n)
		}
	}
	return found
}

func one(t *testing.T, root *html.Node, selector string) *html.Node {
	t.Helper()
	found := find(root, selector)
	if len(found) != 1 {
		t.Fatalf("%d elements are %s, want 1", len(found), selector)
	}
	return found[0]
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

func TestPageTellsTheWholeStory(t *testing.T) {
	page := parsePage(t, community())
	equal(t, "heading", textOf(one(t, page, "h1")), "Harbour makers")
	contains(t, textOf(one(t, page, ".counts")), "Introductions1", "2 of 3", "Unmatched1")
	contains(t, textOf(one(t, page, "#p1")), "bo@example.org", "Ana Reis", "Seeks what Bo offers", pianoReason)
	ana := one(t, page, "#p2")
	contains(t, textOf(ana), "Bo Lund", "Has what Ana seeks", "87.5", pianoReason)
	contains(t, textOf(one(t, ana, "details")), "Ana’s agent reaches outCould Bo teach Ana?", "Bo’s agent acceptsGladly.")
	contains(t, textOf(one(t, page, "#declined")), "Cy is in Oslo.", "Cy’s agent declinesToo far.")
	contains(t, textOf(one(t, page, "#unmatched")), "Cy Park", "Nobody else is in Oslo.")
	contains(t, textOf(one(t, page, "footer")), "all-MiniLM-L6-v2")
}

func TestPageWithoutIntroductions(t *testing.T) {
	s := community()
	s.Introductions = nil
	page := parsePage(t, s)
	contains(t, textOf(page), "No introductions", "Nobody else is in Oslo.")
	equal(t, "pictures", len(find(page, "figure")), 0)
}

func TestPageIsSelfContained(t *testing.T) {
	page := parsePage(t, community())
	for n := range page.Descendants() {
		// The policy would block a style attribute as well as a request.
		if attr(n, "src") != "" || attr(n, "style") != "" {
			t.Errorf("<%s> has attributes %v", n.Data, n.Attr)
		}
		if link := attr(n, "href"); link != "" {
			one(t, page, link)
		}
	}
	policy := attr(find(page, "meta")[1], "content")
	contains(t, policy, "default-src 'none'")
	for _, tag := range []string{"style", "script"} {
		sum := sha256.Sum256([]byte(textOf(one(t, page, tag))))
		contains(t, policy, tag+"-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	}
}

func TestPeoplesTextStaysText(t *testing.T) {
	shape := func(page *html.Node) (tags []string) {
		for n := range page.Descendants() {
			if n.Type == html.ElementNode {
				tags = append(tags, fmt.Sprint(n.Data, len(n.Attr)))
			}
		}
		return tags
	}
	harmless := shape(parsePage(t, saying("two words")))
	for _, text := range []string{
		"</title></svg><script>alert(1)</script> x",
		`"><img src=x onerror='alert(1)'>`,
		"<!-- &amp;\n{{.Title}}",
	} {
		page := parsePage(t, saying(text))
		equal(t, "elements with "+text, shape(page), harmless)
		for _, n := range find(page, ".text") {
			equal(t, "text", textOf(n), text)
		}
	}
}

func TestNamesakesKeepTheirOwnAgents(t *testing.T) {
	s := community()
	for i := range s.People {
		s.People[i].Name, s.People[i].Email = "Sam Lee", ""
	}
	contains(t, textOf(one(t, parsePage(t, s), "#p1")), "Sam Lee (2)’s agent reaches out", "Sam Lee (1)’s agent accepts")
}

func TestLongTextIsFoldedAndWhole(t *testing.T) {
	s := community()
	long := strings.Repeat("On tuning old pianos. ", 1400) + "The end."
	s.People[0].Intents[0].Text = long
	folded := one(t, parsePage(t, s), ".long")
	if shown := len(textOf(one(t, folded, "summary"))); shown > 300 {
		t.Errorf("%d bytes show before unfolding", shown)
	}
	equal(t, "the whole text is there", textOf(one(t, folded, ".text")) == long, true)
}

func TestPageSaysWhenItOmitsDeclinedPairs(t *testing.T) {
	s := community()
	s.Declined = slices.Repeat(s.Declined, 201)
	declined := one(t, parsePage(t, s), "#declined")
	equal(t, "pairs shown", len(find(declined, "article")), 200)
	contains(t, textOf(declined), "first 200 of 201")
}

func scan(t *testing.T, n *html.Node, key, format string, into ...any) {
	t.Helper()
	_, err := fmt.Sscanf(attr(n, key), format, into...)
	must(t, err)
}

// ink returns the rectangles that a node's circle and lines of text cover.
func ink(t *testing.T, node *html.Node) []image.Rectangle {
	t.Helper()
	var at image.Point
	scan(t, node, "transform", "translate(%d %d)", &at.X, &at.Y)
	covered := []image.Rectangle{image.Rect(-15, -15, 15, 15).Add(at)}
	for _, line := range find(one(t, node, ".name"), "tspan") {
		var x, y int
		scan(t, line, "x", "%d", &x)
		scan(t, line, "y", "%d", &y)
		width := 7 * len(textOf(line))
		x -= map[string]int{"middle": width / 2, "end": width}[attr(line.Parent, "text-anchor")]
		covered = append(covered, image.Rect(x, y-10, x+width, y+3).Add(at))
	}
	return covered
}

func TestNamesInThePictureNeverOverlap(t *testing.T) {
	for name, s := range map[string]*summary.Summary{
		"pair":  crowd(2, tree),
		"tree":  crowd(60, tree),
		"star":  crowd(70, func(int) int { return 0 }),
		"chain": crowd(30, func(i int) int { return i - 1 }),
	} {
		for _, drawing := range find(one(t, parsePage(t, s), ".groups"), "svg") {
			equal(t, name+" nodes", len(find(drawing, "a")), len(s.People))
			equal(t, name+" edges", len(find(drawing, ".peers")), len(s.Introductions))
			var x, y, width, height int
			scan(t, drawing, "viewBox", "%d %d %d %d", &x, &y, &width, &height)
			var taken []image.Rectangle
			for _, node := range find(drawing, "a") {
				covered := ink(t, node)
				for _, r := range covered {
					if slices.ContainsFunc(taken, r.Overlaps) || !r.In(image.Rect(x, y, x+width, y+height)) {
						t.Errorf("%s: %s at %v overlaps another or leaves the picture", name, attr(node, "href"), r)
					}
				}
				taken = append(taken, covered...)
			}
		}
	}
}

func TestArrowPointsAtTheSeeker(t *testing.T) {
	drawing := one(t, parsePage(t, community()), ".groups")
	var from, to, seeker image.Point
	scan(t, one(t, drawing, ".seeker-provider"), "d", "M%d %dL%d %d", &from.X, &from.Y, &to.X, &to.Y)
	for _, node := range find(drawing, "a") {
		if attr(node, "href") == "#p2" {
			scan(t, node, "transform", "translate(%d %d)", &seeker.X, &seeker.Y)
		}
	}
	if !to.Sub(seeker).In(image.Rect(-20, -20, 20, 20)) {
		t.Errorf("the arrow ends at %v, but the seeker is at %v", to, seeker)
	}
}

func TestLargeCommunityIsDrawnAsDots(t *testing.T) {
	picture := one(t, parsePage(t, crowd(500, tree)), ".groups")
	equal(t, "dots", len(find(picture, "circle")), 500)
	equal(t, "names", len(find(picture, "text")), 0)
}

func TestPageIsTheSameEveryTime(t *testing.T) {
	first, second := written(t, report.HTML, crowd(50, tree)), written(t, report.HTML, crowd(50, tree))
	equal(t, "same bytes", first.String() == second.String(), true)
}
