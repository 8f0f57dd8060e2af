//go:build !amd64 && !arm64

package linalg

func vectorKernels() []*kernel { return nil }
