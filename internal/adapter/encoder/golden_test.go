package encoder

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"parley/internal/core/linalg"
	"parley/internal/testenv"
)

// golden is what bench/encoder/golden.py recorded from sentence-transformers.
type golden struct {
	Tokens []struct {
		Text string
		IDs  []int32
	}
	Vectors []struct {
		Model, Text string
		Vector      []byte
	}
}

func readGolden(t testing.TB) (g golden) {
	t.Helper()
	data, err := os.ReadFile("testdata/golden.json")
	if err == nil {
		err = json.Unmarshal(data, &g)
	}
	if err != nil || len(g.Tokens) == 0 {
		t.Fatalf("no golden cases: %v", err)
	}
	return g
}

var realModels = map[string]func() (*Encoder, error){
	miniLM6.Name:  sync.OnceValues(func() (*Encoder, error) { return Load(context.Background(), Options{Model: miniLM6}) }),
	miniLM12.Name: sync.OnceValues(func() (*Encoder, error) { return Load(context.Background(), Options{Model: miniLM12}) }),
}

func loadReal(t testing.TB, model Model) *Encoder {
	t.Helper()
	e, err := realModels[model.Name]()
	if errors.Is(err, ErrUnavailable) {
		testenv.Missing(t, "%v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// onEveryKernel switches the whole process, so its callers must not be parallel.
func onEveryKernel(t *testing.T, test func(t *testing.T)) {
	t.Cleanup(func() { _ = linalg.Use(linalg.Kernels()[0]) })
	for _, name := range linalg.Kernels() {
		if err := linalg.Use(name); err != nil {
			t.Fatal(err)
		}
		t.Run(name, test)
	}
	// Not testenv.Missing: CI can install a program, but not an instruction set.
	if runtime.GOARCH == "amd64" && linalg.Kernels()[0] != "avx512" {
		t.Run("avx512", func(t *testing.T) { t.Skip("this processor lacks AVX-512") })
	}
}

func embed(t testing.TB, e *Encoder, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := e.Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("got %d vectors for %d texts: %v", len(vectors), len(texts), err)
	}
	return vectors
}

func distance(a, b []float32) float64 {
	var squares float64
	for i := range a {
		squares += math.Pow(float64(a[i]-b[i]), 2)
	}
	return math.Sqrt(squares)
}

func TestTokensAgreeWithHuggingFace(t *testing.T) {
	words := loadReal(t, miniLM6).tokenizer
	for _, c := range readGolden(t).Tokens {
		if got := words.tokenize(c.Text); !slices.Equal(got, c.IDs) {
			t.Errorf("%+q:\n got %v\nwant %v", c.Text, got, c.IDs)
		}
	}
}

func TestVectorsAgreeWithSentenceTransformers(t *testing.T) {
	// Between unit vectors this is a cosine of 0.99999999. A bound of 0.999
	// would let a wrong bias or activation through.
	const tolerance = 1e-4
	cases := readGolden(t).Vectors
	onEveryKernel(t, func(t *testing.T) {
		var worst float64
		for _, c := range cases {
			model, ok := ByName(c.Model)
			if !ok {
				t.Fatalf("unknown model %q", c.Model)
			}
			e := loadReal(t, model)
			want := make([]float32, e.model.dims)
			if _, err := binary.Decode(c.Vector, binary.LittleEndian, want); err != nil {
				t.Fatal(err)
			}
			d := distance(embed(t, e, c.Text)[0], want)
			if !(d < tolerance) {
				t.Errorf("%s, %.40q: %g away from the reference", e.Name(), c.Text, d)
			}
			worst = max(worst, d)
		}
		t.Logf("%d texts, greatest distance %.1e", len(cases), worst)
	})
}
