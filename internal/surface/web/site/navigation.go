package site

import (
	"cmp"
	"slices"
	"strings"

	"parley/internal/surface/web/ui"
)

// Link is an entry of the navigation.
type Link struct {
	Label, Path, Icon string
	// Order places it. Tab puts it in a phone's bottom bar, which has room for four.
	Order int
	Tab   bool
	// Under lists further paths that belong to it, such as "/o/".
	Under []string
	// Count, if set, says how much waits there. It runs for every page, so it must be quick.
	Count func(*Visit) (int, error)
	// Shown, if set, says whether the visitor gets it.
	Shown func(*Visit) (bool, error)
}

// Link adds an entry to the navigation.
func (s *Site) Link(link Link) {
	s.links = append(s.links, link)
	slices.SortFunc(s.links, func(a, b Link) int { return cmp.Compare(a.Order, b.Order) })
}

func (v *Visit) navigation() (links []ui.Link, err error) {
	for _, link := range v.Site.links {
		if link.Shown != nil {
			if shown, err := link.Shown(v); err != nil {
				return nil, err
			} else if !shown {
				continue
			}
		}
		here := v.R.URL.Path
		entry := ui.Link{Label: link.Label, Path: link.Path, Icon: link.Icon, Tab: link.Tab}
		entry.Current = here == link.Path || strings.HasPrefix(here, link.Path+"/") ||
			slices.ContainsFunc(link.Under, func(path string) bool { return strings.HasPrefix(here, path) })
		if link.Count != nil {
			if entry.Count, err = link.Count(v); err != nil {
				return nil, err
			}
		}
		links = append(links, entry)
	}
	return links, nil
}
