package archive

import (
	"context"
	"runtime"
	"runtime/metrics"
)

var unpacking = make(chan struct{}, 1)

// Turn waits until this process reads no other uploaded file, since a small
// one may take hundreds of megabytes. The caller then calls done.
func Turn(ctx context.Context) (done func(), err error) {
	const much = 128 << 20
	select {
	case unpacking <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	before := allocated()
	return func() {
		// Go would let the heap grow to twice what this file held before it collected again.
		if allocated()-before > much {
			runtime.GC()
		}
		<-unpacking
	}, nil
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
