package skill

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"parley/internal/core/access"
	"parley/internal/core/fault"
)

// Phrase words a call for the owner who must approve it, as an order with no
// full stop. It returns a pattern in which {name} stands for that argument, and
// so never puts an argument's text there itself. The arguments that it neither
// names nor deletes from the map are listed after it, so that none is hidden.
type Phrase func(arguments map[string]any) string

// Saying returns the definition with a Phrase that is always the same pattern.
func (d Definition) Saying(pattern string) Definition {
	d.Phrase = func(map[string]any) string { return pattern }
	return d
}

// Namer says what an id stands for, as far as the owner may see. It returns ""
// for one that would tell a person nothing.
type Namer func(ctx context.Context, owner access.Actor, id string) (string, error)

// Name has every argument of that name shown through namer. Call it while wiring.
func (g *Gate) Name(argument string, namer Namer) {
	if g.namers == nil {
		g.namers = map[string]Namer{}
	}
	g.namers[argument] = namer
}

var (
	placeholder = regexp.MustCompile(`\{\w+\}`)
	fieldName   = regexp.MustCompile(`^[a-z][A-Za-z0-9]{0,39}$`)
	hump        = regexp.MustCompile(`[A-Z]`)
)

// sentence says what approving a call would do.
func (g *Gate) sentence(ctx context.Context, owner access.Actor, name string, arguments map[string]any) (string, error) {
	rest, pattern := maps.Clone(arguments), "Run "+name
	s, err := g.Find(ctx, owner, name)
	if err != nil && !errors.Is(err, ErrNoTool) {
		return "", err
	}
	if s != nil && s.Phrase != nil {
		pattern = s.Phrase(rest)
	} else if s != nil && s.Description != "" {
		first, _, _ := strings.Cut(s.Description, ". ")
		pattern = strings.TrimSuffix(first, ".")
	}
	arguments = maps.Clone(rest) // as the phrase left them
	w := &writer{namers: g.namers, owner: owner}
	if strings.Contains(name, RemoteMark) { // its userId is none of ours
		w.namers = nil
	}
	text := placeholder.ReplaceAllStringFunc(pattern, func(found string) string {
		key := strings.Trim(found, "{}")
		delete(rest, key)
		return w.value(ctx, key, arguments[key])
	})
	if listed := w.fields(ctx, rest); listed != "" {
		text += " (" + listed + ")"
	}
	return text + ".", w.err
}

// writer puts arguments into words.
type writer struct {
	namers map[string]Namer
	owner  access.Actor
	err    error
}

func (w *writer) value(ctx context.Context, key string, value any) string {
	if _, isList := value.([]any); w.namers[key] != nil && !isList {
		id, _ := value.(string)
		name, err := w.namers[key](ctx, w.owner, id)
		if _, refused := errors.AsType[*fault.Error](err); refused {
			return "[not found]"
		}
		w.err = errors.Join(w.err, err)
		return name
	}
	switch value := value.(type) {
	case string:
		return Quote(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return map[bool]string{true: "yes", false: "no"}[value]
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = w.value(ctx, key, item)
		}
		if len(items) == 0 {
			return "none"
		}
		return strings.Join(items, ", ")
	case map[string]any:
		if listed := w.fields(ctx, value); listed != "" {
			return "[" + listed + "]"
		}
	}
	return ""
}

func (w *writer) fields(ctx context.Context, fields map[string]any) string {
	var listed []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if shown := w.value(ctx, key, fields[key]); shown != "" {
			listed = append(listed, label(key)+": "+shown)
		}
	}
	return strings.Join(listed, "; ")
}

// label makes "network" of networkId. The keys of a free map are the agent's own text.
func label(key string) string {
	if !fieldName.MatchString(key) {
		return Quote(key)
	}
	return strings.ToLower(hump.ReplaceAllString(strings.TrimSuffix(key, "Id"), " $0"))
}

// Plain makes one line of someone's text, with nothing in it that could close a
// quotation or reorder what follows.
func Plain(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Quotation_Mark, r) && r != '’':
			return '\''
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return ' '
		}
		return r
	}, text)), " ")
}

// Shortened reports whether the sentence leaves out part of a text. Nobody's own words can hold that mark.
func (a Approval) Shortened() bool {
	return strings.Contains(a.Sentence, "…” and ") && strings.Contains(a.Sentence, " more characters")
}

// Quote marks text as someone's own words, and says how much of it is left out.
func Quote(text string) string {
	const most = 400
	letters := []rune(Plain(text))
	if len(letters) > most {
		return fmt.Sprintf("“%s…” and %d more characters", string(letters[:most]), len(letters)-most)
	}
	return "“" + string(letters) + "”"
}
