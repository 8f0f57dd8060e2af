// Command encoder is Parley's half of speed.py. It names this processor's
// kernels, then answers each line of JSON with vectors and the time they took.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"parley/internal/adapter/encoder"
	"parley/internal/core/linalg"
)

type request struct {
	Kernel  string   `json:"kernel"`
	Texts   []string `json:"texts"`
	PerCall int      `json:"per_call"`
}

type reply struct {
	Seconds float64     `json:"seconds"`
	Vectors [][]float32 `json:"vectors"`
}

func main() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	model, _ := encoder.ByName("all-MiniLM-L6-v2") // the one that speed.py has in ONNX form
	e, err := encoder.Load(ctx, encoder.Options{Model: model, Progress: os.Stderr})
	if err != nil {
		return err
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	if err := out.Encode(linalg.Kernels()); err != nil {
		return err
	}
	for {
		var r request
		if err := in.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		answer, err := measure(ctx, e, r)
		if err != nil {
			return err
		}
		if err := out.Encode(answer); err != nil {
			return err
		}
	}
}

func measure(ctx context.Context, e *encoder.Encoder, r request) (reply, error) {
	if err := linalg.Use(r.Kernel); err != nil {
		return reply{}, err
	}
	var all [][]float32
	start := time.Now()
	for texts := range slices.Chunk(r.Texts, r.PerCall) {
		vectors, err := e.Embed(ctx, texts)
		if err != nil {
			return reply{}, err
		}
		all = append(all, vectors...)
	}
	return reply{time.Since(start).Seconds(), all}, nil
}
