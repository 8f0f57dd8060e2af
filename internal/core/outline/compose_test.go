package outline_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/core/outline"
)

func TestEscapedTextReadsAsItWasTyped(t *testing.T) {
	pieces := strings.Split("a|1|.|)|(|-|+|=|#|*|_|`|\\|[|]|<b>|>|&amp;|~|!|:|http://|www.|@| |\n|é", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		if got, want := outline.PlainText(outline.Escape(text)), strings.Join(strings.Fields(text), " "); got != want {
			t.Fatalf("%q reads as %q", want, got)
		}
	})
}

func TestItemsAreReadAsPeopleTypeThem(t *testing.T) {
	items, rest := outline.Items("Do:\n2) one\n   - nested\n• two\n- [x] three\n* * *\n```\n- code\n```\n> - quoted")
	if !slices.Equal(items, []string{"one - nested", "two", "three"}) || rest != "Do:\n* * *\n```\n- code\n```\n> - quoted\n" {
		t.Errorf("got %q and %q", items, rest)
	}
}

func TestTextUnderASectionCannotLeaveIt(t *testing.T) {
	if got := outline.Under(2, "# A\n\n## B\n\n```\nopen"); got != "### A\n\n#### B\n\n```\nopen\n```" {
		t.Errorf("got %q", got)
	}
}
