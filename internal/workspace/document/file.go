package document

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/outline"
	"parley/internal/core/skill"
	"parley/internal/workspace/room"
)

// Made answers the making of a document.
type Made struct {
	DocumentID string   `json:"documentId"`
	ChainID    string   `json:"chainId"`
	Version    int64    `json:"version"`
	URL        string   `json:"url"`
	Warnings   []string `json:"warnings,omitempty" doc:"What of a file could not be carried over"`
}

// Import makes a document of a file, by the skill create_document. The draft's title may be empty.
func (s *Service) Import(ctx context.Context, who access.Actor, draft Draft, fileName string, data []byte) (Made, error) {
	if draft.RoomID != "" { // before the slow part
		if _, err := room.Get(ctx, s.DB.Read(), who, draft.RoomID, acl.Create); err != nil {
			return Made{}, err
		}
	}
	imported, err := s.Converter.Import(ctx, fileName, data)
	if err != nil {
		return Made{}, err
	}
	draft.Markdown, draft.Format = imported.Markdown, imported.Format
	draft.Title = cmp.Or(strings.TrimSpace(draft.Title), clip(strings.TrimSpace(imported.Title), mostTitle), untitled)
	made, err := skill.Invoke[Made](ctx, s.Gate, who, "create_document", draft)
	made.Warnings = imported.Warnings
	return made, err
}

// File is an exported document.
type File struct {
	outline.Exported
	// Name is safe as the name of a file on any system.
	Name string
}

// Export writes a version of a document, the latest for 0, in a format: Markdown for "".
func (s *Service) Export(ctx context.Context, who access.Actor, id, format string, version int64) (File, error) {
	d, err := Get(ctx, s.DB.Read(), who, id, acl.Read)
	if err != nil {
		return File{}, err
	}
	c, err := load(ctx, s.DB.Read(), id, cmp.Or(version, d.Version))
	if err != nil {
		return File{}, err
	}
	exported, err := s.Converter.Export(ctx, cmp.Or(format, "markdown"), c.title.Heading, c.markdown())
	return File{exported, fileName(c.title.Heading) + "." + exported.Extension}, err
}

func fileName(title string) string {
	const most = 60 // characters: of four bytes each, they still fit every file system
	words := strings.FieldsFunc(title, func(c rune) bool { return !isWordPart(c) && !strings.ContainsRune("-_+#()", c) || unicode.IsControl(c) })
	return cmp.Or(strings.Trim(clip(strings.Join(words, " "), most), " -"), "document")
}

func clip(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at]
		}
	}
	return text
}
