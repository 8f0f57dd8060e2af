package declared_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"parley/internal/workspace/declared"
)

func TestNoMessageCanPassForAnyOfParleysEvents(t *testing.T) {
	declaration, source, seen := regexp.MustCompile(`bus\.Type = "([^"]+)"`), os.DirFS("../.."), 0
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		for _, found := range declaration.FindAllStringSubmatch(string(code), -1) {
			// Skills own that prefix.
			if seen++; !strings.HasPrefix(found[1], "task.") && !declared.IsEventType(found[1]) {
				t.Errorf("%s, of %s, is in no family of events", found[1], path)
			}
		}
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("found %d types of event: %v", seen, err)
	}
}
