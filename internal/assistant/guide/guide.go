// Package guide holds SKILL.md files: instructions that a model sees listed by
// their descriptions, and reads when it needs one.
package guide

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"parley/internal/core/access"
	"parley/internal/core/charset"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
)

const (
	fileName  = "SKILL.md"
	mostBytes = 64 << 10
	// Every prompt carries every description.
	longestDescription, mostGuides = 1024, 50
)

//go:embed guides
var builtIn embed.FS

// Guide is one SKILL.md.
type Guide struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Text        string `json:"text" yaml:"-"`
}

// Shelf holds a server's guides, by name.
type Shelf map[string]Guide

// Load reads the built-in guides and, unless dir is empty, the operator's, which replace those of the same name.
func Load(dir string) (Shelf, error) {
	shelf, err := readAll(builtIn, "guides/*/"+fileName)
	if err != nil || dir == "" {
		return shelf, err
	}
	own, err := readAll(os.DirFS(dir), "*/"+fileName, fileName)
	switch {
	case err != nil:
		return nil, fault.New(fault.Invalid, "the guides in %s: %v", dir, err)
	case len(own) == 0:
		return nil, fault.New(fault.Invalid, "%s holds no guide: each is a file NAME/%s", dir, fileName)
	case len(own) > mostGuides:
		return nil, fault.New(fault.Invalid, "%s holds %d guides, and the limit is %d", dir, len(own), mostGuides)
	}
	maps.Copy(shelf, own)
	return shelf, nil
}

func readAll(files fs.FS, patterns ...string) (Shelf, error) {
	shelf := Shelf{}
	for _, pattern := range patterns {
		found, err := fs.Glob(files, pattern)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			guide, err := read(files, file)
			if _, twice := shelf[guide.Name]; err == nil && twice {
				err = fmt.Errorf("another guide is named %s too", guide.Name)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			shelf[guide.Name] = guide
		}
	}
	return shelf, nil
}

var (
	frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)`)
	validName   = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)
)

func read(files fs.FS, file string) (guide Guide, err error) {
	content, err := fs.ReadFile(files, file)
	if err != nil {
		return guide, err
	} else if len(content) > mostBytes {
		return guide, fmt.Errorf("a guide can be at most %d KB", mostBytes>>10)
	}
	text, _, err := charset.Decode(content)
	if err != nil {
		return guide, err
	}
	parts := frontMatter.FindStringSubmatch(text)
	if parts == nil {
		return guide, errors.New("it must start with a name and a description, between two lines of ---")
	}
	if err := yaml.Unmarshal([]byte("\n"+parts[1]), &guide); err != nil { // so that its line numbers are the file's
		return guide, fmt.Errorf("%w (a value that holds a colon needs quotes)", err)
	}
	guide.Description, guide.Text = strings.Join(strings.Fields(guide.Description), " "), strings.TrimSpace(parts[2])
	switch {
	case !validName.MatchString(guide.Name):
		return guide, errors.New("its name must be up to 64 lower-case letters, digits and hyphens")
	case guide.Description == "" || utf8.RuneCountInString(guide.Description) > longestDescription:
		return guide, fmt.Errorf("its description must have 1 to %d characters", longestDescription)
	case guide.Text == "":
		return guide, errors.New("it has no instructions after its front matter")
	}
	return guide, nil
}

func (s Shelf) names() []string { return slices.Sorted(maps.Keys(s)) }

// List returns the guides in order of name.
func (s Shelf) List() (guides []Guide) {
	for _, name := range s.names() {
		guides = append(guides, s[name])
	}
	return guides
}

// Skills returns read_guide.
func (s Shelf) Skills() []*skill.Skill {
	type request struct {
		Name string `json:"name" maxLength:"100"`
	}
	return []*skill.Skill{skill.Define(skill.Definition{
		Name: "read_guide", Description: "Read one of the listed guides, before doing what it is about.",
		Needs: access.Need{Browser: true, CLI: true, Agent: true, BuiltIn: true},
	}, func(_ context.Context, _ access.Actor, in request) (Guide, error) {
		guide, there := s[strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(in.Name)))]
		if !there {
			return guide, fault.New(fault.NotFound, "There is no such guide. These exist: %s.", strings.Join(s.names(), ", "))
		}
		return guide, nil
	})}
}
