package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm"
)

// Embeddings is a scripted embeddings server. It answers in reverse order, which only the indexes undo.
type Embeddings struct {
	URL string
	// Down makes it answer with status 503.
	Down atomic.Bool

	mu    sync.Mutex
	texts []string
}

// StartEmbeddings runs a server until the test ends. It pads each vector with zeros to the dimensions asked for.
func StartEmbeddings(t testing.TB, vector func(model, text string) []float32) *Embeddings {
	e := &Embeddings{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model      string
			Input      []string
			Dimensions int
		}
		switch err := json.NewDecoder(r.Body).Decode(&request); {
		case r.Header.Get("Authorization") != "Bearer "+Key:
			refuse(w, http.StatusUnauthorized, "Wrong key: "+r.Header.Get("Authorization"))
		case e.Down.Load():
			refuse(w, http.StatusServiceUnavailable, "The server is overloaded.")
		case err != nil || len(request.Input) == 0 || slices.Contains(request.Input, ""):
			refuse(w, http.StatusBadRequest, "'$.input' is invalid.")
		default:
			e.mu.Lock()
			e.texts = append(e.texts, request.Input...)
			e.mu.Unlock()
			var data []object
			for i, text := range slices.Backward(request.Input) {
				made := vector(request.Model, text)
				padding := make([]float32, max(0, cmp.Or(request.Dimensions, len(made))-len(made)))
				data = append(data, object{"object": "embedding", "index": i, "embedding": slices.Concat(made, padding)})
			}
			reply(w, http.StatusOK, object{"object": "list", "data": data})
		}
	})
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	e.URL = web.URL + "/v1"
	return e
}

// Config is for a client of one of its models that retries at once.
func (e *Embeddings) Config(model string) llm.Config {
	return llm.Config{URL: e.URL, Model: model, Key: Key, Pause: time.Millisecond}
}

// Texts returns all that it has embedded, oldest first.
func (e *Embeddings) Texts() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.texts)
}
