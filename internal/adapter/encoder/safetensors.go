package encoder

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
)

// maxHeaderBytes is far above the 22 KB that a twelve-layer BERT needs.
const maxHeaderBytes = 1 << 20

// safetensors reads a file made of a header's length, the JSON header, and the
// tensors' bytes. It allocates no more for a tensor than the file holds.
type safetensors struct {
	tensors map[string]tensorInfo
	data    *io.SectionReader
}

type tensorInfo struct {
	Type    string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

func openSafetensors(r *io.SectionReader) (*safetensors, error) {
	var headerBytes uint64
	if err := binary.Read(r, binary.LittleEndian, &headerBytes); err != nil {
		return nil, fmt.Errorf("too short for a safetensors file: %w", err)
	}
	if headerBytes > uint64(min(maxHeaderBytes, r.Size()-8)) {
		return nil, fmt.Errorf("a header of %d bytes is too long for this file", headerBytes)
	}
	header := make([]byte, headerBytes)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, fmt.Errorf("read the header: %w", err)
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("the header is not valid: %w", err)
	}
	delete(entries, "__metadata__")

	start := 8 + int64(headerBytes)
	s := &safetensors{map[string]tensorInfo{}, io.NewSectionReader(r, start, r.Size()-start)}
	for name, entry := range entries {
		var t tensorInfo
		if err := json.Unmarshal(entry, &t); err != nil {
			return nil, fmt.Errorf("tensor %q is not valid: %w", name, err)
		}
		if len(t.Offsets) != 2 || t.Offsets[0] < 0 || t.Offsets[0] > t.Offsets[1] || t.Offsets[1] > s.data.Size() {
			return nil, fmt.Errorf("tensor %q lies outside the file", name)
		}
		s.tensors[name] = t
	}
	return s, nil
}

// find returns the bytes of a float32 tensor, which must have the given shape.
func (s *safetensors) find(name string, shape []int) (*io.SectionReader, error) {
	t, ok := s.tensors[name]
	switch {
	case !ok:
		return nil, fmt.Errorf("tensor %q is missing", name)
	case t.Type != "F32":
		return nil, fmt.Errorf("tensor %q has type %q, not F32", name, t.Type)
	case len(shape) == 0 || !slices.Equal(t.Shape, shape):
		return nil, fmt.Errorf("tensor %q has shape %v, not %v", name, t.Shape, shape)
	}
	size := t.Offsets[1] - t.Offsets[0]
	// Dividing the size cannot overflow, as multiplying the shape could.
	rest := size
	for _, n := range shape {
		if n < 1 || rest%int64(n) != 0 {
			rest = 0
			break
		}
		rest /= int64(n)
	}
	if rest != 4 {
		return nil, fmt.Errorf("tensor %q has %d bytes, which does not fit shape %v", name, size, shape)
	}
	return io.NewSectionReader(s.data, t.Offsets[0], size), nil
}

// eachRow visits a tensor along its last dimension. The row is reused.
func (s *safetensors) eachRow(name string, shape []int, visit func(row []float32)) error {
	r, err := s.find(name, shape)
	if err != nil {
		return err
	}
	row := make([]float32, shape[len(shape)-1])
	rowBytes := 4 * int64(len(row))
	buffer := make([]byte, min(64*rowBytes, r.Size()))
	for left := r.Size(); left > 0; left -= int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), left)]
		if _, err := io.ReadFull(r, buffer); err != nil {
			return fmt.Errorf("read tensor %q: %w", name, err)
		}
		for raw := range slices.Chunk(buffer, int(rowBytes)) {
			for i := range row {
				row[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i : 4*i+4]))
			}
			visit(row)
		}
	}
	return nil
}
