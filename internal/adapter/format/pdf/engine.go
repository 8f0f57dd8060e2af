package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	filesAtOnce = 2
	mostIdle    = 5 * time.Minute // before PDFium is unloaded
)

var errCrashed = errors.New("PDFium stopped")

// engine holds PDFium, compiled, while it is in use. Each file gets a sandbox
// of its own, so a bad one leaves nothing behind.
type engine struct {
	inUse sync.RWMutex // read-locked for each file, and write-locked to unload

	mu   sync.Mutex
	pool pdfium.Pool
	idle *time.Timer
}

// use runs work in a sandbox. Waiting for one does not count towards mostTime.
func (e *engine) use(ctx context.Context, memoryMB int, mostTime time.Duration, work func(context.Context, pdfium.Pdfium) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { // compiling cannot be interrupted, but the caller need not wait for it
		e.inUse.RLock()
		defer e.inUse.RUnlock()
		pool, err := e.load(memoryMB)
		if err == nil {
			err = sandboxed(ctx, pool, mostTime, work)
			e.unloadWhenIdle()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func sandboxed(ctx context.Context, pool pdfium.Pool, mostTime time.Duration, work func(context.Context, pdfium.Pdfium) error) (err error) {
	lib, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("start PDFium: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, mostTime)
	defer cancel()
	kill := sync.OnceFunc(func() { _ = lib.Kill() }) // it fails only if the sandbox is gone already
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.err
		default:
			err = fmt.Errorf("read a PDF: %v", cause)
		}
		if ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	return work(ctx, lib)
}

func (e *engine) load(memoryMB int) (pdfium.Pool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.idle != nil {
		e.idle.Stop()
	}
	if e.pool != nil {
		return e.pool, nil
	}
	const wasmPagesPerMB = 16
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal: filesAtOnce,
		FSConfig: wazero.NewFSConfig(), // the default mounts /
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(uint32(min(memoryMB, 4096) * wasmPagesPerMB)).
			WithCloseOnContextDone(true),
	})
	if err != nil {
		return nil, fmt.Errorf("load PDFium: %w", err)
	}
	e.pool = pool
	return pool, nil
}

func (e *engine) unloadWhenIdle() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.idle != nil {
		e.idle.Stop()
	}
	e.idle = time.AfterFunc(mostIdle, func() { _ = e.close() }) // nobody is left to tell
}

func (e *engine) close() error {
	e.inUse.Lock()
	defer e.inUse.Unlock()
	if e.pool == nil {
		return nil
	}
	e.idle.Stop()
	pool := e.pool
	e.pool = nil
	return pool.Close()
}
