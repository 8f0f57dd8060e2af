package declared

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"parley/internal/core/access"
	"parley/internal/core/charset"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// Declaration is a skill as its YAML gives it.
type Declaration struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Terms

	line int
}

// Parse reads the skills of a text, each a YAML document of its own.
func Parse(text string, limits Limits) ([]Declaration, error) {
	if len(text) > limits.Bytes {
		return nil, fault.New(fault.Invalid, "The YAML can be at most %d bytes. Declare its skills a few at a time.", limits.Bytes)
	}
	text, _, err := charset.Decode([]byte(text))
	if err != nil {
		return nil, fault.New(fault.Invalid, "That is not YAML: %s.", err)
	}
	text = fence.ReplaceAllString(pasted.Replace(text), "")
	documents, err := decode(text)
	if err != nil {
		return nil, syntaxError(text, err)
	}
	var found []Declaration
	for _, document := range documents {
		if document.ShortTag() == nullTag {
			continue
		}
		r := reader{fieldsLeft: limits.Fields, limits: limits}
		d := r.document(document)
		if slices.ContainsFunc(found, func(other Declaration) bool { return other.Name == d.Name }) {
			r.fail(d.line, "the skill %s is declared twice", d.Name)
		}
		if r.err != nil {
			return nil, r.err
		}
		found = append(found, d)
	}
	if len(found) == 0 {
		return nil, fault.New(fault.Invalid, "The YAML declares no skill. Start one with the line “skill:”.")
	}
	return found, nil
}

// What joining files, or copying from a page, leaves in a text. Taking it out keeps the numbers of the lines.
var (
	pasted = strings.NewReplacer("\n\uFEFF", "\n", "\u00A0", " ")
	fence  = regexp.MustCompile("(?mi)^```(ya?ml)? *$")
)

// decode leaves aliases as they are. The reader follows them only as far as its limits allow.
func decode(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

var errorPlace = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxError finds the line at which the text goes wrong. The library often names none, or the one where the block began.
func syntaxError(text string, err error) error {
	cause := func(err error) string { return errorPlace.ReplaceAllString(err.Error(), "") }
	lines := slices.Collect(strings.Lines(text))
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, early := decode(strings.Join(lines[:i+1], ""))
		return early != nil && cause(early) == cause(err)
	})
	if strings.HasPrefix(strings.TrimLeft(lines[at], " "), "\t") {
		return atLine(at+1, "it is indented with a tab, where YAML takes only spaces")
	}
	return atLine(at+1, "this is not YAML: %s", cause(err))
}

func atLine(line int, format string, args ...any) error {
	return fault.With(fault.New(fault.Invalid, "Line %d: %s.", line, fmt.Sprintf(format, args...)), map[string]any{"line": line})
}

const (
	nullTag = "!!null"
	// A call's type, "task." and the name, must fit the bus.
	mostName, mostNames, mostDescription, mostDepth = 59, 16, 2000, 5
)

var (
	skillKeys = []string{"name", "description", "agent_role", "agent_specialization", "input_schema", "output_schema", "autonomy", "allowed_after", "audit_level"}
	busName   = regexp.MustCompile(`^[a-z]([a-z0-9_.-]*[a-z0-9])?$`)
	fieldName = regexp.MustCompile(`^[\pL_][\pL\pM\pN_-]{0,63}$`)
	optional  = regexp.MustCompile(`\s*\(\s*optional\s*\)$`)
	listOf    = regexp.MustCompile(`^(?:list|array)\s*(?:\[(.+)\]|<(.+)>|\sof\s(.+))$`)
	kinds     = map[string]Kind{
		"string": String, "str": String, "text": String, "integer": Integer, "int": Integer, "float": Float, "number": Float,
		"boolean": Boolean, "bool": Boolean, "list": List, "array": List, "object": Object, "dict": Object, "map": Object, "any": Any,
	}
)

// reader reads one skill. It keeps its first error, and reads no further after it.
type reader struct {
	limits     Limits
	fieldsLeft int
	err        error
}

func (r *reader) fail(line int, format string, args ...any) {
	if r.err == nil {
		r.err = atLine(line, format, args...)
	}
}

