package ui

import (
	"io/fs"
	"regexp"
	"testing"
)

// All areas' styles become one file, so a class that two of them define gets the look of both.
func TestNoTwoStyleSheetsDefineOneClass(t *testing.T) {
	definition, homes := regexp.MustCompile(`(?m)^(\.[\w-]+) \{`), map[string]string{}
	files, _ := fs.Glob(sources, "assets/css/*.css")
	for _, file := range files {
		css, _ := sources.ReadFile(file)
		for _, found := range definition.FindAllStringSubmatch(string(css), -1) {
			if home, known := homes[found[1]]; known && home != file {
				t.Errorf("%s is defined in %s and in %s", found[1], home, file)
			}
			homes[found[1]] = file
		}
	}
	if len(homes) == 0 {
		t.Error("no class was found")
	}
}
