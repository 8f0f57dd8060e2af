package encoder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// cache is one model's folder, and the server that fills it.
type cache struct {
	model         Model
	dir, endpoint string
	progress      io.Writer
	patience      time.Duration
}

var errDamaged = errors.New("its size or SHA-256 is not the expected one")

// read hands parse the file once it is known to be the pinned one.
func (c cache) read(ctx context.Context, want file, parse func(*io.SectionReader) error) error {
	path := filepath.Join(c.dir, want.name)
	f, err := openVerified(path, want)
	if err != nil {
		if errors.Is(err, errDamaged) {
			_, _ = fmt.Fprintf(c.progress, "%s is damaged: %v.\n", path, err)
		}
		if err = c.download(ctx, want, path); err == nil {
			f, err = openVerified(path, want)
		}
	}
	if err == nil {
		defer func() { _ = f.Close() }()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("%w: could not save %s as %s: %w", ErrUnavailable, c.url(want), path, err)
	}
	if err := parse(io.NewSectionReader(f, 0, want.size)); err != nil {
		return fmt.Errorf("%w: read %s: %w", ErrUnavailable, path, err)
	}
	return nil
}

func (c cache) url(f file) string {
	return strings.Join([]string{strings.TrimRight(c.endpoint, "/"), c.model.repository, "resolve", c.model.revision, f.name}, "/")
}

func openVerified(path string, want file) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := want.verify(f); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// verify reads at most one byte more than the file should have.
func (f file) verify(r io.Reader) error {
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(r, f.size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != f.sha256 {
		return errDamaged
	}
	return nil
}

// download gives path only a whole, verified file. Processes that race each
// write their own temporary file, and rename the same bytes into place.
func (c cache) download(ctx context.Context, want file, path string) error {
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return err
	}
	c.removeAbandoned()
	temp, err := os.CreateTemp(c.dir, want.name+".*.partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	if err := errors.Join(c.fetch(ctx, want, temp), temp.Close()); err != nil {
		return err
	}
	// Temporary files are private, but a cache may be filled by one account and read by another.
	_ = os.Chmod(temp.Name(), 0o644)
	if err := os.Rename(temp.Name(), path); err != nil {
		// Windows refuses to replace a file that the winner of a race has open.
		f, lost := openVerified(path, want)
		if lost != nil {
			return err
		}
		return f.Close()
	}
	return nil
}

// removeAbandoned deletes what killed downloads left. A live one is never this quiet.
func (c cache) removeAbandoned() {
	names, _ := fs.Glob(os.DirFS(c.dir), "*.partial")
	for _, name := range names {
		path := filepath.Join(c.dir, name)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(path)
		}
	}
}

func (c cache) fetch(ctx context.Context, want file, to io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	alarm := time.AfterFunc(c.patience, func() { cancel(fmt.Errorf("the server stalled for %v", c.patience)) })
	defer alarm.Stop()

	body, err := c.ask(ctx, http.MethodGet, want)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()

	shown, finish := showProgress(c.progress, c.model.Name, want.size)
	err = want.verify(io.TeeReader(body, io.MultiWriter(to, shown, &watchdog{alarm: alarm, patience: c.patience})))
	finish(err == nil)
	return err
}

// ask leaves the address out of its errors, since the caller gives it.
func (c cache) ask(ctx context.Context, method string, want file) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url(want), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("the server answered %s", response.Status), response.Body.Close())
	}
	return response.Body, nil
}

// watchdog puts off the alarm for every stepBytes received. Counting steps and
// not reads bounds the wait on a server that only trickles.
type watchdog struct {
	alarm    *time.Timer
	patience time.Duration
	received int
}

const stepBytes = 64 << 10

func (w *watchdog) Write(p []byte) (int, error) {
	if w.received += len(p); w.received >= stepBytes {
		w.received = 0
		w.alarm.Reset(w.patience)
	}
	return len(p), nil
}
