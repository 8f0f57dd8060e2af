package document

import (
	"strings"

	"parley/internal/core/outline"
	"parley/internal/core/store"
)

// match gives new text the ids of the sections that it continues: those with the same text, then the
// same heading, then the same body, and last those in the same place that share half their words.
func match(old []Section, parts []outline.Section) []Section {
	sections, taken := make([]Section, len(parts)), map[string]bool{OpeningID: true}
	for i, part := range parts {
		if sections[i] = (Section{Depth: part.Depth, Heading: part.Heading, Body: part.Body}); part.Depth == 0 {
			sections[i].ID = OpeningID
		}
	}
	for _, key := range []func(Section) string{
		func(s Section) string { return s.Heading + "\n" + s.Body },
		func(s Section) string { return s.Heading },
		func(s Section) string { return s.Body },
	} {
		free := map[string][]string{}
		for _, section := range old {
			if k := key(section); k != "" && !taken[section.ID] {
				free[k] = append(free[k], section.ID)
			}
		}
		for i, section := range sections {
			if k := key(section); section.ID == "" && len(free[k]) > 0 {
				sections[i].ID, free[k] = free[k][0], free[k][1:]
				taken[sections[i].ID] = true
			}
		}
	}

	follower, previous := map[string]Section{}, ""
	for _, section := range old {
		if section.ID != OpeningID {
			follower[previous], previous = section, section.ID
		}
	}
	previous = ""
	for i, section := range sections {
		if section.ID == OpeningID {
			continue
		} else if there := follower[previous]; section.ID == "" && there.ID != "" && !taken[there.ID] && alike(there, section) {
			sections[i].ID, taken[there.ID] = there.ID, true
		} else if section.ID == "" {
			sections[i].ID = store.NewID()
		}
		previous = sections[i].ID
	}
	return sections
}

func alike(one, other Section) bool {
	words := func(s Section) []string { return strings.Fields(strings.ToLower(s.Heading + " " + s.Body)) }
	ones, others := words(one), words(other)
	left, shared := map[string]int{}, 0
	for _, word := range ones {
		left[word]++
	}
	for _, word := range others {
		if left[word]--; left[word] >= 0 {
			shared++
		}
	}
	return 4*shared >= len(ones)+len(others)
}
