package connection

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// Mode is what the agent may do with a tool.
type Mode string

const (
	Allow Mode = "allow"
	Ask   Mode = "ask"
	Off   Mode = "off"
)

const (
	mostTools = 128
	// In characters, and the schema in bytes.
	longestToolName, longestDescription, longestSchema = 128, 1000, 16 << 10
	// With a prefix and the mark, within the 64 characters that models allow.
	longestSuffix = 44
)

// Tool is one of a connection's, in its server's words.
type Tool struct {
	Skill       string `json:"skill"`
	Name        string `json:"name"`
	Description string `json:"description"`
	ReadOnly    bool   `json:"readOnly"`
	Mode        Mode   `json:"mode"`
	// Changed means new or redefined since the person last chose.
	Changed bool `json:"changed"`
	// Digest names this definition of this tool.
	Digest string `json:"-"`
}

// catalogue is a server's tools, cut to the limits. Their skills have no prefix yet.
type catalogue struct {
	tools   []query.ConnectionTool
	leftOut int
}

func catalogueOf(offers []Offer, hider *strings.Replacer) (found catalogue) {
	taken := map[string]bool{}
	for _, offer := range offers {
		tool := query.ConnectionTool{Skill: suffix(offer.Name), Name: offer.Name, ReadOnly: offer.ReadOnly, InputSchema: hider.Replace(store.Storable(string(offer.Schema)))}
		var schema struct{ Type string }
		if len(found.tools) == mostTools || taken[tool.Skill] ||
			offer.Name == "" || len(offer.Name) > longestToolName || hider.Replace(store.Storable(offer.Name)) != offer.Name ||
			len(tool.InputSchema) > longestSchema || json.Unmarshal([]byte(tool.InputSchema), &schema) != nil || schema.Type != "object" {
			found.leftOut++
			continue
		}
		description := hider.Replace(store.Storable(offer.Description))
		tool.Description = clip(description, longestDescription)
		tool.Digest = store.HashSecret(fmt.Sprintf("%q %q %q %t", tool.Name, description, tool.InputSchema, tool.ReadOnly))
		found.tools, taken[tool.Skill] = append(found.tools, tool), true
	}
	return found
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// suffix fits a tool's name to what models take. A name that had to change ends in a digest, to stay its own.
func suffix(name string) string {
	const digits = 8
	fitted := notInName.ReplaceAllString(name, "_")
	if fitted == name && len(name) <= longestSuffix {
		return name
	}
	return fitted[:min(len(fitted), longestSuffix-digits-1)] + "_" + store.HashSecret(name)[:digits]
}

func clip(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return fmt.Sprintf("%s… [%d more characters]", string(letters[:most]), len(letters)-most)
	}
	return text
}

// compare returns the tools to store, and the skills that are gone. Only at the
// first look is a server's word that a tool only reads enough to let it run unasked.
func (c catalogue) compare(row query.Connection, stored []query.ConnectionTool) (fresh []query.ConnectionTool, gone []string) {
	before := map[string]query.ConnectionTool{}
	for _, tool := range stored {
		before[tool.Skill] = tool
	}
	for _, tool := range c.tools {
		tool.ConnectionID, tool.Skill = row.ID, row.Prefix+skill.RemoteMark+tool.Skill
		was := before[tool.Skill]
		delete(before, tool.Skill)
		if was.Digest == tool.Digest {
			continue
		}
		tool.Mode, tool.Changed = string(Ask), row.CheckedAt != 0
		if was.Mode == string(Off) {
			tool.Mode = was.Mode
		} else if tool.ReadOnly && !tool.Changed {
			tool.Mode = string(Allow)
		}
		fresh = append(fresh, tool)
	}
	for name, tool := range before {
		if tool.Mode != string(Off) { // so that it is still off if it comes back
			gone = append(gone, name)
		}
	}
	return fresh, gone
}

// record stores what a server offers. A yes to a tool as it was does not hold for what it has become.
func (s *Service) record(ctx context.Context, tx *store.Tx, row query.Connection, found catalogue) error {
	queries := query.New(tx)
	row, err := find(ctx, tx, row.PersonID, row.ID)
	if err != nil {
		return err
	}
	stored, err := queries.Tools(ctx, row.ID)
	if err != nil {
		return err
	}
	fresh, stale := found.compare(row, stored)
	for _, name := range stale {
		if err := queries.DeleteTool(ctx, query.DeleteToolParams{ConnectionID: row.ID, Skill: name}); err != nil {
			return fmt.Errorf("delete tool: %w", err)
		}
	}
	for _, tool := range fresh {
		if err := queries.PutTool(ctx, query.PutToolParams(tool)); err != nil {
			return fmt.Errorf("store tool: %w", err)
		}
		stale = append(stale, tool.Skill)
	}
	if err := queries.Checked(ctx, query.CheckedParams{ID: row.ID, Now: tx.Now, LeftOut: int64(found.leftOut)}); err != nil {
		return fmt.Errorf("update connection: %w", err)
	}
	return s.lapse(ctx, tx, row, stale)
}

func (s *Service) lapse(ctx context.Context, tx *store.Tx, row query.Connection, skills []string) error {
	return skill.LapseIf(ctx, tx, s.Bus, row.PersonID, func(name string, _ map[string]any) bool { return slices.Contains(skills, name) })
}

// Choose sets the modes of tools by their digests, so that a choice holds only for the definition that the person saw.
func (s *Service) Choose(ctx context.Context, who access.Actor, id string, modes map[string]Mode) error {
	row, err := s.own(ctx, who, id)
	if err != nil {
		return err
	}
	return s.change(ctx, who.Person, func(tx *store.Tx) error {
		stored, err := query.New(tx).Tools(ctx, id)
		if err != nil {
			return err
		}
		var off []string
		for digest, mode := range modes {
			i := slices.IndexFunc(stored, func(tool query.ConnectionTool) bool { return tool.Digest == digest })
			switch {
			case i < 0:
				return fault.New(fault.Conflict, "A tool has changed since you opened this page. Look again, then save.")
			case mode == Off:
				off = append(off, stored[i].Skill)
			case mode != Allow && mode != Ask:
				return fault.New(fault.Invalid, "A tool can be set to allow, ask or off.")
			}
			if err := query.New(tx).SetMode(ctx, query.SetModeParams{ConnectionID: id, Skill: stored[i].Skill, Mode: string(mode)}); err != nil {
				return fmt.Errorf("set mode: %w", err)
			}
		}
		if err := s.lapse(ctx, tx, row, off); err != nil {
			return err
		}
		return s.emit(ctx, tx, who, ModesChosen, row)
	})
}
