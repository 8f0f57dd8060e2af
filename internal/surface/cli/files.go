package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"parley/internal/core/fault"
	"parley/internal/discovery/roster"
)

// readFile reads at most one byte past limit, which is enough for the roster
// reader to refuse the file.
func readFile(path string, stdin io.Reader, limit int64) (roster.File, error) {
	name, from := "standard input", stdin
	if path != "-" {
		file, err := os.Open(path) //nolint:gosec // the user names their own roster
		if err != nil {
			return roster.File{}, fault.New(fault.Invalid, "cannot read %s: %v", path, cause(err))
		}
		defer file.Close() //nolint:errcheck // it was only read
		name, from = path, file
	}
	data, err := io.ReadAll(io.LimitReader(from, max(limit, limit+1)))
	if err != nil {
		return roster.File{}, fault.New(fault.Invalid, "cannot read %s: %v", name, cause(err))
	}
	return roster.File{Name: name, Data: data}, nil
}

// cause drops the operation and the path, which the caller's message has.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func sameFile(a, b string) bool {
	one, errA := os.Stat(a)
	other, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(one, other)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// checkWritable finds out now, and not after the matching, that a result could not be saved.
func checkWritable(flag, path string, rosters []string) error {
	if path == "" {
		return nil
	}
	for _, input := range rosters {
		if sameFile(path, input) {
			return fault.New(fault.Invalid, "%s would overwrite the roster %s: name another file", flag, input)
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fault.New(fault.Invalid, "%s: %s is a folder: name a file", flag, path)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".parley-")
	if err != nil {
		return fault.New(fault.Invalid, "%s: cannot write in %s: %v", flag, filepath.Dir(path), cause(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// writeWhole replaces a file only once the new one is complete. The new file is
// its owner's alone, since it holds what people told the organiser.
func writeWhole(path string, write func(io.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("write %s: %w", path, err)
		}
	}()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		pipe, err := os.OpenFile(path, os.O_WRONLY, 0) //nolint:gosec // the user names it
		if err != nil {
			return err
		}
		return fill(pipe, write)
	}
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".parley-")
	if err != nil {
		return err
	}
	if err = fill(draft, write); err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriter(file)
	return errors.Join(write(buffer), buffer.Flush(), file.Close())
}