func followed(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries visits the keys of a mapping, in order. An empty value is an empty mapping.
func (r *reader) entries(node *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if node.Kind != yaml.MappingNode && node.ShortTag() != nullTag {
		r.fail(node.Line, "%s must be lines of “key: value”", what)
	}
	seen := map[string]bool{}
	for i := 0; i < len(node.Content) && r.err == nil; i += 2 {
		key := followed(node.Content[i])
		if seen[key.Value] && key.Value == "skill" {
			r.fail(key.Line, "put a line of --- between two skills")
		} else if seen[key.Value] {
			r.fail(key.Line, "%s has the key %s twice", what, skill.Quote(key.Value))
		}
		seen[key.Value] = true
		visit(key, followed(node.Content[i+1]))
	}
}

func (r *reader) document(node *yaml.Node) Declaration {
	d := Declaration{line: node.Line, Terms: Terms{
		Specialisations: []string{}, Input: Schema{}, Output: Schema{}, AllowedAfter: []string{},
		Autonomy: access.ApproveBeforeExecution.String(), Audit: AuditStandard,
	}}
	r.entries(node, "a document", func(key, value *yaml.Node) {
		if key.Value != "skill" {
			r.fail(key.Line, "%s is no key here. A document has only “skill:”, with the rest indented under it", skill.Quote(key.Value))
		}
		r.entries(value, "skill", func(key, value *yaml.Node) { r.setting(&d, key, value) })
	})
	if d.Name == "" {
		r.fail(node.Line, "the skill needs a name")
	} else if d.Description == "" {
		r.fail(node.Line, "the skill %s needs a description", d.Name)
	}
	return d
}

func (r *reader) setting(d *Declaration, key, value *yaml.Node) {
	switch what := key.Value; what {
	case "name":
		d.Name, d.line = r.name(value, what, mostName), key.Line
	case "description":
		if d.Description = r.text(value, what); len([]rune(d.Description)) > mostDescription {
			r.fail(value.Line, "a description can have at most %d characters", mostDescription)
		}
	case "agent_role":
		if value.ShortTag() != nullTag {
			d.Role = r.name(value, what, 64)
		}
	case "agent_specialization":
		d.Specialisations = r.names(value, what)
	case "input_schema":
		d.Input = r.schema(value, what, 1)
	case "output_schema":
		d.Output = r.schema(value, what, 1)
	case "autonomy":
		d.Autonomy = r.text(value, what)
		if _, err := access.ParseAutonomy(d.Autonomy); err != nil {
			r.fail(value.Line, "%s", strings.TrimSuffix(err.Error(), "."))
		}
	case "allowed_after":
		d.AllowedAfter = r.names(value, what)
	case "audit_level":
		if d.Audit = Audit(r.text(value, what)); !slices.Contains([]Audit{AuditFull, AuditStandard, AuditMinimal}, d.Audit) {
			r.fail(value.Line, "%s is no audit level. Use full, standard or minimal", skill.Quote(string(d.Audit)))
		}
	default:
		r.fail(key.Line, "%s is no key of a skill. Use %s", skill.Quote(what), strings.Join(skillKeys, ", "))
	}
}

func (r *reader) text(node *yaml.Node, what string) string {
	switch {
	case node.Kind != yaml.ScalarNode:
		r.fail(node.Line, "%s must be one piece of text", what)
	case store.CheckText("", node.Value) != nil:
		r.fail(node.Line, "%s holds a character that cannot be stored", what)
	case node.ShortTag() != nullTag:
		return strings.TrimSpace(node.Value)
	}
	return ""
}

func (r *reader) name(node *yaml.Node, what string, most int) string {
	name := r.text(node, what)
	if !busName.MatchString(name) || len(name) > most {
		r.fail(node.Line, "%s cannot be %s. It takes 1 to %d small letters, digits, dots, dashes and underscores, from a letter to a letter or a digit", what, skill.Quote(name), most)
	}
	return name
}

// names reads a list, or one name alone.
func (r *reader) names(node *yaml.Node, what string) []string {
	names, items := []string{}, node.Content
	if node.Kind != yaml.SequenceNode && node.ShortTag() != nullTag {
		items = []*yaml.Node{node}
	}
	if len(items) > mostNames {
		r.fail(node.Line, "%s can list at most %d names", what, mostNames)
	}
	for _, item := range items[:min(len(items), mostNames)] {
		if name := r.name(followed(item), what, 64); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r *reader) schema(node *yaml.Node, what string, depth int) Schema {
	fields := Schema{}
	r.entries(node, what, func(key, value *yaml.Node) {
		if r.fieldsLeft--; r.fieldsLeft < 0 {
			r.fail(key.Line, "a skill can have at most %d fields", r.limits.Fields)
		} else if !fieldName.MatchString(key.Value) {
			r.fail(key.Line, "%s cannot name a field. Use up to 64 letters, digits, dashes and underscores", skill.Quote(key.Value))
		}
		field := r.field(value, key.Value, depth)
		field.Name = key.Value
		fields = append(fields, field)
	})
	return fields
}

func (r *reader) field(node *yaml.Node, name string, depth int) Field {
	switch {
	case depth > mostDepth:
		r.fail(node.Line, "fields can lie at most %d deep", mostDepth)
	case node.Kind == yaml.MappingNode:
		return Field{Kind: Object, Fields: r.schema(node, name, depth+1)}
	case node.Kind == yaml.SequenceNode && len(node.Content) == 1:
		return Field{Kind: List, Items: new(r.field(followed(node.Content[0]), name, depth+1))}
	case node.Kind == yaml.SequenceNode:
		r.fail(node.Line, "the list %s takes one type, for all its items", name)
	default:
		written := strings.ToLower(strings.Join(strings.Fields(r.text(node, name)), " "))
		bare := optional.ReplaceAllString(written, "")
		field, known := shorthand(bare, depth)
		if field.Optional = bare != written; !known {
			r.fail(node.Line, "%s has the type %s. Use string, integer, float, boolean, list, list of TYPE, object or any, and add (optional) if it may be left out",
				name, skill.Quote(node.Value))
		}
		return field
	}
	return Field{}
}

func shorthand(written string, depth int) (field Field, known bool) {
	if parts := listOf.FindStringSubmatch(written); parts != nil && depth < mostDepth {
		item, known := shorthand(strings.TrimSuffix(strings.TrimSpace(parts[1]+parts[2]+parts[3]), "s"), depth+1)
		return Field{Kind: List, Items: &item}, known
	}
	field.Kind, known = kinds[written]
	return field, known
}
