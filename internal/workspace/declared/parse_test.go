package declared_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"parley/internal/workspace/declared"
)

func parsed(t *testing.T, text string) string {
	t.Helper()
	found, err := declared.Parse(text, declared.DefaultLimits)
	if err != nil {
		return err.Error()
	}
	encoded, err := json.Marshal(found)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestASkillReadsTheSameHoweverItWasSaved(t *testing.T) {
	const want = `[{"name":"analyze_results","description":"Analyzes a result set, identifies anomalies and patterns","agentRole":"analyst",` +
		`"agentSpecialization":["statistics","anomaly_detection"],"inputSchema":[{"name":"result_set_id","type":"string"},{"name":"context","type":"string","optional":true}],` +
		`"outputSchema":[{"name":"analysis_text","type":"string"},{"name":"anomalies","type":"list"},{"name":"confidence","type":"float"}],` +
		`"autonomy":"ApproveBeforeExecution","allowedAfter":["task.create_experiment_plan"],"auditLevel":"full"}]`
	text := example(t)
	for _, saved := range []string{
		text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), "---\n# ours\n" + text + "---\n", "  " + strings.ReplaceAll(text, "\n", "\n  "),
		"```yaml\n" + strings.ReplaceAll(text, " ", "\u00A0") + "```",
	} {
		if got := parsed(t, saved); got != want {
			t.Errorf("%q gives %s", saved, got)
		}
	}
	holds(t, parsed(t, text+"---\n\uFEFF"+brief("b", "input_schema: &both", "  no: List of Strings (Optional)", "  rows: [{n: int (optional)}]", "output_schema: *both")[4:]),
		"analyze_results", `"outputSchema":[{"name":"no","type":"list","optional":true,"items":{"type":"string"}},`+
			`{"name":"rows","type":"list","items":{"type":"object","fields":[{"name":"n","type":"integer","optional":true}]}}]`)
}

func TestBadYAMLIsRefusedWithItsLineAndCause(t *testing.T) {
	bomb := []string{"input_schema:", "  a0: &a0 {x: int}"}
	for i := 1; i < 30; i++ {
		bomb = append(bomb, fmt.Sprintf("  a%d: &a%[1]d {a: *a%d, b: *a%[2]d, c: *a%[2]d, d: *a%[2]d, e: *a%[2]d}", i, i-1))
	}
	for text, want := range map[string]string{
		"# nothing":         "declares no skill",
		"name: a":           "Line 1: “name” is no key here",
		"a: b: c":           "Line 1: this is not YAML",
		"- skill":           "Line 1: a document must be",
		"skill:\n  name: a": "Line 1: the skill a needs a description",
		"skill: {name: a, description: b}\nskill: {}":      "Line 2: put a line of ---",
		brief("a") + brief("a"):                            "Line 9: the skill a is declared twice",
		brief("Big"):                                       "Line 3: name cannot be “Big”",
		brief("a", "autonomi: ManualOnly"):                 "Line 6: “autonomi” is no key of a skill",
		brief("a", "autonomy: Full"):                       `Line 6: "Full" is no level of autonomy`,
		brief("a", "audit_level: all"):                     "Line 6: “all” is no audit level",
		brief("a", "name: b"):                              "Line 6: skill has the key “name” twice",
		brief("a", "input_schema:", "  n: strnig"):         "Line 7: n has the type “strnig”",
		brief("a", "input_schema:", "\tn: int"):            "Line 7: it is indented with a tab",
		brief("a", "input_schema:", "  n: int", " m: int"): "Line 8: this is not YAML",
		brief("a", "input_schema: *none", "autonomy: x"):   "Line 6: this is not YAML: unknown anchor",
		brief("a", "input_schema: &self {n: *self}"):       "Line 6: fields can lie at most 5 deep",
		brief("a", `audit_level: "\0"`):                    "Line 6: audit_level holds a character",
		brief("a", bomb...):                                "at most 100 fields",
		strings.Repeat("[", 60_000):                        "Line 1: this is not YAML",
		strings.Repeat("#", 70_000):                        "at most 65536 bytes",
	} {
		if got := parsed(t, text); !strings.Contains(got, want) {
			t.Errorf("%.200q gives %.300s", text, got)
		}
	}
}
