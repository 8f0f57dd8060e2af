package encoder

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// tinyVocabulary spells any word of a to z, a token a letter.
func tinyVocabulary() []string {
	pieces := append([]string{".", "[", "]"}, specialTokens...)
	for letter := 'a'; letter <= 'z'; letter++ {
		pieces = append(pieces, string(letter), "##"+string(letter))
	}
	return pieces
}

// tiny is a BERT with random weights and its files, for tests that must run
// quickly and offline. Its weights are large enough to have progress shown.
var tiny = sync.OnceValues(func() (Model, map[string][]byte) {
	m := Model{Name: "tiny", Window: 40, repository: "test/tiny", revision: "abc123", layers: 2, heads: 3, dims: 96, inner: 416}
	random := rand.New(rand.NewPCG(1, 2))
	header := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	var data []byte
	add := func(name string, shape ...int) {
		start, count := len(data), 1
		for _, n := range shape {
			count *= n
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(random.Float32()-0.5))
		}
		header[name] = tensorInfo{"F32", shape, []int64{int64(start), int64(len(data))}}
	}
	addLayer := func(name string, shape ...int) {
		add(name+".weight", shape...)
		add(name+".bias", shape[0])
	}
	add("embeddings.word_embeddings.weight", len(tinyVocabulary()), m.dims)
	add("embeddings.position_embeddings.weight", bertPositions, m.dims)
	add("embeddings.token_type_embeddings.weight", 2, m.dims)
	addLayer("embeddings.LayerNorm", m.dims)
	for i := range m.layers {
		in := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			addLayer(in+"attention."+name, m.dims, m.dims)
		}
		addLayer(in+"attention.output.LayerNorm", m.dims)
		addLayer(in+"intermediate.dense", m.inner, m.dims)
		addLayer(in+"output.dense", m.dims, m.inner)
		addLayer(in+"output.LayerNorm", m.dims)
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		panic(err)
	}

	files := map[string][]byte{}
	pin := func(name string, content []byte) file {
		files[name] = content
		return file{name, int64(len(content)), fmt.Sprintf("%x", sha256.Sum256(content))}
	}
	m.weights = pin("model.safetensors", safetensorsFile(string(encoded), data))
	m.vocabulary = pin("vocab.txt", []byte(strings.Join(tinyVocabulary(), "\n")+"\n"))
	return m, files
})

func safetensorsFile(header string, data []byte) []byte {
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), data...)
}

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func writeFile(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

// loadTiny places the files by hand, and gives an endpoint that cannot be
// dialled. The encoder works as if the machine had the given number of cores.
func loadTiny(t testing.TB, cores int) *Encoder {
	t.Helper()
	model, files := tiny()
	dir := t.TempDir()
	for name, content := range files {
		writeFile(t, filepath.Join(dir, model.Name, name), content)
	}
	e, err := Load(t.Context(), Options{Model: model, Dir: dir, Endpoint: "offline:"})
	if err != nil {
		t.Fatal(err)
	}
	e.idle = idleWorkspaces(cores)
	return e
}
