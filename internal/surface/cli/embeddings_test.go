package cli_test

import (
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
)

func TestDoctorChecksTheEmbeddings(t *testing.T) {
	d := newDesk(t)
	server := llmtest.StartEmbeddings(t, func(model, text string) []float32 {
		if model != "deaf" && strings.Contains(text, "tap") {
			return []float32{1, 0}
		}
		return []float32{0, 1}
	})
	on := func(more ...string) []string {
		return append([]string{"--embeddings-url", server.URL + "/embeddings", "--embeddings-key", llmtest.Key}, more...)
	}
	d.doctor(0, on(), "ok embeddings text-embedding-3-large .*2000 dimensions")
	d.doctor(0, on("--embeddings-model", "small"), "ok embeddings small .* 2 dimensions")
	d.doctor(0, on("--embeddings-model", "deaf"), "warn embeddings .*embedding model")
	d.doctor(0, on("--embeddings-dimensions", "3072"), "warn embeddings .*PostgreSQL")
	d.doctor(1, on("--embeddings-key", "hunter2"), "FAIL embeddings .*--embeddings-key")
	d.doctor(1, on("--embeddings-dimensions", "1"), "FAIL embeddings .*gave 2 dimensions")
	d.doctor(2, on("--embeddings-dimensions", "-1"), "parley: --embeddings-dimensions")
	d.doctor(2, on("--embeddings-url", "http://me:hunter2@localhost/v1"), "parley: --embeddings-url")
	d.doctor(2, []string{"--embeddings-model", "small"}, "parley: .*need --embeddings-url")
}
