package llm_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/llm"
	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/model"
)

func TestEmbeddingsComeBackInOrderAtUnitLength(t *testing.T) {
	t.Parallel()
	server := llmtest.StartEmbeddings(t, func(_, text string) []float32 {
		if len(text) > 8192 {
			return nil
		}
		return map[bool][]float32{true: {3, 0}, false: {0, -5}}[text == "first"]
	})
	texts := append(slices.Repeat([]string{"first", "second", "third"}, 20), strings.Repeat("é", 9000))
	vectors, err := llm.NewEmbedder(server.Config("any"), 3).Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("got %d vectors: %v", len(vectors), err)
	}
	for i, text := range texts {
		if want := map[bool][]float32{true: {1, 0, 0}, false: {0, -1, 0}}[text == "first"]; !slices.Equal(vectors[i], want) {
			t.Errorf("text %d has the vector %v, want %v", i, vectors[i], want)
		}
	}
}

func TestBadEmbeddingsAreRefusedWithAdvice(t *testing.T) {
	t.Parallel()
	const first = `{"data":[{"index":0,"embedding":[1,0]}`
	for body, advice := range map[string]string{
		first + `]}`: "one usable vector for each text",
		first + `,{"index":0,"embedding":[1,0]}]}`:                                   "one usable vector",
		first + `,{"index":2,"embedding":[1,0]}]}`:                                   "one usable vector",
		first + `,{"index":1,"embedding":[0,0]}]}`:                                   "one usable vector",
		first + `,{"index":1,"embedding":[1]}]}`:                                     "one usable vector",
		`{"data":[{"index":0,"embedding":[1,0,0]},{"index":1,"embedding":[1,0,0]}]}`: "Set --embeddings-dimensions to 3",
		`{"error":{"code":404,"message":"no such model"}}`:                           "Check --embeddings-model",
		`<html>`: "Check --embeddings-url",
	} {
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		_, err := llm.NewEmbedder(llm.Config{URL: web.URL, Pause: time.Millisecond}, 2).Embed(t.Context(), []string{"a", "b"})
		if web.Close(); !model.Failed(err) || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s gave %v, want %q", body, err, advice)
		}
	}
}
