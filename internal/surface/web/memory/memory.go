// Package memory holds the pages on which people keep their agent's memory, and set its daily summary.
package memory

import (
	"fmt"
	"slices"

	"parley/internal/assistant/memory"
	"parley/internal/core/fault"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const home = "/settings/memory"

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET "+home, s.As("list_memories"), showList)
	s.Handle("GET "+home+"/download", s.As("list_memories"), func(v *site.Visit) error {
		file, err := s.Memory.Markdown(v, v.Who)
		if err != nil {
			return err
		}
		return v.Download("MEMORY.md", "text/markdown; charset=utf-8", file)
	})
	s.Handle("POST "+home, s.As("save_memory"), func(v *site.Visit) error {
		_, added, err := s.Memory.Save(v, v.Who, v.Text("text"))
		if !added {
			return v.Back("Your agent remembers that already.", err)
		}
		return v.Back("Remembered.", err)
	})
	s.Handle("GET "+home+"/{id}", s.As("list_memories"), showEntry)
	s.Handle("POST "+home+"/{id}", s.As("update_memory"), func(v *site.Visit) error {
		if _, err := s.Memory.Edit(v, v.Who, v.Path("id"), v.Text("text")); err != nil {
			return err
		}
		return v.Go(home, "Saved.")
	})
	s.Handle("POST "+home+"/{id}/remove", s.As("remove_memory"), func(v *site.Visit) error {
		_, err := s.Memory.Remove(v, v.Who, v.Path("id"))
		return v.Back("Forgotten.", err)
	})
	s.Handle("POST "+home+"/clear", s.As("remove_memory"), func(v *site.Visit) error {
		if err := s.Memory.RemoveAll(v, v.Who); err != nil {
			return err
		}
		return v.Go(home, "Your agent’s memory is empty.")
	})
	s.Handle("GET "+home+"/import", s.As("save_memory"), func(v *site.Visit) error { return v.Show("Import memories", importPage()) })
	s.Handle("POST "+home+"/import", s.As("save_memory"), importEntries)
	mountSummary(s)
}

func showList(v *site.Visit) error {
	entries, err := v.Site.Memory.List(v, v.Who)
	if err != nil {
		return err
	}
	return v.Show("Memory", listPage(entries, v.Paging("page", 30), usage(entries, v.Site.Memory.Limits)))
}

func usage(entries []memory.Entry, limits memory.Limits) string {
	percent := max(1, 100*memory.Size(entries)/limits.PersonBytes)
	return fmt.Sprintf("%s · %d%% full", ui.Count(len(entries), "memory", "memories"), percent)
}

func showEntry(v *site.Visit) error {
	entries, err := v.Site.Memory.List(v, v.Who)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(entries, func(entry memory.Entry) bool { return entry.ID == v.Path("id") })
	if i < 0 {
		return site.ErrNoPage
	}
	return v.Show("Edit a memory", editPage(entries[i]))
}

func importEntries(v *site.Visit) error {
	name, content, err := v.File("file")
	switch pasted := v.Text("text") != ""; {
	case err == nil && pasted:
		return fault.New(fault.Invalid, "Paste text or choose a file, not both.")
	case err != nil && !fault.Is(err, fault.Invalid):
		return err
	case err != nil && !pasted:
		return fault.New(fault.Invalid, "Paste some text or choose a file first.")
	case pasted:
		content = []byte(v.Raw("text"))
	}
	added, repeats, err := v.Site.Memory.Import(v, v.Who, name, content)
	if err != nil {
		return err
	}
	notice := "Imported " + ui.Count(added, "memory", "memories") + "."
	if repeats > 0 {
		notice += " Left out " + ui.Count(repeats, "repeat", "repeats") + "."
	}
	return v.Go(home, notice)
}
