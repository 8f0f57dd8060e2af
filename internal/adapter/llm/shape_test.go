package llm_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/model"
)

const citySchema = `{"type":"object","properties":{"city":{"type":"string","maxLength":40}},"required":["city"],"additionalProperties":false}`

func askForCity() model.Request {
	request := ask("Which city is the capital of France?")
	request.Shape = &model.Tool{Name: "capital", Schema: json.RawMessage(citySchema)}
	return request
}

func TestStructuredOutputIsAlwaysValidated(t *testing.T) {
	const paris = `{"city":"Paris"}`
	client, fake := start(t, answer{Text: "Paris!"}, answer{Text: `{"city":7}`}, answer{Text: "<think>{}</think>Here:\n```json\n" + paris + "\n```"})
	if reply := complete(t, client, askForCity()); reply.Text != paris {
		t.Errorf("got %q", reply.Text)
	}
	prompts := fake.Prompts()
	wantIn(t, prompts[0].Body, `"strict":true`, `"schema":`+citySchema)
	wantIn(t, prompts[0].Messages[0].Text, citySchema)
	wantIn(t, prompts[2].Last().Text, "does not fit", "city")

	for advice, script := range map[string]answer{"does not have the form": {Text: "{}"}, "ran out of tokens": {Text: `{"ci`, Ending: llmtest.Length}} {
		client, _ = start(t, script)
		_, err := client.Complete(t.Context(), askForCity())
		wantFailure(t, err, advice)
	}
}

func TestARefusedParameterIsNotSentAgain(t *testing.T) {
	client, fake := start(t, answer{Status: 400, Text: "Use max_completion_tokens."}, answer{Status: 400, Text: "No response_format here."}, answer{Text: `{"city":"Paris"}`})
	request := askForCity()
	request.MaxTokens = 99
	complete(t, client, request)
	complete(t, client, request)
	last := fake.Prompts()[3]
	if wantIn(t, last.Body, `"max_completion_tokens":99`); last.MaxTokens != 0 || last.Shape != "" {
		t.Error(last.Body)
	}
}

func TestSchemasGoWithoutReferences(t *testing.T) {
	send := func(schema string) string {
		client, fake := start(t, answer{Text: "Fine"})
		request := ask("Hello")
		request.Tools = []model.Tool{{Name: "tool", Schema: json.RawMessage(schema)}}
		complete(t, client, request)
		return string(fake.Prompts()[0].Tools[0].Schema)
	}
	for schema, want := range map[string]string{
		``:                               `{"properties":{},"type":"object"}`,
		`{"type":"object"}`:              `{"properties":{},"type":"object"}`,
		`{"properties":{"z":{},"a":{}}}`: `{"properties":{"z":{},"a":{}}}`,
		`{"properties":{"definitions":{"$ref":"#/$defs/a~1b","description":"Mine"}},"$defs":{"a/b":{"type":"string","description":"Any"}}}`: `{"properties":{"definitions":{"description":"Mine","type":"string"}}}`,
		`{"$ref":"#/definitions/tree","definitions":{"tree":{"properties":{"kids":{"items":{"$ref":"#/definitions/tree"}}}}}}`:              `{"properties":{"kids":{"items":{}}}}`,
		`{"properties":{"far":{"$ref":"other.json"},"lost":{"$ref":"#/nowhere"}}}`:                                                          `{"properties":{"far":{},"lost":{}}}`,
	} {
		if got := send(schema); got != want {
			t.Errorf("%s went as %s, want %s", schema, got, want)
		}
	}
	var levels []string
	for i := range 60 {
		levels = append(levels, fmt.Sprintf(`"%d":{"anyOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i, i+1))
	}
	if got := send(`{"$ref":"#/$defs/0","$defs":{` + strings.Join(levels, ",") + `}}`); len(got) > 100_000 {
		t.Errorf("a schema that doubles at each level grew to %d bytes", len(got))
	}
}
