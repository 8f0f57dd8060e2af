package document

import "encoding/json"

// storedChange is a change as its proposal keeps it. Of a whole new text it keeps only the sections
// that differ, since the rest are others' words, which must be erased with their accounts.
type storedChange struct {
	Change
	Sections []storedSection `json:"sections,omitzero"`
}

type storedSection struct {
	ID    string `json:"sectionId"`
	Depth int    `json:"depth"`
	Text  *Text  `json:"text,omitempty"`
}

func storedOf(change Change, tried trial) storedChange {
	stored := storedChange{Change: change}
	if stored.Resolves = ""; change.Action != Replace {
		return stored
	}
	was := tried.base.byID()
	stored.Markdown, stored.Sections = nil, []storedSection{}
	for _, section := range tried.wanted.sections {
		kept := storedSection{section.ID, section.Depth, &Text{section.Heading, section.Body}}
		if same(kept.Text, textIn(was, section.ID)) {
			kept.Text = nil
		}
		stored.Sections = append(stored.Sections, kept)
	}
	return stored
}

func unpack(stored []storedSection, base content) []Section {
	was, sections := base.byID(), make([]Section, len(stored))
	for i, kept := range stored {
		if sections[i] = was[kept.ID]; kept.Text != nil {
			sections[i] = Section{ID: kept.ID, Heading: kept.Text.Heading, Body: kept.Text.Body}
		}
		sections[i].Depth = kept.Depth
	}
	return sections
}

func decodeChange(encoded string) (stored storedChange) {
	_ = json.Unmarshal([]byte(encoded), &stored) // an erased one is empty
	stored.replacement = stored.Sections
	return stored
}
