package linalg

// Every arm64 processor that Go supports has NEON.
func vectorKernels() []*kernel {
	neon := plainGo
	neon.name, neon.dot, neon.tile, neon.tileRows = "neon", dotNEON, tileNEON, 6
	return []*kernel{&neon}
}

//go:noescape
func dotNEON(a, b []float32) float32

//go:noescape
func tileNEON(rows, depth int, out []float32, outStride int, in []float32, inStride int,
	panel []float32, panelStride int, ahead []float32, aheadStep int)
