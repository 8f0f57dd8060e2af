package local

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls work for each number below n, on every core.
func inParallel(n int, work func(i int)) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
