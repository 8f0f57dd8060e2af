package blob

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Folder is a Store on disk. It is made when the first file comes.
type Folder string

// Within returns the Folder of a data folder.
func Within(data string) Folder { return Folder(filepath.Join(data, "files")) }

// draftPrefix begins the name of a file that is being written.
const draftPrefix = ".draft-"

func draftsOf(path string) string { return draftPrefix + filepath.Base(path) + "-" }

func (f Folder) path(name string) (string, error) {
	if err := check(name); err != nil {
		return "", err
	}
	local, err := filepath.Localize(name)
	return filepath.Join(string(f), local), err
}

func (f Folder) Put(_ context.Context, name string, content []byte) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), draftsOf(path))
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	// Or a power cut could lose the name, and keep the row that refers to it. Not every system can sync a folder.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

func (f Folder) Get(_ context.Context, name string) ([]byte, error) {
	path, err := f.path(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (f Folder) Delete(_ context.Context, name string) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A crash may have kept it from getting its name, and the draft holds a person's picture all the same.
	neighbours, err := os.ReadDir(filepath.Dir(path))
	for _, file := range neighbours {
		if err == nil && strings.HasPrefix(file.Name(), draftsOf(path)) {
			err = os.Remove(filepath.Join(filepath.Dir(path), file.Name()))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f Folder) List(_ context.Context, visit func(name string) error) error {
	return fs.WalkDir(os.DirFS(string(f)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil // no file has come yet
		case err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), draftPrefix):
			return err
		}
		return visit(name)
	})
}
