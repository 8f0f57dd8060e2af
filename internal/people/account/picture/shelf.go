package picture

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"parley/internal/core/fault"
)

// Grace is how long a new picture is kept while nothing uses it.
const Grace = time.Hour

// ErrNone is the answer for a picture that is missing, or no longer served.
var ErrNone = fault.New(fault.NotFound, "There is no such picture.")

// Files keeps uploads. Get fails with fs.ErrNotExist for one that is not there.
type Files interface {
	Put(ctx context.Context, name string, content []byte) error
	Get(ctx context.Context, name string) ([]byte, error)
	Delete(ctx context.Context, name string) error
}

// Shelf keeps one sort of picture in a Folder of Files, and knows each by a path that starts with Prefix.
type Shelf struct {
	Files          Files
	Prefix, Folder string
}

func (s Shelf) file(path string) string { return s.Folder + "/" + strings.TrimPrefix(path, s.Prefix) }

// Put keeps the Square of an upload under an unguessable path. It calls record
// first, so that a crash leaves no file that nothing would erase.
func (s Shelf) Put(ctx context.Context, upload []byte, record func(path string) error) (path string, err error) {
	square, err := Square(ctx, upload)
	if err != nil {
		return "", err
	}
	path = s.Prefix + strings.ToLower(rand.Text()) + ".jpg"
	if err = record(path); err == nil {
		err = s.Files.Put(ctx, s.file(path), square)
	}
	if err != nil {
		return "", fmt.Errorf("store picture: %w", err)
	}
	return path, nil
}

// Get returns a JPEG, if served says that its path is one to show.
func (s Shelf) Get(ctx context.Context, path string, served func(context.Context, string) (bool, error)) ([]byte, error) {
	if shown, err := served(ctx, path); err != nil {
		return nil, fmt.Errorf("read picture: %w", err)
	} else if !shown {
		return nil, ErrNone
	}
	content, err := s.Files.Get(ctx, s.file(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNone
	}
	return content, err
}

// Erase deletes a picture's file.
func (s Shelf) Erase(ctx context.Context, path string) error {
	if err := s.Files.Delete(ctx, s.file(path)); err != nil {
		return fmt.Errorf("erase picture: %w", err)
	}
	return nil
}
