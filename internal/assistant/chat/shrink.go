package chat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// clip cuts text to about size bytes, between characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}

// within returns the result with at most about size bytes of data, and of error.
func (r Result) within(size int) Result {
	if r.Error = clip(r.Error, size); len(r.Data) > size {
		r.Data, r.Shortened = shrink(r.Data, size), true
	}
	return r
}

// shrink cuts the long lists and texts in JSON until it fits. It stays JSON, with its ids whole.
func shrink(data json.RawMessage, size int) json.RawMessage {
	const idLength = 40
	if len(data) <= size {
		return data
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) == nil {
		for most := size; most > 0; most = most * 3 / 4 {
			if text := encode(trim(value, max(idLength, most), max(1, most/idLength))); len(text) <= size {
				return json.RawMessage(text)
			}
		}
	}
	return json.RawMessage(encode(clip(string(data), size/2)))
}

func trim(value any, letters, items int) any {
	switch value := value.(type) {
	case string:
		return clip(value, letters)
	case []any:
		kept := make([]any, min(items, len(value)))
		for i := range kept {
			kept[i] = trim(value[i], letters, items)
		}
		if len(kept) < len(value) {
			kept = append(kept, fmt.Sprintf("… and %d more", len(value)-len(kept)))
		}
		return kept
	case map[string]any:
		kept := make(map[string]any, len(value))
		for key, item := range value {
			if item != nil && item != "" {
				kept[key] = trim(item, letters, items)
			}
		}
		return kept
	}
	return value
}
