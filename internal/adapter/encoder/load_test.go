package encoder

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type weightsHandler func(w http.ResponseWriter, r *http.Request, weights []byte)

func sendWhole(w http.ResponseWriter, _ *http.Request, weights []byte) { _, _ = w.Write(weights) }

// hub serves the tiny model on loopback, leaving the weights to a handler.
type hub struct {
	*httptest.Server
	options  Options
	requests atomic.Int64
}

func startHub(t *testing.T, sendWeights weightsHandler) *hub {
	model, files := tiny()
	h := new(hub)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /test/tiny/resolve/abc123/{name}", func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		if name := r.PathValue("name"); name == model.weights.name {
			sendWeights(w, r, files[name])
		} else {
			_, _ = w.Write(files[name])
		}
	})
	h.Server = httptest.NewServer(mux)
	t.Cleanup(h.Close)
	h.options = Options{Model: model, Dir: t.TempDir(), Endpoint: h.URL + "/"}
	return h
}

func (h *hub) path(name string) string { return filepath.Join(h.options.Dir, "tiny", name) }

func (h *hub) mustLoad(t *testing.T) (progress string) {
	t.Helper()
	var shown bytes.Buffer
	options := h.options
	options.Progress = &shown
	if _, err := Load(t.Context(), options); err != nil {
		t.Error(err)
	}
	return shown.String()
}

func (h *hub) wantCached(t *testing.T, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(h.path(""))
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the cache holds %v, want %v (%v)", got, want, err)
	}
}

func TestDownloadsOnce(t *testing.T) {
	h := startHub(t, sendWhole)
	want := "Downloading the sentence encoder tiny (1 MB). This happens once.\nDownloaded tiny.\n"
	if got := h.mustLoad(t); got != want {
		t.Errorf("first load said %q", got)
	}
	if got := h.mustLoad(t); got != "" || h.requests.Load() != 2 {
		t.Errorf("second load said %q, after %d requests in all", got, h.requests.Load())
	}
	h.wantCached(t, "model.safetensors", "vocab.txt")
}

func TestEndpointComesFromTheEnvironment(t *testing.T) {
	h := startHub(t, sendWhole)
	t.Setenv("HF_ENDPOINT", h.URL)
	c, err := newCache(Default, Options{Dir: h.options.Dir})
	if err != nil || c.endpoint != h.URL {
		t.Errorf("endpoint %q, error %v", c.endpoint, err)
	}
}

func TestDamagedFileIsFetchedAgain(t *testing.T) {
	_, files := tiny()
	good := files["model.safetensors"]
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	for name, bad := range map[string][]byte{"flipped": flipped, "cut": good[:1000], "longer": append(slices.Clip(good), 0)} {
		t.Run(name, func(t *testing.T) {
			h := startHub(t, sendWhole)
			writeFile(t, h.path("model.safetensors"), bad)
			if said := h.mustLoad(t); !strings.Contains(said, "damaged") {
				t.Errorf("said only %q", said)
			}
			if got, err := os.ReadFile(h.path("model.safetensors")); err != nil || !bytes.Equal(got, good) {
				t.Errorf("not repaired: %v", err)
			}
		})
	}
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		want string
		send weightsHandler
	}{
		"refused": {"403", func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusForbidden) }},
		"other bytes": {"SHA-256", func(w http.ResponseWriter, _ *http.Request, weights []byte) {
			_, _ = w.Write(make([]byte, len(weights)))
		}},
		"endless": {"SHA-256", func(w http.ResponseWriter, r *http.Request, weights []byte) {
			for r.Context().Err() == nil {
				_, _ = w.Write(weights)
			}
		}},
		"dropped": {"EOF", func(w http.ResponseWriter, _ *http.Request, weights []byte) {
			_, _ = w.Write(weights[:100_000])
			panic(http.ErrAbortHandler)
		}},
		"silent": {"stalled", func(_ http.ResponseWriter, r *http.Request, _ []byte) { <-r.Context().Done() }},
		"trickling": {"stalled", func(w http.ResponseWriter, r *http.Request, weights []byte) {
			for i := 0; r.Context().Err() == nil; i++ {
				_, _ = w.Write(weights[i : i+1])
				_ = http.NewResponseController(w).Flush()
				time.Sleep(10 * time.Millisecond)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, files := tiny()
			h := startHub(t, c.send)
			writeFile(t, h.path("vocab.txt"), files["vocab.txt"])
			if c.want == "stalled" {
				h.options.patience = 200 * time.Millisecond
			}
			_, err := Load(t.Context(), h.options)
			if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want ErrUnavailable and %q", err, c.want)
			}
			h.wantCached(t, "vocab.txt")
		})
	}
}

func TestUnreachableServerErrorSaysWhatToPlaceWhere(t *testing.T) {
	h := startHub(t, sendWhole)
	h.Close()
	_, err := Load(t.Context(), h.options)
	if !errors.Is(err, ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	for _, want := range []string{h.URL + "/test/tiny/resolve/abc123/vocab.txt", h.path("vocab.txt")} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q does not name %s", err, want)
		}
	}
}

func TestCancelledLoadIsNotUnavailable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	h := startHub(t, func(_ http.ResponseWriter, r *http.Request, _ []byte) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := Load(ctx, h.options); !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	h.wantCached(t, "vocab.txt")
}

func TestOverlappingDownloadsAllSucceed(t *testing.T) {
	const loaders = 3
	var arrived atomic.Int64
	allHalfway := make(chan struct{})
	h := startHub(t, func(w http.ResponseWriter, r *http.Request, weights []byte) {
		_, _ = w.Write(weights[:len(weights)/2])
		if arrived.Add(1) == loaders {
			close(allHalfway)
		}
		select {
		case <-allHalfway:
			_, _ = w.Write(weights[len(weights)/2:])
		case <-r.Context().Done():
		}
	})
	var all sync.WaitGroup
	for range loaders {
		all.Go(func() { h.mustLoad(t) })
	}
	all.Wait()
	h.wantCached(t, "model.safetensors", "vocab.txt")
}

func TestOnlyAbandonedDownloadsAreSweptUp(t *testing.T) {
	h := startHub(t, sendWhole)
	writeFile(t, h.path("live.partial"), nil)
	writeFile(t, h.path("old.partial"), nil)
	if err := os.Chtimes(h.path("old.partial"), time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}
	h.mustLoad(t)
	h.wantCached(t, "live.partial", "model.safetensors", "vocab.txt")
}

func TestUnknownModelsAreRefused(t *testing.T) {
	if m, ok := ByName("all-MiniLM"); ok {
		t.Errorf("found %s", m.Name)
	}
	h := startHub(t, sendWhole)
	h.options.Model = Model{Name: "tiny"}
	if _, err := Load(t.Context(), h.options); err == nil || errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
