package linalg

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func benchmarkEveryKernel(b *testing.B, name string, benchmark func(*testing.B)) {
	defer current.Store(kernels[0])
	for _, k := range kernels {
		current.Store(k)
		b.Run(k.name+name, benchmark)
	}
}

func BenchmarkDot(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := randomVector(r, 384), randomVector(r, 384)
	benchmarkEveryKernel(b, "", func(b *testing.B) {
		for b.Loop() {
			Dot(x, y)
		}
	})
}

func BenchmarkDots(b *testing.B) {
	const rows, width = 30_000, 384
	r := rand.New(rand.NewPCG(1, 1))
	m := matrixOf(randomVector(r, rows*width), width)
	for _, count := range []int{1, 4, 12, 48} {
		queries, out := randomVector(r, count*width), make([]float32, count*rows)
		benchmarkEveryKernel(b, fmt.Sprintf("/queries=%d", count), func(b *testing.B) {
			b.SetBytes(4 * rows * width)
			for b.Loop() {
				m.Dots(out, queries)
			}
			b.ReportMetric(2*rows*width*float64(count*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
		})
	}
}
